"""BERT on RTE: entailment."""

from recipes.harness.command import main
from recipes.papers import devlin

RECIPE = devlin.recipe("glue/rte", base=69.3, distilbert=59.9)

if __name__ == "__main__":
    main(RECIPE, __file__)
