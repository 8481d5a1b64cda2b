"""Pre-training: its examples, its losses beside `transformers`, and its result."""

import json
import random

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

import zoo
from tests.tiny_bert import VOCABULARY, write_tiny_preset
from zoo.cli.pretrain import pretrain
from zoo.data.datasets import load_dataset
from zoo.errors import UserError
from zoo.models.bert import open_checkpoint
from zoo.text.token_ids import TokenIds
from zoo.text.wordpiece import MARKERS, WordPieceVectorizer, bert_rules
from zoo.training.pretraining.fitting import HeldOutScores, PretrainingModel
from zoo.training.pretraining.settings import Task
from zoo.training.pretraining.spans import Spans
from zoo.training.pretraining.start import Start

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TOPICS = [["rain", "cloud", "wind"], ["bread", "soup", "rice"], ["bus", "tram", "road"]]


def documents(count):
    """Each keeps to one topic, which tells both its words and its next sentence."""
    draw = random.Random(0)
    return [
        " ".join(" ".join(draw.choices(words, k=5)) + "." for _ in range(2))
        for words in draw.choices(TOPICS, k=count)
    ]


@pytest.fixture(scope="module")
def preset(tmp_path_factory):
    return write_tiny_preset(tmp_path_factory.mktemp("bert"))


def joined(examples, start, separator):
    """Each example's two segments, with their markers."""
    firsts, seconds = (np.split(ids.values, ids.bounds[1:-1]) for ids in examples.ids)
    return [
        (np.r_[start, first, separator], np.r_[second, separator])
        for first, second in zip(firsts, seconds, strict=True)
    ]


def test_examples_follow_the_paper():
    # Every word occurs once, so it tells where it came from; id 5 is the full stop.
    lengths = np.random.default_rng(0).integers(2, 12, 1500) * 8
    ids = np.arange(lengths.sum(), dtype="int32") + 6
    owner = np.r_[[-1] * 6, np.repeat(np.arange(len(lengths)), lengths)]
    pieces = [*MARKERS, ".", *(f"w{i}" for i in ids)]
    ids[7::8] = 5
    vectorizer = WordPieceVectorizer(pieces, bert_rules(True, True))
    spans = Spans(TokenIds.from_lengths(ids, lengths), vectorizer, Task(43))
    examples = spans.draw(np.random.default_rng(0))
    targets = examples.targets

    seen, true, sizes = [], [], []
    for row, (first, second) in enumerate(joined(examples, 2, 3)):
        tokens, used = np.r_[first, second], targets["originals"][row] > 0
        places, originals = (
            targets["places"][row, used],
            targets["originals"][row, used],
        )
        assert len(tokens) <= 43
        assert len(set(places)) == max(round(0.15 * (len(tokens) - 3)), 1)
        assert not {0, len(first) - 1, len(tokens) - 1} & set(places)
        seen += tokens[places].tolist()
        true += originals.tolist()
        sizes.append(len(tokens))

        tokens[places] = originals
        head, tail = tokens[1], tokens[len(first)]
        assert (head - 6) % 8 == 0
        if targets["is_random"][row]:
            assert owner[head] != owner[tail]
        else:
            assert tail == ids[head - 6 + len(first) - 2]
            assert tokens[len(first) - 2] == 5 or len(tokens) == 8 + 3

    seen, is_random = np.array(seen), targets["is_random"] == 1
    assert np.mean(seen == 4) == pytest.approx(0.8, abs=0.015)
    assert np.mean(seen == true) == pytest.approx(0.1, abs=0.015)
    assert seen.min() >= 4
    assert is_random.mean() == pytest.approx(0.5, abs=0.04)
    is_full = np.array(sizes) == 43
    assert is_full[is_random].mean() == pytest.approx(is_full.mean(), abs=0.03)
    again = spans.draw(np.random.default_rng(1)).targets["places"]
    assert np.mean(again == targets["places"]) < 0.5


def scores_of_both(preset, texts, length):
    """Our scores and those of `transformers`, on the same examples."""
    start = Start.from_checkpoint(open_checkpoint(preset), 4096)
    vectorizer = start.vectorizer
    transformer = start.conventions.encoder(
        start.backbone, vectorizer, sequence_length=length
    )
    model = PretrainingModel(transformer, transformer.has_pooler)
    assert model.output_layer.start_from(start.heads)
    spans = Spans(vectorizer.encode(texts), vectorizer, Task(length))
    examples = spans.draw(np.random.default_rng(0))
    targets = examples.targets

    reference = transformers.AutoModelForPreTraining.from_pretrained(preset).eval()
    losses, guesses = [], []
    markers = transformer.start_id, transformer.separator_id
    for row, (first, second) in enumerate(joined(examples, *markers)):
        inputs = {"input_ids": np.r_[first, second]}
        if transformer.has_pooler:
            inputs["token_type_ids"] = np.r_[0 * first, 0 * second + 1]
        with torch.inference_mode():
            outputs = reference(**{k: torch.tensor(v[None]) for k, v in inputs.items()})
        logs = outputs[0][0].log_softmax(1).numpy()
        places, originals = targets["places"][row], targets["originals"][row]
        losses += list(-logs[places, originals][originals > 0])
        guesses += [int(outputs[1].argmax())] if transformer.has_pooler else []
    theirs = {"mlm_loss": np.mean(losses)}
    if guesses:
        theirs["nsp_accuracy"] = np.mean(guesses == targets["is_random"])
    ours = HeldOutScores(model, examples).measure()
    return {name: ours[name] for name in theirs}, theirs


