"""TextCNN on SST-1: five grades of sentiment."""

from recipes.harness.command import main
from recipes.papers import kim

RECIPE = kim.recipe("sst1", rand=45.0, static=45.5, non_static=48.0, multichannel=47.4)

if __name__ == "__main__":
    main(RECIPE, __file__)
