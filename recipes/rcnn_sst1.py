"""RCNN on SST-1: five grades of sentiment."""

from recipes.harness.command import main
from recipes.papers import lai

RECIPE = lai.recipe("sst1", 47.21)

if __name__ == "__main__":
    main(RECIPE, __file__)
