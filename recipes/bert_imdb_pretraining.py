"""BERT pre-trained from scratch on IMDB's reviews."""

from recipes.harness.command import main
from recipes.harness.recipe import Recipe, Variant
from recipes.papers import devlin

TINY = {
    "num_layers": 2,
    "hidden_dim": 128,
    "num_heads": 2,
    "vocabulary_size": 8_000,
    "batch_size": 32,
    "learning_rate": 5e-4,
}
BASE = {
    "num_layers": 12,
    "hidden_dim": 768,
    "num_heads": 12,
    "vocabulary_size": 30_000,
    "batch_size": 256,
    "learning_rate": 1e-4,
}
RECIPE = Recipe(
    devlin.PRE_TRAINING,
    {"tiny": Variant("imdb", None, TINY), "base": Variant("imdb", None, BASE)},
    devlin.pretraining,
    ["nsp_accuracy"],
    seeds=[0],
)

if __name__ == "__main__":
    main(RECIPE, __file__)
