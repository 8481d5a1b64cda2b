"""From a recipe's `vectors` to a file that the trainer reads."""

import contextlib
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from recipes.harness.recipe import Pretrained, Settings, SkipGram
from zoo.console import notify
from zoo.data.datasets.files import local_folder
from zoo.data.examples import Examples
from zoo.errors import UserError
from zoo.text.vectorizer import make_vectorizer
from zoo.text.word_vectors import WordVectors

Source = Pretrained | SkipGram | Path

# A smoke run is not worth a download of a gigabyte.
_QUICK_STAND_IN = SkipGram(embedding_dim=20, min_count=1)


def local_copy(source: Pretrained) -> Path | None:
    """The file in `$ZOO_DATA/vectors`; the largest, where there are several."""
    folder = local_folder("vectors")
    copies = folder.glob(source.pattern) if folder else ()
    return max(copies, key=lambda path: path.stat().st_size, default=None)


def _read_copy(copy: Path, length: float) -> tuple[str, WordVectors]:
    """A paper's rates suit the original scale, so a normalised copy goes back to it."""
    loaded = WordVectors.load(copy)
    words, vectors = loaded.words, loaded.vectors
    if length == 1 or not np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=0.01):
        return copy.name, loaded
    name = f"{copy.name}, scaled from length 1 to {length}"
    return name, WordVectors(words, vectors * length)


def _download(source: Pretrained) -> WordVectors:
    from zoo.text.gensim_api import downloader

    notify(f"Loading {source.name} through gensim, which downloads it once.")
    try:
        with contextlib.redirect_stdout(sys.stderr):
            loaded = downloader.load(source.name)
    except Exception as error:  # A bad checksum is a bare Exception.
        raise UserError(
            f"Could not download {source.name}: {error}\nGive --vectors FILE, or put "
            f"a copy named {source.pattern} in $ZOO_DATA/vectors."
        ) from error
    return WordVectors(loaded.index_to_key, loaded.vectors)


class VectorFiles:
    """Writes, once a job, the vectors of just those words that its data set has.

    Attributes:
        descriptions: What each file was made from, for the result.
    """

    def __init__(self, folder: Path, quick: bool) -> None:
        self._folder, self._quick = folder, quick
        self._made: dict[Source, dict[str, Any]] = {}
        self.descriptions: list[str] = []

    def settings_for(
        self, settings: Settings, splits: Mapping[str, Examples]
    ) -> dict[str, Any]:
        """`vectors` and `vector_words`, by which test words keep their vectors too."""
        # Imported late, since recipes without vectors run without gensim.
        from zoo.text.embed import save_vectors

        source = settings["vectors"]
        if source not in self._made:
            name, vectors = self._read(source, settings, splits["train"])
            self.descriptions.append(
                "{} ({:,} words, {} dimensions)".format(name, *vectors.vectors.shape)
            )
            columns = (c for split in splits.values() for c in split.text_columns())
            texts = [text for column in columns for text in column]
            used = set(make_vectorizer(texts, rules=settings["rules"]).get_vocabulary())
            rows = [row for row, word in enumerate(vectors.words) if word in used]
            if not rows:
                raise UserError(f"{name} has none of the words in the texts.")
            words = [vectors.words[row] for row in rows]
            path = self._folder / f"used-{len(self._made) + 1}.bin"
            save_vectors(WordVectors(words, vectors.vectors[rows]), path)
            self._made[source] = {"vectors": path, "vector_words": len(rows)}
        return self._made[source]

    def _read(
        self, source: Source, settings: Settings, train: Examples
    ) -> tuple[str, WordVectors]:
        from zoo.text.embed import embed

        if isinstance(source, Pretrained):
            copy = local_copy(source)
            if not copy and not self._quick:
                return source.name, _download(source)
            if copy:
                return _read_copy(copy, source.length)
            source = _QUICK_STAND_IN
        if isinstance(source, Path):
            return source.name, WordVectors.load(source)
        path = self._folder / "skipgram.bin"
        if not path.exists():
            shared = {name: settings[name] for name in ("rules", "seed")}
            size = settings.get("embedding_dim", source.embedding_dim)
            # With one worker the seed decides the vectors.
            embed(
                train,
                path,
                embedding_dim=size,
                min_count=source.min_count,
                workers=1,
                **shared,
            )
        return "skip-gram on the training texts", WordVectors.load(path)