def test_a_checkpoint_starts_at_its_own_loss(preset):
    ours, theirs = scores_of_both(preset, documents(25), 32)
    assert ours == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize(
    "name", ["google/bert_uncased_L-2_H-128_A-2", "distilbert/distilbert-base-uncased"]
)
def test_a_real_checkpoint_starts_at_its_own_loss(real_data, name):
    ours, theirs = scores_of_both(name, load_dataset("imdb").texts[:6], 64)
    assert ours == pytest.approx(theirs, abs=1e-3)
    assert ours["mlm_loss"] < 5


def test_a_new_model_learns_and_is_a_preset(tmp_path):
    out, texts = tmp_path / "new", documents(1200)
    task = {"sequence_length": 16, "validation_split": 0.2, "verbose": False}
    metrics = zoo.pretrain(
        texts, out, hidden_dim=32, num_layers=1, epochs=20, learning_rate=5e-3, **task
    )
    assert metrics["validation"]["mask_loss"] < metrics["unigram_loss"] - 0.5
    # A third of the random segments are on the same topic.
    assert metrics["validation"]["nsp_accuracy"] > 0.7
    assert {w for words in TOPICS for w in words} <= {*open_checkpoint(out).vocabulary}

    resumed = zoo.pretrain(texts, tmp_path / "more", preset=out, epochs=1, **task)
    assert resumed["start"] == pytest.approx(metrics["validation"], abs=1e-5)
    model = zoo.build_bert(out, ["a", "b"])
    assert model.encoder.get_layer("transformer").approximate_gelu is False
    assert model.predict(["rain " * 40]).shape == (1, 2)


def test_the_command_continues_a_checkpoint_with_no_heads(preset, tmp_path):
    config = transformers.DistilBertConfig(
        vocab_size=len(VOCABULARY), dim=16, hidden_dim=32, n_layers=1, n_heads=2
    )
    bare, corpus, out = (tmp_path / name for name in ("bare", "corpus.txt", "out"))
    transformers.DistilBertModel(config).save_pretrained(bare)
    transformers.AutoTokenizer.from_pretrained(preset).save_pretrained(bare)
    corpus.write_text("\n\n".join(documents(40)))
    app = typer.Typer()
    app.command()(pretrain)
    arguments = [*map(str, [corpus, "--preset", bare, "--out", out, "--epochs", 1])]

    run = CliRunner().invoke(app, [*arguments, "--set", "next_sentence=false"])
    assert run.exit_code == 0 and "validation: mlm_loss" in run.stdout
    assert "has no head" in run.stderr
    metrics = json.loads((out / "metrics.json").read_text())
    assert "nsp_accuracy" not in metrics["validation"]
    assert open_checkpoint(out).vocabulary == VOCABULARY
    with pytest.raises(UserError, match="--overwrite"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.mark.parametrize("name", ["out", "callbacks", "overwrite"])
def test_an_argument_is_not_taken_for_a_setting(command, tmp_path, name):
    run = command("pretrain", "absent.txt", "--out", tmp_path, "--set", f"{name}=1")
    assert run.status == 2 and f"no setting '{name}'" in run.err


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        (["one book"], {}, "Too few documents"),
        (list("abcdef"), {}, "two tokens"),
        (documents(9), {"layers": 3}, "no setting 'layers'"),
        (documents(9), {"mask_rate": 1.5}, "mask_rate cannot be"),
        (documents(9), {"num_heads": 5}, "divides 128"),
        (documents(9), {"preset": "any", "hidden_dim": 8}, "decides hidden_dim"),
    ],
)
def test_mistakes_are_explained(tmp_path, texts, settings, message):
    with pytest.raises(UserError, match=message):
        zoo.pretrain(texts, tmp_path / "out", **settings)
    assert not (tmp_path / "out").exists()


def test_a_folder_of_other_files_is_never_replaced(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(UserError, match="not a checkpoint"):
        zoo.pretrain(documents(9), tmp_path, overwrite=True)
