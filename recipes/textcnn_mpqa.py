"""TextCNN on MPQA: opinion phrases, in ten folds."""

from recipes.harness.command import main
from recipes.papers import kim

RECIPE = kim.recipe(
    "mpqa",
    rand=83.4,
    static=89.6,
    non_static=89.5,
    multichannel=89.4,
    cross_validated=True,
)

if __name__ == "__main__":
    main(RECIPE, __file__)
