"""TextCNN on Subj: subjective or objective, in ten folds."""

from recipes.harness.command import main
from recipes.papers import kim

RECIPE = kim.recipe(
    "subj",
    rand=89.6,
    static=93.0,
    non_static=93.4,
    multichannel=93.2,
    cross_validated=True,
)

if __name__ == "__main__":
    main(RECIPE, __file__)
