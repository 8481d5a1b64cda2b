"""TextCNN on MR, one setting at a time (Zhang and Wallace)."""

from recipes.harness.command import main
from recipes.papers import zhang_wallace

RECIPE = zhang_wallace.recipe("mr", baseline=81.2, widths=81.65)

if __name__ == "__main__":
    main(RECIPE, __file__)
