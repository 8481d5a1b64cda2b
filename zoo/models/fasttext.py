"""fastText: Joulin et al. 2016, https://arxiv.org/abs/1607.01759."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import keras

from zoo.checking import Count, NotNegative, checked
from zoo.errors import UserError
from zoo.layers.ngram_bag import NgramBag, NgramHasher
from zoo.layers.outputs import HuffmanOutput, LinearOutput, Output
from zoo.models.architecture import BYTES_A_WORD, FIXED_BYTES, Architecture, DataProfile
from zoo.models.bag_pruning import prune_bag
from zoo.models.classifier import TextClassifier, id_inputs
from zoo.text.token_ids import TokenIds
from zoo.text.vectorizer import Vectorizer

# Buckets without a row cost nothing, so with a corpus collisions can be rare.
_BUCKETS_WITH_CORPUS = 1_073_741_789
_BUCKETS_WITHOUT = 200_003
_MOST_WEIGHTS = 12_000_000
# Character n-grams need every code point's rule in a `.tflite`.
_FULL_TABLE_BYTES = 250_000


@checked
def build_fasttext(
    vectorizer: Vectorizer,
    labels: Sequence[str],
    *,
    embedding_dim: Count = 32,
    ngrams: Count = 2,
    buckets: Count | None = None,
    weighting: Literal["mean", "idf", "tfidf"] = "mean",
    idf_power: NotNegative = 1.0,
    loss: Literal["softmax", "hierarchical"] = "softmax",
    min_ngram_count: Count = 1,
    max_ngrams: Count | None = 1_000_000,
    multi_label: bool = False,
    label_counts: Sequence[int] | None = None,
    corpus: TokenIds | None = None,
) -> TextClassifier:
    """A linear classifier over one bag of words and hashed n-grams.

    Unlike the authors' code, word n-grams hash ids and not spellings, and it is the
    embedding that starts at zero and not the classifier.

    Args:
        vectorizer: From `make_vectorizer`; its `character_ngrams` join the bag.
        labels: The names of the classes.
        embedding_dim: The length of each feature's vector.
        ngrams: The longest word n-gram.
        buckets: The range that n-grams are hashed into.
        weighting: The paper's `"mean"`, `"idf"`, or `"tfidf"`, which also damps
            repeats. IDF comes from `corpus`.
        idf_power: The exponent of IDF; 0 weighs all words alike.
        loss: `"hierarchical"` is a softmax over a Huffman tree.
        min_ngram_count: With `corpus`, the fewest texts an n-gram must be in.
        max_ngrams: With `corpus`, the most n-grams that get a row. None gives
            every bucket one and skips counting: faster, larger, and without IDF.
        multi_label: Whether a text may have any number of labels.
        label_counts: Shape the Huffman tree; it is balanced without them.
        corpus: The training texts, from `vectorizer.encode`.
    """
    if multi_label and loss == "hierarchical":
        raise UserError("Hierarchical softmax picks one label; it is not multi-label.")
    if max_ngrams is None:
        corpus = None
    if weighting != "mean" and idf_power and corpus is None:
        raise UserError("IDF needs max_ngrams, and corpus=vectorizer.encode(texts).")

    buckets = buckets or (_BUCKETS_WITHOUT if corpus is None else _BUCKETS_WITH_CORPUS)
    hasher = NgramHasher(
        vectorizer.vocabulary_size(),
        ngrams,
        min(buckets, _BUCKETS_WITH_CORPUS),
        bool(vectorizer.character_ngrams),
    )
    shape: dict = {"embedding_dim": embedding_dim, "weighting": weighting}
    if corpus is None or max_ngrams is None:
        bag = NgramBag(**hasher._asdict(), **shape, name="embedding")
    else:
        bag = NgramBag.fitted(
            corpus,
            hasher,
            min_ngram_count,
            max_ngrams,
            idf_power,
            **shape,
            name="embedding",
        )
    output: Output
    if loss == "hierarchical":
        counts = [1] * len(labels) if label_counts is None else label_counts
        output = HuffmanOutput(counts, name="logits")
    else:
        output = LinearOutput(
            len(labels), multi_label, multi_label, None, "orthogonal", name="logits"
        )

    inputs = id_inputs()
    encoder = keras.Model(inputs, bag(inputs[0]), name="fasttext")
    return TextClassifier(vectorizer, encoder, output, labels, batch_positions=1 << 16)


def _margin(data: DataProfile, chosen: Mapping[str, Any]) -> float:
    """A margin spreads the weight over more features, as an SVM's does."""
    if data.multi_label:
        return 4.0
    # A temperature takes a softmax's margin out of the probabilities again, but not
    # where like texts have unlike labels, as short ones do, or under class weights.
    spare = data.examples - 2 * data.classes  # A label's first two are never held out.
    held_out = spare * chosen.get("validation_split", 0.1)
    is_calibrated = held_out >= 10 and chosen.get("calibrate", True)
    return 8.0 * (data.is_long and is_calibrated and not chosen.get("class_weight"))


