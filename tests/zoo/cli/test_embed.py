"""What `zoo embed`, `neighbours` and `analogy` print and write."""

import pytest

from tests import samples
from zoo.text.word_vectors import WordVectors


def test_embed_then_look_into_the_file(command, tmp_path):
    corpus, out, questions = (tmp_path / x for x in ("corpus.txt", "v.bin", "q.txt"))
    corpus.write_text("\n".join(samples.topics(300)[0]), "utf-8")
    assert (
        command("embed", corpus, "--out", out, "--set", "embedding_dim=6").status == 0
    )
    assert WordVectors.load(out).vectors.shape[1] == 6
    assert len(command("neighbours", out, "soup", "--top", 3).out.splitlines()) == 3
    answer = command("analogy", out, "soup", "pizza", "goal").out.split()[0]
    questions.write_text(f": mine\nsoup pizza goal {answer}\n", "utf-8")
    assert (
        "total\t100.0%\t1 of 1" in command("analogy", out, "--questions", questions).out
    )


def test_neighbours_in_a_trained_model(command, shelf):
    run = command("neighbours", shelf.keras_file("fasttext"), "soup", "--top", 2)
    assert set(run.out.split()[::2]) == {"pizza", "école"}


@pytest.mark.parametrize(
    ("line", "mention"),
    [
        ("embed corpus.txt --set dim=3", "embedding_dim"),
        ("analogy v.bin man king", "three words"),
        ("neighbours absent.bin good", "absent.bin"),
    ],
)
def test_a_mistake_exits_2(command, line, mention):
    run = command(*line.split())
    assert run.status == 2 and mention in run.err
