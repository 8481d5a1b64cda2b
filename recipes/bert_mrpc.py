"""BERT on MRPC: paraphrases, by accuracy and F1."""

from recipes.harness.command import main
from recipes.papers import devlin

RECIPE = devlin.recipe("glue/mrpc", ["accuracy", "f1_equivalent"], base=86.7)

if __name__ == "__main__":
    main(RECIPE, __file__)
