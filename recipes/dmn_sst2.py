"""DMN on SST-2: sentiment without neutral."""

from recipes.harness.command import main
from recipes.papers import kumar

RECIPE = kumar.sst_recipe("sst2", 88.6)

if __name__ == "__main__":
    main(RECIPE, __file__)
