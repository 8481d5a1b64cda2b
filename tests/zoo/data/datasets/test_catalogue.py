import hashlib

import pytest
import tensorflow_datasets as tfds
from tensorflow_datasets.text import glue

from zoo.data.datasets import load_dataset
from zoo.data.examples import Examples
from zoo.errors import UserError


@pytest.fixture
def catalogue_set(monkeypatch):
    """Makes the catalogue answer every name with a set of the given rows."""

    def add(features, rows):
        class Toy(tfds.core.GeneratorBasedBuilder, skip_registration=True):
            VERSION = tfds.core.Version("1.0.0")
            url_infos = None

            def _info(self):
                return tfds.core.DatasetInfo(
                    builder=self,
                    features=tfds.features.FeaturesDict(features),
                    disable_shuffling=True,
                )

            def _split_generators(self, dl_manager):
                return {"train": self._generate_examples()}

            def _generate_examples(self):
                for key, row in enumerate(rows):
                    yield key, dict(zip(features, row, strict=True))

        monkeypatch.setattr(tfds, "builder", lambda name, **options: Toy(**options))

    return add


def yes_or_no():
    return tfds.features.ClassLabel(names=["no", "yes"])


def test_pairs_load_without_ids_or_unlabelled_rows(catalogue_set, capfd):
    features = {key: tfds.features.Text() for key in ("hypothesis", "premise", "uid")}
    rows = [("H", "P", "1", "yes"), ("h", "p", "2", -1)]
    catalogue_set({**features, "label": yes_or_no()}, rows)
    for _ in range(2):
        assert load_dataset("toy") == Examples(["P"], [("yes",)], ["H"])
    output = capfd.readouterr()
    assert output.out == ""
    assert "left out 1 unlabelled" in output.err
    with pytest.raises(UserError, match="no split 'test'. It has train"):
        load_dataset("toy", "test")


def test_a_sequence_of_labels_is_multi_label(catalogue_set):
    tags = tfds.features.Sequence(yes_or_no())
    catalogue_set(
        {"text": tfds.features.Text(), "tags": tags}, [("a", [1, 0]), ("b", [])]
    )
    assert load_dataset("toy") == Examples(
        ["a", "b"], [("yes", "no"), ()], multi_label=True
    )


def test_a_split_without_labels_is_refused(catalogue_set):
    catalogue_set({"text": tfds.features.Text(), "label": yes_or_no()}, [("a", -1)])
    with pytest.raises(UserError, match="has no labels"):
        load_dataset("toy")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("agnews", "Did you mean ag_news"),
        ("babi/qa21", "names no data set"),
        ("glue/nothing", "names no data set"),
        ("not a name", "names no data set"),
        ("mnist", "needs one or two text features"),
    ],
)
def test_unusable_names_are_refused_before_any_download(name, message):
    with pytest.raises(UserError, match=message):
        load_dataset(name)


def test_glue_downloads_through_its_own_builder(server, pack, monkeypatch):
    def table(rows):
        lines = [f"{n}\tP{n}\tH{n}\tentailment\n" for n in range(rows)]
        return ("index\tsentence1\tsentence2\tlabel\n" + "".join(lines)).encode()

    rows = {"train": 2, "dev": 277, "test": 1}
    archive = pack({f"RTE/{name}.tsv": table(n) for name, n in rows.items()}, "zip")
    url = f"{server.url}/RTE.zip"
    recorded = tfds.download.checksums.UrlInfo(
        len(archive), hashlib.sha256(archive).hexdigest(), "RTE.zip"
    )
    monkeypatch.setattr(glue.Glue.builder_configs["rte"], "data_url", url)
    monkeypatch.setattr(glue.Glue, "url_infos", {url: recorded})

    server.body = b"<html>Quota exceeded</html>"
    with pytest.raises(UserError, match=r"dev.tsv in \$ZOO_DATA/glue/RTE"):
        load_dataset("glue/rte", "validation")
    server.body = archive
    assert load_dataset("glue/rte", "validation") == Examples(
        [f"P{n}" for n in range(277)],
        [("entailment",)] * 277,
        [f"H{n}" for n in range(277)],
    )
    with pytest.raises(UserError, match="2 train rows, not 2,490"):
        load_dataset("glue/rte")
