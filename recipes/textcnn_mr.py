"""TextCNN on MR: film review sentences, in ten folds."""

from recipes.harness.command import main
from recipes.papers import kim

RECIPE = kim.recipe(
    "mr",
    rand=76.1,
    static=81.0,
    non_static=81.5,
    multichannel=81.1,
    cross_validated=True,
)

if __name__ == "__main__":
    main(RECIPE, __file__)
