"""fastText on Amazon reviews: one to five stars."""

from recipes.harness.command import main
from recipes.papers import joulin

RECIPE = joulin.recipe("amazon_full", rate=0.05, unigram=55.8, bigram=60.2)

if __name__ == "__main__":
    main(RECIPE, __file__)
