"""fastText on Amazon reviews: good or bad."""

from recipes.harness.command import main
from recipes.papers import joulin

RECIPE = joulin.recipe("amazon_polarity", rate=0.05, unigram=91.2, bigram=94.6)

if __name__ == "__main__":
    main(RECIPE, __file__)
