"""HAN on Amazon reviews: one to five stars."""

from recipes.harness.command import main
from recipes.papers import yang

RECIPE = yang.recipe("amazon_full", attention=63.6, mean=62.9, max=62.9)

if __name__ == "__main__":
    main(RECIPE, __file__)
