"""BERT on GLUE's SST-2: sentiment."""

from recipes.harness.command import main
from recipes.papers import devlin

RECIPE = devlin.recipe("glue/sst2", base=92.7, distilbert=91.3)

if __name__ == "__main__":
    main(RECIPE, __file__)