def _defaults(data: DataProfile, chosen: Mapping[str, Any]) -> dict[str, Any]:
    is_small = data.words < 500_000
    idf_power = 0.5 if data.multi_label else float(data.is_long)
    is_wide = data.multi_label or data.classes > 256
    dimensions = min(max(data.classes, 8), 256 if is_wide else 64)
    return {
        # In a short text common words carry meaning, and words seldom repeat.
        "weighting": "tfidf" if data.is_long else "idf",
        "idf_power": idf_power if chosen.get("max_ngrams", 1) else 0.0,
        "embedding_dim": dimensions,
        "max_ngrams": min(_MOST_WEIGHTS // dimensions, 1_000_000),
        # Tags hang on single words, and each has too few examples to learn pairs.
        "ngrams": 1 if data.multi_label else 2,
        "character_ngrams": (3, 5) if is_small else None,
        "min_ngram_count": 1 if is_small else 2,
        "margin": _margin(data, chosen),
        "learn_label_names": data.multi_label,
        "optimizer": "adagrad",
        "learning_rate": 0.2 if chosen.get("schedule") == "linear" else 0.05,
        "epsilon": 5e-5,
        "batch_size": min(max(data.examples // 150, 8), 512),
        "epochs": 3 if chosen.get("validation_split") == 0 else 20,
        # Rare tags are learned late, and move the loss little.
        "min_gain": 0.002 if data.multi_label else 0.007,
        "patience": 2 if data.multi_label else 1,
        "refit": True,
    }


def _shrink(
    settings: Mapping[str, Any], data: DataProfile, size: int
) -> dict[str, Any]:
    keeps_characters = settings.get("character_ngrams") and size > 4 * _FULL_TABLE_BYTES
    dimensions = min(settings["embedding_dim"], 48 if size > 1e6 else 24)
    spare = size - FIXED_BYTES - data.classes * (dimensions + 50)
    spare -= _FULL_TABLE_BYTES if keeps_characters else 0
    word = dimensions + BYTES_A_WORD
    # Heaps' law: about this many words are worth a row.
    words = max(min(int(9 * data.words**0.5), int(spare * 0.6 / word)), 10)
    # A row, its weight and its key, at the table's load; and its multiplier.
    ngram = (dimensions + 5) / 0.95 + 4
    return {
        "character_ngrams": settings["character_ngrams"] if keeps_characters else None,
        "embedding_dim": dimensions,
        "max_tokens": words,
        "max_ngrams": max(int((spare - words * word) / ngram), 1),
    }


FASTTEXT = Architecture(
    "Linear over words and n-grams: the fastest, and hard to beat on topics",
    build_fasttext,
    _defaults,
    shrink=_shrink,
    prune=prune_bag,
)
