"""fastText on AG News: four news topics."""

from recipes.harness.command import main
from recipes.papers import joulin

RECIPE = joulin.recipe("ag_news", rate=0.25, unigram=91.5, bigram=92.5)

if __name__ == "__main__":
    main(RECIPE, __file__)
