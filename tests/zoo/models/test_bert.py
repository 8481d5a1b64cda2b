"""BERT against `transformers`, and its checkpoints in every form they come in."""

import json
import shutil
import subprocess
import sys

import keras
import numpy as np
import pytest
import safetensors.numpy

import export
import zoo
from tests.processes import run_script
from tests.tiny_bert import VOCABULARY, write_tiny_preset
from zoo.errors import UserError
from zoo.models.bert import open_checkpoint

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

LABELS = ["no", "yes"]
TEXTS = ["It is not good, and the École is bad.", "", "great", "unplayable 我爱你 " * 9]
PAIRS = ["good", "not bad " * 20, "", "is it playing the great play? " * 3]


@pytest.fixture(scope="module")
def preset(tmp_path_factory):
    return write_tiny_preset(tmp_path_factory.mktemp("bert"))


@pytest.fixture
def copy(preset, tmp_path):
    return shutil.copytree(preset, tmp_path / "copy")


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def their_outputs(preset, columns, length):
    tokenizer = transformers.AutoTokenizer.from_pretrained(preset)
    rows = [
        # Not the tokenizer's own pairing, which reads an empty second text as none.
        [tokenizer(text, add_special_tokens=False)["input_ids"] for text in row]
        for row in zip(*columns, strict=True)
    ]
    reference = transformers.AutoModel.from_pretrained(preset).eval()
    for row in rows:
        while sum(map(len, row)) > length - 1 - len(row):
            max(reversed(row), key=len).pop()  # As BERT's `_truncate_seq_pair`.
        parts = [[*ids, tokenizer.sep_token_id] for ids in row]
        parts[0].insert(0, tokenizer.cls_token_id)
        inputs = {"input_ids": [i for part in parts for i in part]}
        if reference.config.model_type == "bert":
            inputs["token_type_ids"] = [n for n, part in enumerate(parts) for _ in part]
        with torch.inference_mode():
            yield reference(**{k: torch.tensor([v]) for k, v in inputs.items()})


def hidden_state_gap(preset, columns, length=32):
    model = zoo.build_bert(
        preset, LABELS, pairs=len(columns) > 1, sequence_length=length
    )
    ids = [model.vectorizer(column) for column in columns]
    states, _ = model.encoder.get_layer("transformer").states(ids)
    theirs = [o.last_hidden_state[0] for o in their_outputs(preset, columns, length)]
    return np.abs(states - np.concatenate(theirs)).max()


@pytest.mark.parametrize("columns", [[TEXTS], [TEXTS, PAIRS], [TEXTS[3:], PAIRS[3:]]])
def test_hidden_states_are_those_of_transformers(preset, columns):
    assert hidden_state_gap(preset, columns) < 1e-5


def test_the_checkpoint_decides_activation_epsilon_and_case(copy):
    edit_json(copy / "config.json", hidden_act="gelu_new", layer_norm_eps=1e-3)
    edit_json(copy / "tokenizer_config.json", do_lower_case=False)
    assert hidden_state_gap(copy, [TEXTS]) < 1e-5


