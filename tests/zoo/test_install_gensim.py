import pytest

from tests.processes import run_script
from zoo import install_gensim

WITHOUT_GENSIM = """
import zoo
import recipes.harness.trial
from zoo.text.word_vectors import WordVectors

result = []
for use in (lambda: zoo.embed, lambda: zoo.neighbours, lambda: WordVectors.load("x")):
    try:
        use()
    except zoo.UserError as error:
        result.append(str(error))
"""


def test_without_gensim_recipes_load_and_word_vectors_name_the_cure():
    messages = run_script(WITHOUT_GENSIM, None, blocked=["gensim"])
    assert len(messages) == 3
    assert all("python -m zoo.install_gensim" in message for message in messages)


def test_an_installed_gensim_is_left_alone(monkeypatch):
    calls = []
    monkeypatch.setattr("subprocess.run", calls.append)
    install_gensim.main()
    assert calls == []


def test_a_failed_pip_ends_with_what_a_build_needs(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda _: None)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(SystemExit, match="C\\+\\+ compiler"):
        install_gensim.main()
