"""DMN on SST-1: five grades of sentiment."""

from recipes.harness.command import main
from recipes.papers import kumar

RECIPE = kumar.sst_recipe("sst1", 52.1)

if __name__ == "__main__":
    main(RECIPE, __file__)
