"""HAN on Yahoo Answers: ten topics."""

from recipes.harness.command import main
from recipes.papers import yang

RECIPE = yang.recipe("yahoo_answers", attention=75.8, mean=75.2, max=75.2)

if __name__ == "__main__":
    main(RECIPE, __file__)
