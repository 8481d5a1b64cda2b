"""TextCNN on SST-2: sentiment without neutral."""

from recipes.harness.command import main
from recipes.papers import kim

RECIPE = kim.recipe("sst2", rand=82.7, static=86.8, non_static=87.2, multichannel=88.1)

if __name__ == "__main__":
    main(RECIPE, __file__)