def test_distilbert_as_transformers_saves_it(preset, tmp_path):
    config = transformers.DistilBertConfig(
        vocab_size=len(VOCABULARY), dim=16, hidden_dim=32, n_layers=1, n_heads=2
    )
    transformers.DistilBertModel(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(preset).save_pretrained(tmp_path)
    (tmp_path / "vocab.txt").unlink(missing_ok=True)
    assert hidden_state_gap(tmp_path, [TEXTS, PAIRS]) < 1e-5


@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_pooling(preset, pooling):
    model = zoo.build_bert(preset, LABELS, pooling=pooling, head_speed=1)
    theirs = [
        o.pooler_output if pooling == "cls" else o.last_hidden_state.mean(1)
        for o in their_outputs(preset, [TEXTS], 128)
    ]
    ours = model.encoder([model.vectorizer(TEXTS)])
    np.testing.assert_allclose(ours, np.concatenate(theirs), atol=1e-5)


def test_a_keras_hub_preset_gives_what_keras_hub_does(preset, tmp_path):
    import keras_hub

    backbone = open_checkpoint(preset).backbone()
    backbone.save_to_preset(str(tmp_path))
    tokenizer = keras_hub.models.BertTokenizer(VOCABULARY, lowercase=True)
    tokenizer.save_to_preset(str(tmp_path))
    model = zoo.build_bert(tmp_path, LABELS, pooling="cls", head_speed=1)

    pieces = ["[CLS]", "ecole", "play", "##ing", "[SEP]"]
    ids = np.array([[VOCABULARY.index(piece) for piece in pieces]])
    theirs = backbone(
        {"token_ids": ids, "segment_ids": 0 * ids, "padding_mask": ids > 0}
    )
    ours = model.encoder([model.vectorizer(["École playing"])])
    np.testing.assert_allclose(ours, theirs["pooled_output"], atol=1e-5)


def test_a_checkpoint_with_no_pooler_or_tokenizer_settings(copy):
    path = copy / "model.safetensors"
    weights = safetensors.numpy.load_file(path)
    kept = {name: w for name, w in weights.items() if "pooler" not in name}
    safetensors.numpy.save_file(kept, path, {"format": "pt"})
    (copy / "tokenizer_config.json").unlink()
    assert hidden_state_gap(copy, [TEXTS]) < 1e-5


@pytest.mark.parametrize("freeze", [False, True])
def test_a_saved_model_outlives_its_preset(copy, tmp_path, freeze):
    data = (
        ["good play", "great", "bad play", "not good"] * 4,
        ["a", "a", "b", "b"] * 4,
    )
    before = open_checkpoint(copy).backbone().get_weights()
    model = zoo.train(
        data,
        "bert",
        preset=copy,
        freeze_encoder=freeze,
        pooling="cls",
        epochs=3,
        verbose=False,
    )
    model.save(tmp_path / "model.keras")
    shutil.rmtree(copy)
    loaded = keras.models.load_model(tmp_path / "model.keras")

    after = loaded.encoder.get_layer("transformer").backbone.get_weights()
    assert all(map(np.array_equal, before, after, strict=True)) == freeze
    assert len(loaded.trainable_weights) == len(model.trainable_weights)
    scores = model.predict(TEXTS)
    assert np.ptp(scores[:, 0]) > 0
    np.testing.assert_array_equal(loaded.predict(TEXTS), scores)
    if not freeze:  # The export checks itself, here with a last layer of [CLS] alone.
        export.to_tflite(loaded, tmp_path / "model.tflite")


def test_unknown_pieces_lower_the_score_wherever_their_id_is(copy):
    pieces = [*VOCABULARY[:1], *VOCABULARY[2:], "[UNK]"]
    (copy / "vocab.txt").write_text("\n".join(pieces), "utf-8")
    model = zoo.build_bert(copy, LABELS)
    model.output_layer.bias.assign([0.0, 5.0])
    model.calibration.familiar_share.assign(0.5)
    known, unknown = model.predict(["good play", "สวัสดี ครับ"])[:, 1]
    assert known > 0.99 and unknown < 0.52


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no preset or folder"),
        (lambda f: (f / "config.json").unlink(), "no config.json"),
        (lambda f: (f / "config.json").write_text("<html>"), "Mend its config.json"),
        (lambda f: edit_json(f / "config.json", model_type="roberta"), "roberta model"),
        (lambda f: edit_json(f / "config.json", hidden_act="relu"), "uses relu"),
        (lambda f: (f / "vocab.txt").unlink(), "no WordPiece vocabulary"),
        (lambda f: (f / "vocab.txt").write_text("[PAD]", "utf-16"), "as UTF-8"),
        (lambda f: (f / "model.safetensors").unlink(), "needs whole weights"),
        (lambda f: (f / "model.safetensors").write_text("cut"), "needs whole weights"),
        (
            lambda f: (f / "vocab.txt").write_bytes(
                "\n".join([*VOCABULARY, "more"]).encode()
            ),
            "its own vocabulary",
        ),
    ],
)
def test_a_bad_preset_is_explained(copy, damage, message):
    damage(copy)
    with pytest.raises(UserError, match=message):
        zoo.build_bert(copy, LABELS)


def test_only_bert_needs_keras_hub():
    script = (
        "import sys; sys.modules['keras_hub'] = sys.modules['tensorflow_text'] = None\n"
        "import zoo; zoo.train; zoo.build_bert('any', ['a', 'b'])"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "UserError: BERT needs keras-hub" in run.stderr


@pytest.mark.parametrize(
    "name",
    [
        "sentence-transformers/all-MiniLM-L6-v2",
        "distilbert/distilbert-base-uncased",
        "google-bert/bert-base-cased",
    ],
)
def test_hidden_states_of_real_checkpoints(real_data, name):
    assert hidden_state_gap(name, [TEXTS, PAIRS], 64) < 1e-4


def test_a_mirrors_endless_timeout_is_one_that_the_system_can_wait():
    script = """
import selectors, socket
import zoo.models.bert_checkpoint
from huggingface_hub import constants

with selectors.DefaultSelector() as selector:
    selector.register((pair := socket.socketpair())[0], selectors.EVENT_WRITE)
    result = len(selector.select(constants.HF_HUB_ETAG_TIMEOUT))
"""
    endless = {"HF_HUB_ETAG_TIMEOUT": "1500000000"}
    assert run_script(script, None, environment=endless) == 1
