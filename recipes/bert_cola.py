"""BERT on CoLA: acceptability, by Matthews correlation."""

from recipes.harness.command import main
from recipes.papers import devlin

RECIPE = devlin.recipe("glue/cola", ["matthews"], base=56.3, distilbert=51.3)

if __name__ == "__main__":
    main(RECIPE, __file__)
