"""DMN on bAbI's twenty tasks, with 10,000 questions each."""

from recipes.harness.command import main
from recipes.papers import kumar

RECIPE = kumar.babi_recipe("babi10k")

if __name__ == "__main__":
    main(RECIPE, __file__)
