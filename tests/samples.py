"""Small labelled data that any architecture can learn, and texts that trip models."""

import itertools
import random

KEYWORDS = {
    "food": ["pizza", "soup", "école"],
    "sport": ["goal", "tennis", "sumō"],
    "東京": ["train", "tower", "東京"],
}
LABELS = sorted(KEYWORDS)
FILLERS = ["".join(p) for p in itertools.product("bdklm", "aeiou", "nrst")]

LONG_TEXT = " ".join(
    f"{word}." if place % 9 == 8 else word
    for place, word in enumerate([*FILLERS, "soup", *FILLERS[:60], "goal"])
)
HARD_TEXTS = [
    "",
    " \t\n",
    "!!!",
    "zzqx vvkj",
    "pizza",
    "ban goal",
    "ÉCOLE école good,bad «x» 我爱你",
    "東京 sumō\u2028soup\0goal",
    "ban soup. . ! ber tennis?! 東京。train",
    "👍🏽 \U0010ffff",
    LONG_TEXT,
]


def sentence(generator, keywords):
    """`keywords` among a few words that say nothing of the label."""
    words = [*keywords, *generator.choices(FILLERS, k=generator.randint(2, 5))]
    generator.shuffle(words)
    return " ".join(words) + generator.choice(["", "."])


def topics(count, seed=0):
    """`(texts, labels)`; one keyword in each text decides its label."""
    generator = random.Random(seed)
    labels = [LABELS[-1 - row % len(LABELS)] for row in range(count)]
    return [
        sentence(generator, [generator.choice(KEYWORDS[x])]) for x in labels
    ], labels


def tags(count, seed=0):
    """`(texts, label lists)`, with no label, one or two for each text."""
    generator = random.Random(seed)
    rows = [sorted(generator.sample(LABELS, row % 3)) for row in range(count)]
    return [sentence(generator, [KEYWORDS[x][0] for x in row]) for row in rows], rows


def questions(count, seed=0):
    """Columns in which `text_pair` decides the label and `text` misleads."""
    pairs, labels = topics(count, seed)
    texts = topics(count, seed + 1)[0]
    random.Random(seed).shuffle(texts)
    return {"text": texts, "text_pair": pairs, "label": labels}


def inputs_for(model, texts):
    """`texts` for each of a model's inputs, the second in another order."""
    return dict(zip(model.info.inputs, (texts, texts[::-1]), strict=False))
