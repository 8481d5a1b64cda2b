import dataclasses
import hashlib

import pytest

from zoo.data.datasets import DATASETS, is_partial, load_dataset
from zoo.data.datasets.download import Download
from zoo.errors import UserError

QUESTIONS = b"HUM:ind Who ?\n" * 500
PAGE = b"\n<!DOCTYPE html><html>Quota exceeded</html>"


@pytest.fixture
def serve_trec(server, monkeypatch):
    def serve(name="TREC_10.label", sha256=None):
        downloads = (Download(f"{server.url}/{name}", name, sha256),)
        dataset = dataclasses.replace(DATASETS["trec"], downloads=downloads)
        monkeypatch.setitem(DATASETS, "trec", dataset)

    return serve


def assert_refused(cache, problem):
    with pytest.raises(UserError, match=problem) as error:
        load_dataset("trec", "test")
    assert "in $ZOO_DATA/trec" in str(error.value)
    assert [path for path in cache.rglob("*") if path.is_file()] == []


def test_a_download_shows_progress_and_is_kept(server, serve_trec, capfd):
    serve_trec(sha256=hashlib.sha256(QUESTIONS).hexdigest())
    server.body = QUESTIONS
    assert not is_partial("trec")
    assert server.requests == 0
    for _ in range(2):
        assert load_dataset("trec", "test").texts == ["Who ?"] * 500
    assert server.requests == 1
    output = capfd.readouterr()
    assert output.out == ""
    assert "Downloading TREC_10.label" in output.err


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ({"body": PAGE}, "is a web page"),
        ({"body": b"", "status": 403}, "403"),
        ({"body": b""}, "no rows"),
        ({"body": QUESTIONS[:140], "promised_bytes": 7_000}, "stopped half-way"),
        ({"body": QUESTIONS[:140]}, "10 test rows, not 500"),
    ],
)
def test_a_bad_reply_is_never_kept(server, serve_trec, cache, reply, problem):
    serve_trec()
    vars(server).update(reply)
    assert_refused(cache, problem)
    vars(server).update(body=QUESTIONS, status=200, promised_bytes=None)
    assert len(load_dataset("trec", "test")) == 500


def test_a_wrong_checksum_is_refused(server, serve_trec, cache):
    serve_trec(sha256=hashlib.sha256(QUESTIONS).hexdigest())
    server.body = QUESTIONS.replace(b"Who", b"Why")
    assert_refused(cache, "wrong checksum")


@pytest.mark.parametrize(("name", "kind"), [("a.tar.gz", "tar"), ("a.zip", "zip")])
def test_an_archive_cut_after_its_rows_is_refused(
    server, serve_trec, cache, pack, name, kind
):
    serve_trec(name)
    archive = pack({"qc/TREC_10.label": QUESTIONS}, kind)
    server.body = archive[:-4]
    assert_refused(cache, "damaged")
    server.body = archive
    assert len(load_dataset("trec", "test")) == 500


def test_zoo_data_without_the_set_downloads_it(server, serve_trec, local_copy):
    serve_trec()
    server.body = QUESTIONS
    local_copy({"mr/rt-polarity.pos": b"good\n"})
    assert len(load_dataset("trec", "test")) == 500
