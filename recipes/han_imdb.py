"""HAN on binary IMDB, which is not in the paper."""

from recipes.harness.command import main
from recipes.papers import yang

RECIPE = yang.recipe("imdb")

if __name__ == "__main__":
    main(RECIPE, __file__)
