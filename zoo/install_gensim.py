"""`python -m zoo.install_gensim`: build gensim, which pip cannot on Python 3.14.

gensim 4.4.0 has no wheel for it, and its source holds C that an old Cython generated.
Without those files, its own build generates them anew.
"""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from zoo.console import notify

_VERSION = "4.4.0"
_SOURCE_SHA256 = "a3f5b626da5518e79a479140361c663089fe7998df8ba52d56e1ded71ac5bdf5"
# The source lacks `fastss.pyx`, so the edit-distance index that needs it is left out.
_DROPPED_LINES = {
    "setup.py": b"similarities.fastss",
    "gensim/similarities/__init__.py": b"LevenshteinSimilarityIndex",
}


def _pip(*arguments: str | Path) -> None:
    if subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments]).returncode:
        sys.exit(
            "gensim was not installed; the cause is above. Building it needs pip and "
            "a C++ compiler. Everything but word vectors works without it."
        )


def _download(folder: Path) -> Path:
    wanted = folder / "requirements.txt"
    wanted.write_text(f"gensim=={_VERSION} --hash=sha256:{_SOURCE_SHA256}")
    _pip("download", "--no-deps", "--no-binary=gensim", "-r", wanted, "-d", folder)
    shutil.unpack_archive(folder / f"gensim-{_VERSION}.tar.gz", folder)
    return folder / f"gensim-{_VERSION}"


def _mend(source: Path) -> None:
    for generated in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
        generated.unlink()
    for name, mark in _DROPPED_LINES.items():
        lines = (source / name).read_bytes().splitlines(keepends=True)
        (source / name).write_bytes(b"".join(x for x in lines if mark not in x))


def main() -> None:
    """Install gensim into this environment, unless it is there."""
    if importlib.util.find_spec("gensim"):
        return
    notify("Building gensim; this takes a minute or two, once.")
    with tempfile.TemporaryDirectory() as folder:
        _mend(source := _download(Path(folder)))
        _pip("install", source)


if __name__ == "__main__":
    main()
