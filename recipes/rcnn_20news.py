"""RCNN on 20 Newsgroups, grouped into four topics."""

from recipes.harness.command import main
from recipes.papers import lai

RECIPE = lai.recipe("20news4", 96.49, "macro_f1")

if __name__ == "__main__":
    main(RECIPE, __file__)
