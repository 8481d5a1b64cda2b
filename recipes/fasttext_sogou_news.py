"""fastText on Sogou News: five topics, in pinyin."""

from recipes.harness.command import main
from recipes.papers import joulin

RECIPE = joulin.recipe("sogou_news", rate=0.5, unigram=93.9, bigram=96.8)

if __name__ == "__main__":
    main(RECIPE, __file__)
