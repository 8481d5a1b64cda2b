"""The tokenisation rules, stated once, per code point."""

import dataclasses
import enum
import functools
import unicodedata
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
import regex

from zoo.errors import UserError

CODE_POINTS = 0x110000
# A table entry is `shift * KINDS + kind`.
KINDS = 8


class Kind(enum.IntEnum):
    """What a character does in a text."""

    IGNORED = 0
    SPACE = 1
    LETTER = 2
    SINGLE = 3
    OPENER = 4
    MARK = 5


@dataclasses.dataclass(frozen=True)
class Rules:
    """How each code point is folded, and what the resulting characters do.

    The patterns are character classes of the `regex` package. They apply after
    folding, and the first that matches wins. What none matches is a letter.

    Attributes:
        case: `"fold"` (Unicode case folding), `"lower"` or `"keep"`.
        decompose: Whether composed and decomposed accents read alike.
        spaces: Characters that split tokens. NUL and the ASCII space always do.
        ignored: Characters that are dropped without splitting.
        marks: Characters that join the one before them, in any order.
        singles: Characters that are tokens of their own.
        openers: Characters that begin a token, which letters then continue.
    """

    case: Literal["fold", "lower", "keep"] = "fold"
    decompose: bool = True
    spaces: str = r"[\p{White_Space}\p{Cc}\u200b]"
    ignored: str = r"\p{Default_Ignorable_Code_Point}"
    marks: str = r"\p{M}"
    singles: str = r"[\p{P}\p{S}\p{Han}\p{Extended_Pictographic}]"
    openers: str = ""

    def fold(self, text: str) -> str:
        """Fold `text` as a whole; the table holds this for single code points."""
        if self.decompose:
            text = unicodedata.normalize("NFD", text)
        if self.case != "keep":
            text = text.casefold() if self.case == "fold" else text.lower()
        return unicodedata.normalize("NFD", text) if self.decompose else text

    def spell(self, word: str) -> str:
        """A word as a vocabulary lists it: folded, with its accents composed."""
        folded = self.fold(word)
        return unicodedata.normalize("NFC", folded) if self.decompose else folded


_KIM = Rules(spaces=r"[^A-Za-z0-9(),!?'`]", singles=r"[(),!?]", openers="'")
NAMED_RULES = {
    "default": Rules(),
    "cased": Rules(case="keep"),
    # Kim's and fastText's cleaning scripts, as far as they go by character.
    "kim": _KIM,
    "kim-cased": dataclasses.replace(_KIM, case="keep"),
    "fasttext": Rules(spaces=r'[\p{White_Space}";:]', singles=r"['.,()!?]"),
}


def resolve_rules(rules: Rules | dict | str) -> Rules:
    """Rules from their name, their fields or themselves."""
    if isinstance(rules, str):
        if rules not in NAMED_RULES:
            names = ", ".join(NAMED_RULES)
            raise UserError(f"There are no rules named {rules!r}. Choose from {names}.")
        return NAMED_RULES[rules]
    return Rules(**rules) if isinstance(rules, dict) else rules


class RuleTable(NamedTuple):
    """Rules as ranges of code points that behave alike.

    Attributes:
        boundaries: `[ranges - 1]`, where each range but the first begins.
        entries: `[ranges, longest fold]`, one for each character that a code
            point folds to: its distance from the code point, and its kind.
    """

    boundaries: np.ndarray
    entries: np.ndarray

    @classmethod
    def from_dense(cls, entries: np.ndarray) -> RuleTable:
        """Merge `[longest fold, CODE_POINTS + 1]` entries into ranges."""
        boundaries = 1 + np.flatnonzero((entries[:, 1:] != entries[:, :-1]).any(axis=0))
        return cls(boundaries.astype("int32"), entries[:, np.r_[0, boundaries]].T)

    def restricted_to(self, alphabet: Iterable[str]) -> RuleTable:
        """A much smaller table that folds exactly only into `alphabet`.

        Any other character makes its token unknown whatever it folds to, so it
        need only keep its kind.
        """
        sizes = np.diff(self.boundaries, prepend=0, append=CODE_POINTS + 1)
        entries = np.repeat(self.entries.T, sizes, axis=1)
        slot, code = np.nonzero(entries // KINDS)
        shift, kind = np.divmod(entries[slot, code], KINDS)
        foreign = ~np.isin(code + shift, [ord(letter) for letter in alphabet])
        entries[slot[foreign], code[foreign]] = CODE_POINTS * KINDS + kind[foreign]
        return self.from_dense(entries)


@functools.cache
def compile_rules(rules: Rules) -> RuleTable:
    """Run `rules` over every code point."""
    codes = np.arange(CODE_POINTS, dtype="<u4")
    everything = codes.tobytes().decode("utf-32-le", "surrogatepass")

    # The extra last place stands for anything that is not a code point.
    kinds = np.full(CODE_POINTS + 1, Kind.LETTER, "int32")
    for kind, pattern in [
        (Kind.OPENER, rules.openers),
        (Kind.SINGLE, rules.singles),
        (Kind.MARK, rules.marks),
        (Kind.IGNORED, rules.ignored),
        (Kind.SPACE, rules.spaces),
    ]:
        for run in regex.finditer(f"{pattern}+", everything) if pattern else ():
            kinds[run.start() : run.end()] = kind
    kinds[[0, ord(" ")]] = Kind.SPACE
    kinds[0xD800:0xE000] = kinds[CODE_POINTS] = Kind.IGNORED

    blocks = (everything[at : at + 256] for at in range(0, CODE_POINTS, 256))
    folds = {
        ord(character): folded
        for block in blocks
        if rules.fold(block) != block
        for character in block
        if (folded := rules.fold(character)) != character
    }
    longest = max(map(len, folds.values()), default=1)
    entries = np.zeros((longest, CODE_POINTS + 1), "int32")
    entries[0] = kinds
    if folds:
        sources = np.fromiter(folds, "int32")
        padded = np.array(list(folds.values())).view("int32").reshape(-1, longest).T
        becomes = np.where(padded, kinds[padded], Kind.IGNORED)
        entries[:, sources] = np.where(becomes, (padded - sources) * KINDS + becomes, 0)
    return RuleTable.from_dense(entries)
