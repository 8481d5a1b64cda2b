"""The parts of gensim that we use. It is installed apart, so it may be missing."""

from zoo.errors import UserError

try:
    from gensim import downloader
    from gensim.models import KeyedVectors, Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec
    from gensim.utils import open as open_compressed
except ModuleNotFoundError as error:
    raise UserError(
        "Word vectors need gensim. Install it with: python -m zoo.install_gensim"
    ) from error

__all__ = [
    "CallbackAny2Vec",
    "KeyedVectors",
    "Word2Vec",
    "downloader",
    "open_compressed",
]
