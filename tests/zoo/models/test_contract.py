"""What every architecture in the registry must do."""

import keras
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose

import zoo
from tests import samples
from tests.samples import HARD_TEXTS, LABELS, inputs_for
from tests.shelf import MODELS, PAIR_ARCHITECTURES
from zoo.models.registry import ARCHITECTURES

every_architecture = pytest.mark.parametrize("architecture", ARCHITECTURES)
every_model = pytest.mark.parametrize(("architecture", "task"), MODELS)

INPUT_FORMS = {
    "tuple": tuple,
    "string array": np.array,
    "object array": lambda texts: np.array(texts, object),
    "column": lambda texts: np.array(texts)[:, None],
    "series": lambda texts: pd.Series(texts, index=range(len(texts), 0, -1)),
    "frame": lambda texts: pd.DataFrame({"id": 1, "text": texts}),
    "dict": lambda texts: {"text": texts},
    "bytes": lambda texts: [text.encode() for text in texts],
    "tensor": tf.constant,
    "dataset": tf.data.Dataset.from_tensor_slices,
    "labelled batches": lambda texts: tf.data.Dataset.from_tensor_slices(
        (texts, [0] * len(texts))
    ).batch(2),
}


@every_model
def test_learns_and_names_its_labels_in_sorted_order(shelf, architecture, task):
    model = shelf.model(architecture, task)
    if task == "questions":
        x = samples.questions(90, seed=5)
        labels = x.pop("label")
    else:
        x, labels = samples.topics(90, seed=5)
    assert model.labels == LABELS
    assert model.info.architecture == architecture
    assert np.mean(np.array(LABELS)[model.predict(x).argmax(axis=1)] == labels) > 0.9


@every_architecture
def test_holds_the_shared_text_vectorization(shelf, architecture):
    model = shelf.model(architecture)
    assert isinstance(model.vectorizer, keras.layers.TextVectorization)
    assert model.vectorizer in model.layers


@every_architecture
def test_predict_takes_every_form_of_input(shelf, architecture):
    model, texts = shelf.model(architecture), ["pizza ban", "", "東京 ber bet"]
    expected = model.predict(texts)
    for name, form in INPUT_FORMS.items():
        assert_allclose(model.predict(form(texts)), expected, atol=1e-5, err_msg=name)
    assert_allclose(model.predict(texts[0]), expected[:1], atol=1e-5)
    assert_allclose(model(tf.constant(texts)), expected, atol=1e-5)


@every_architecture
def test_no_rows_in_gives_no_rows_out(shelf, architecture):
    for nothing in ([], np.array([], str), pd.Series([], dtype=str)):
        assert shelf.model(architecture).predict(nothing).shape == (0, len(LABELS))


@pytest.mark.parametrize("missing", [None, float("nan"), 3])
def test_a_text_that_is_not_a_string_is_named(shelf, missing):
    with pytest.raises(zoo.UserError, match="Text 1"):
        shelf.model("fasttext").predict(["soup", missing])


@every_model
def test_a_text_scores_the_same_alone_and_beside_longer_ones(shelf, architecture, task):
    model = shelf.model(architecture, task)
    x = inputs_for(model, HARD_TEXTS)
    together = model.predict(x)
    assert_allclose(together.sum(axis=1), 1, atol=1e-5)
    assert_allclose(model.predict(x, batch_size=1), together, atol=1e-5)
    # `predict` groups texts by length; a call pads them all to the longest.
    ids = [np.pad(model.vectorizer(texts), [(0, 0), (0, 7)]) for texts in x.values()]
    padded = model.probabilities_from_ids(*map(tf.constant, ids))
    assert_allclose(padded, together, atol=1e-5)


@every_model
def test_a_batch_of_only_empty_texts_is_finite(shelf, architecture, task):
    model = shelf.model(architecture, task)
    probabilities = model.predict(inputs_for(model, ["", "", " "]))
    assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert_allclose(probabilities, probabilities[[0, 0, 0]], atol=1e-6)


@every_architecture
@pytest.mark.parametrize("text", ["", "zzqx vvkj qqwp", "!!!", "zzqxv.", "qwfp zxcv?!"])
def test_empty_text_and_gibberish_are_not_confident(shelf, architecture, text):
    assert shelf.model(architecture).predict([text]).max() < 0.7


@every_architecture
def test_nothing_past_max_bytes_is_read(shelf, architecture):
    model = shelf.model(architecture)
    full = "goal".ljust(model.info.max_bytes)
    short, long = model.predict(["goal", full + "pizza soup " * 50])
    assert_allclose(long, short, atol=1e-5)


@every_architecture
def test_stock_compile_and_fit_lower_the_loss(shelf, architecture):
    model = keras.models.load_model(shelf.keras_file(architecture))
    for weight in (model.calibration.scale, model.calibration.familiar_share):
        weight.assign(0.1)  # Soft scores, so that the loss is not clipped.
    texts, labels = samples.topics(48)
    # The labels are shifted, so there is something new to learn.
    targets = [(LABELS.index(label) + 1) % 3 for label in labels]
    texts[:8] = [""] * 8
    texts[8:11] = ["!!!", "zzqx vvkj", "ban goal"]
    model.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy")
    history = model.fit(texts, targets, 8, epochs=4, shuffle=False, verbose=0).history
    assert np.isfinite(history["loss"]).all()
    assert history["loss"][-1] < history["loss"][0]


def test_stock_fit_takes_validation_data_as_lists():
    texts, labels = samples.topics(30)
    targets = [LABELS.index(label) for label in labels]
    model = zoo.build_fasttext(zoo.make_vectorizer(texts), LABELS, buckets=101)
    model.compile("adam", "sparse_categorical_crossentropy")
    fitted = model.fit(texts, targets, validation_data=(texts, targets), verbose=0)
    loss = model.evaluate(texts, targets, verbose=0)
    assert fitted.history["val_loss"] == pytest.approx([loss])


@every_architecture
def test_multi_label_gives_none_one_or_two_labels(shelf, architecture):
    model = shelf.model(architecture, "tags")
    texts, rows = samples.tags(90, seed=5)
    given = model.predict(texts) >= model.info.thresholds
    truth = [[label in row for label in LABELS] for row in rows]
    assert np.mean((given == truth).all(axis=1)) > 0.85
    assert model.info.thresholds != [0.5] * len(LABELS)
    assert not (model.predict([""]) >= model.info.thresholds).any()


@pytest.mark.parametrize("architecture", PAIR_ARCHITECTURES)
def test_pairs_are_taken_by_name(shelf, architecture):
    model = shelf.model(architecture, "questions")
    x = {"text_pair": ["pizza ban", "goal ber"], "text": ["tower ban", "soup bet"]}
    expected = model.predict(x)
    assert expected.argmax(axis=1).tolist() == [0, 1]
    for form in (pd.DataFrame(x), tf.data.Dataset.from_tensor_slices(x).batch(2)):
        assert_allclose(model.predict(form), expected, atol=1e-5)
    with pytest.raises(zoo.UserError, match="text_pair"):
        model.predict(x["text"])
    with pytest.raises(zoo.UserError, match="same number"):
        model.predict(x | {"text": ["soup"]})


@pytest.mark.parametrize(
    "architecture", [name for name in ARCHITECTURES if name not in PAIR_ARCHITECTURES]
)
def test_pairs_are_refused_by_a_model_of_one_text(architecture):
    data = samples.questions(30)
    with pytest.raises(zoo.UserError, match="pairs"):
        zoo.train(pd.DataFrame(data), architecture, **{name: name for name in data})
