"""TextCNN on CR: customer reviews, in ten folds."""

from recipes.harness.command import main
from recipes.papers import kim

RECIPE = kim.recipe(
    "cr",
    rand=79.8,
    static=84.7,
    non_static=84.3,
    multichannel=85.0,
    cross_validated=True,
)

if __name__ == "__main__":
    main(RECIPE, __file__)
