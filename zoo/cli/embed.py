"""`zoo embed`, `zoo neighbours` and `zoo analogy`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from zoo.cli import options
from zoo.console import notify
from zoo.errors import UserError

Source = Annotated[
    Path, typer.Argument(help="A word2vec or GloVe file, a model.keras or its folder.")
]
Top = Annotated[int, typer.Option(help="How many words to show.", min=1)]


def embed(
    corpus: Annotated[str, typer.Argument(help="Texts: one a line, a row or a file.")],
    out: Annotated[
        Path, typer.Option(help="The file to write; binary if .bin.", metavar="FILE")
    ] = Path("vectors.bin"),
    method: Annotated[
        Literal["skipgram", "cbow", "counts"],
        typer.Option(help="One of word2vec's two, or counts and an SVD."),
    ] = "skipgram",
    seed: Annotated[
        int | None, typer.Option(help="Repeats a run, with --set workers=1.")
    ] = None,
    epochs: options.Epochs = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", help="Such as embedding_dim=50.", metavar="KEY=VALUE"),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a file that is already there.")
    ] = False,
    text: options.Text = None,
    encoding: options.Encoding = None,
) -> None:
    """Learn word vectors from unlabelled text; write a file for --vectors."""
    settings = options.parse_settings(assignments, seed=seed, epochs=epochs)
    from zoo.text import embed as learning
    from zoo.training.settings import keywords

    flags = {"overwrite": overwrite, "text": text or (), "encoding": encoding}
    known = [name for name in keywords(learning.embed) if name not in flags]
    for name in settings.keys() - known:
        raise UserError(f"embed has no setting {name!r}. It has {', '.join(known)}.")
    settings = {"method": method, **settings, **flags}
    vectors = learning.embed(corpus, out, **settings)
    notify(f"Wrote {len(vectors.words):,} words to {out}. Train with --vectors {out}")


def _open(source: Path) -> Any:
    from export.runners import load

    is_model = source.is_dir() or source.suffix in (".keras", ".tflite")
    return load(source) if is_model else source


def _print_ranking(ranking: list[tuple[str, float]]) -> None:
    for word, cosine in ranking:
        typer.echo(f"{word}\t{cosine:.3f}")


def neighbours(
    source: Source,
    word: Annotated[str, typer.Argument(help="As typed, or else case-folded.")],
    top: Top = 10,
) -> None:
    """List the words nearest to a word, with their cosines."""
    from zoo.text import similarity

    _print_ranking(similarity.neighbours(_open(source), word, top=top))


def analogy(
    source: Source,
    words: Annotated[
        list[str] | None, typer.Argument(help="Three, such as: man king woman")
    ] = None,
    questions: Annotated[
        Path | None,
        typer.Option(help="Score a file of analogies instead.", metavar="FILE"),
    ] = None,
    top: Top = 5,
) -> None:
    """Complete "A is to B as C is to ...", or score a file of such questions."""
    words = words or []
    if len(words) != (0 if questions else 3):
        raise UserError("Give three words, such as man king woman, or --questions.")
    from zoo.text import similarity

    if questions is None:
        a, b, c = words
        _print_ranking(similarity.analogy(_open(source), a, b, c, top=top))
        return
    for section, row in similarity.score_analogies(_open(source), questions).items():
        if row["asked"]:
            share = row["right"] / row["asked"]
            typer.echo(f"{section}\t{share:.1%}\t{row['right']} of {row['asked']}")
