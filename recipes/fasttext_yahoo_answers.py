"""fastText on Yahoo Answers: ten topics."""

from recipes.harness.command import main
from recipes.papers import joulin

RECIPE = joulin.recipe("yahoo_answers", rate=0.1, unigram=72.0, bigram=72.3)

if __name__ == "__main__":
    main(RECIPE, __file__)
