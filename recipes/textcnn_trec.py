"""TextCNN on TREC: six kinds of question, with case kept."""

from recipes.harness.command import main
from recipes.papers import kim

RECIPE = kim.recipe(
    "trec",
    rand=91.2,
    static=92.8,
    non_static=93.6,
    multichannel=92.2,
    rules="kim-cased",
)

if __name__ == "__main__":
    main(RECIPE, __file__)
