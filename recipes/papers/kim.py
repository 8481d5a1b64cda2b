"""TextCNN: Kim 2014."""

from recipes.harness.protocols import cross_validation, fixed_split
from recipes.harness.recipe import PLAIN_TRAINING, WORD2VEC, Paper, Recipe, Variant

PAPER = Paper(
    title="TextCNN (Kim 2014)",
    source="Published scores are from Table 2 of <https://arxiv.org/abs/1408.5882>.",
    architecture="textcnn",
    settings={
        **PLAIN_TRAINING,
        "rules": "kim",
        "min_count": 1,
        "embedding_dim": 300,
        "embedding_scale": 0.25,
        "widths": (3, 4, 5),
        "feature_maps": 100,
        "activation": "relu",
        "dropout": 0.5,
        # The paper's 3, for weights that are half as long under inverted dropout.
        "max_norm": 1.5,
        "optimizer": "adadelta",
        "learning_rate": 1.0,
        "epsilon": 1e-6,
        "batch_size": 50,
        # As in Kim's code, every epoch is run and the best on validation counts.
        "epochs": 25,
        "patience": 25,
        "validation_split": 0.1,
    },
    departures=[
        "As in Kim's code, and unlike `zoo train`, a word seen only in the test texts "
        "has its pretrained vector. One with none is unknown here, and random there.",
        "Adadelta is row-sparse: a word's running averages decay only when it is used.",
        "Dropout is inverted, so the norm limit of 3 becomes its equivalent, 1.5.",
        "Pooling skips windows that hold only padding. Filters and the softmax start "
        "Glorot-uniform, where Kim's start within 0.01 and at zero.",
        "Words without a pretrained vector start at the scale of those with one.",
        "Contractions split at the apostrophe: `don 't`, not `do n't`.",
        "Google News has 3,000,000 words; a run with fewer says so in its line. A copy "
        "whose vectors were normalised is scaled back to their usual length. "
        "[accuracy.md](accuracy.md#what-the-word2vec-copy-costs-textcnn) measures what "
        "such a copy costs.",
    ],
)


def recipe(
    dataset: str,
    *,
    rand: float,
    static: float,
    non_static: float,
    multichannel: float,
    cross_validated: bool = False,
    rules: str = "kim",
) -> Recipe:
    """A column of Table 2."""
    published = {
        "non-static": non_static,
        "static": static,
        "rand": rand,
        "multichannel": multichannel,
    }
    variants = {}
    for name, score in published.items():
        vectors = None if name == "rand" else WORD2VEC
        settings = {"variant": name, "vectors": vectors, "rules": rules}
        variants[name] = Variant(dataset, score, settings)
    if cross_validated:
        return Recipe(PAPER, variants, cross_validation, seeds=[0])
    return Recipe(PAPER, variants, fixed_split)
