"""fastText on DBpedia: fourteen kinds of entity."""

from recipes.harness.command import main
from recipes.papers import joulin

RECIPE = joulin.recipe("dbpedia", rate=0.5, unigram=98.1, bigram=98.6)

if __name__ == "__main__":
    main(RECIPE, __file__)
