"""DMN on bAbI's twenty tasks, with 1,000 questions each."""

from recipes.harness.command import main
from recipes.papers import kumar

PUBLISHED = (
    100.0, 98.2, 95.2, 100.0, 99.3, 100.0, 96.9, 96.5, 100.0, 97.5,
    99.9, 100.0, 99.8, 100.0, 100.0, 99.4, 59.6, 95.3, 34.5, 100.0,
)  # fmt: skip
RECIPE = kumar.babi_recipe("babi", PUBLISHED)

if __name__ == "__main__":
    main(RECIPE, __file__)
