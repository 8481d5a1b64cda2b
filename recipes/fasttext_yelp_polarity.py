"""fastText on Yelp reviews: good or bad."""

from recipes.harness.command import main
from recipes.papers import joulin

RECIPE = joulin.recipe("yelp_polarity", rate=0.1, unigram=93.8, bigram=95.7)

if __name__ == "__main__":
    main(RECIPE, __file__)
