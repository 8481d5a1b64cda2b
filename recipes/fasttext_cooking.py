"""fastText on cooking questions: tags by hierarchical softmax."""

from recipes.harness.command import main
from recipes.papers import joulin

RECIPE = joulin.tag_recipe(
    "cooking",
    {
        "embedding_dim": 50,
        "ngrams": 2,
        "buckets": 200_000,
        # About 25 passes over the questions, since each is a row for each of its tags.
        "epochs": 11,
        **joulin.per_example(1.0),
    },
)

if __name__ == "__main__":
    main(RECIPE, __file__)
