"""fastText on Yelp reviews: one to five stars."""

from recipes.harness.command import main
from recipes.papers import joulin

RECIPE = joulin.recipe("yelp_full", rate=0.1, unigram=60.4, bigram=63.9)

if __name__ == "__main__":
    main(RECIPE, __file__)
