"""The examples in README.md and docs/*.md work, and the reference is current.

Each page runs from top to bottom in a folder of small files:

- A `python` block is executed. It may take `zoo`, `export`, `keras`, `texts`,
  `label_ids` and a trained `model` for granted.
- In a shell block, `zoo` commands are run. A recipe's options are parsed. Any other
  program is never started, though a script or module of ours must exist.
- A block with the comment `# Not run by the tests: REASON` is only parsed.

Any `.csv` that a page names holds labelled texts, any `.txt` unlabelled ones, and
`runs/reviews` a finished run. Every preset is a tiny one, and nothing is downloaded.
"""

import dataclasses
import functools
import importlib.util
import re
import runpy
import shlex
import shutil
import socket
import sys
from pathlib import Path

import keras
import pandas as pd
import pytest
import typer
from markdown_it import MarkdownIt

import export
import zoo
from docs.make_reference import PAGE, render_page
from zoo.cli.main import app
from zoo.cli.options import parse_settings
from zoo.data.reading import SAMPLE_PATH
from zoo.models import bert_checkpoint
from zoo.models.registry import ARCHITECTURES
from zoo.training.pretraining.settings import split_settings
from zoo.training.settings import check_settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NOT_RUN = re.compile(r"# Not run by the tests: \S")
COMMANDS = typer.main.get_command(app).commands

MESSAGES = pd.read_csv(SAMPLE_PATH).groupby("label").head(10)
LINES = [*MESSAGES["text"], "a good man, a good woman, the king and the queen"] * 5
FILES = {
    "questions-words.txt": ": royal\nman king woman queen\n",
    "data/trec/TREC_10.label": "NUM:dist How far is it ?\n",
    "data/trec/train_5500.label": "HUM:ind Who is it ?\n",
}


def blocks_of(text):
    tokens = MarkdownIt().parse(text)
    return [token for token in tokens if token.type == "fence"]


def commands_of(block):
    """Each program that a block starts, as its words and its standard input."""
    lines = block.content.replace("\\\n", " ").splitlines()
    if block.info not in ("sh", "bash", "shell"):
        lines = [line[2:] for line in lines if line.startswith("$ ")]
    for line in lines:
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words, stdin = [], ""
        for word in [*lexer, ";"]:
            if word not in ("|", "&&", ";"):
                # Variables that are set before the program's name are passed over.
                words += [word] if words or "=" not in word else []
            elif words:
                if "<" in words:
                    stdin = "\n".join(LINES[:3])
                end = min(map(words.index, {"<", ">"} & {*words}), default=None)
                yield words[:end], stdin
                words, stdin = [], " ".join(words[1:]) if words[0] == "echo" else ""


def parse_zoo(name, *arguments):
    """The command's options, which like its settings must be real ones."""
    given = COMMANDS[name].make_context(name, list(arguments)).params
    settings = parse_settings(given.get("assignments"))
    if name == "train" and given["model"] != "auto":
        check_settings(ARCHITECTURES[given["model"]], settings)
    if name == "pretrain":
        split_settings(settings, from_scratch=not given["preset"])
    return given


def parse_python(target, *arguments):
    """A script or module must exist, and a recipe must take its options."""
    if target == "-m":
        script, arguments = importlib.util.find_spec(arguments[0]).origin, arguments[1:]
    else:
        script = ROOT / target
    assert target.startswith("-") or script.exists()
    if Path(script).parent == ROOT / "recipes" and Path(script).stem[0] != "_":
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stop:
            patch.setattr(sys, "argv", [str(script), *arguments])
            for method in ("run", "summary"):
                patch.setattr(f"recipes.harness.job.Job.{method}", lambda *_: "")
            runpy.run_path(str(script), run_name="__main__")
        assert stop.value.code == 0


def run_shell(block, command):
    for (program, *arguments), stdin in commands_of(block):
        if program == "python":
            parse_python(*arguments)
        elif program == "zoo" and "--help" not in arguments:
            given = parse_zoo(*arguments)
            if NOT_RUN.search(block.content):
                continue
            # Separate examples may write to the same name.
            if given.get("out") and not given.get("resume"):
                assert Path.cwd() in Path(given["out"]).resolve().parents
                shutil.rmtree(given["out"], ignore_errors=True)
            result = command(*arguments, stdin=stdin)
            assert result.status == 0, f"zoo {shlex.join(arguments)}\n{result.err}"


def run_python(block, page, namespace):
    # Blank lines give a traceback the page's own line numbers.
    code = compile("\n" * (block.map[0] + 1) + block.content, page, "exec")
    if not NOT_RUN.search(block.content):
        exec(code, namespace)


@pytest.fixture(scope="module")
def finished_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviews")
    settings = {"character_ngrams": None, "refit": False, "epochs": 3}
    return folder, zoo.train(MESSAGES, out=folder, verbose=False, **settings)


@pytest.fixture
def small_and_offline(shelf, monkeypatch):
    """One epoch of a tiny model, unless an example asks for more."""

    def small_defaults(usual, sizes, data, chosen):
        return usual(data, chosen) | sizes | {"epochs": 1, "refit": False}

    for name, architecture in ARCHITECTURES.items():
        sizes = shelf.builder_settings(name)
        defaults = functools.partial(small_defaults, architecture.defaults, sizes)
        small = dataclasses.replace(architecture, defaults=defaults)
        monkeypatch.setitem(ARCHITECTURES, name, small)

    def local(preset):
        tiny = shelf.builder_settings("bert")["preset"]
        return str(Path(preset).resolve()) if Path(preset).is_dir() else tiny

    def refuse(*_, **__):
        pytest.fail("This example needs `# Not run by the tests: it downloads.`")

    monkeypatch.setattr(bert_checkpoint, "_handle", local)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr("zoo.data.datasets.loading.load_from_catalogue", refuse)


@pytest.fixture
def run_page(small_and_offline, finished_run, command, tmp_path, monkeypatch):
    def run(text, name="page.md"):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("ZOO_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "cache"))
        contents = {"csv": MESSAGES.to_csv(index=False), "txt": "\n".join(LINES)}
        named = {x[0]: contents[x[1]] for x in re.finditer(r"[\w-]+\.(csv|txt)", text)}
        for file, content in (named | FILES).items():
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(content, "utf-8")
        folder, model = finished_run
        shutil.copytree(folder, "runs/reviews")
        namespace = {"zoo": zoo, "export": export, "keras": keras, "model": model}
        namespace |= {"texts": LINES, "label_ids": [len(x) % 2 for x in LINES]}
        for block in blocks_of(text):
            if block.info == "python":
                run_python(block, name, namespace)
            else:
                run_shell(block, command)

    return run


every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@every_page
def test_the_examples_work(run_page, page):
    run_page(page.read_text("utf-8"), str(page))


@pytest.mark.parametrize(
    ("block", "mention"),
    [
        ("python\nzoo.trian", "trian"),
        ("sh\necho hello | zoo predict absent.tflite", "absent.tflite"),
        ("console\n$ zoo list --all", "--all"),
        ("sh\n# Not run by the tests: slow.\nzoo train --out a --set epocs=1", "epocs"),
        ("sh\npython recipes/textcnn_mr.py --variant frozen", "2 == 0"),
    ],
)
def test_a_wrong_example_is_noticed(run_page, block, mention):
    with pytest.raises(Exception, match=mention):
        run_page(f"```{block}\n```")


@every_page
def test_prose_names_only_real_commands_options_and_files(page):
    inlines = (
        token.children or [] for token in MarkdownIt().parse(page.read_text("utf-8"))
    )
    for token in (token for inline in inlines for token in inline):
        if token.type == "code_inline" and re.match(r"zoo [a-z]", token.content):
            parameters = COMMANDS[token.content.split()[1]].params
            real = {"--help", *(name for p in parameters for name in p.opts)}
            assert set(re.findall(r"--[a-z-]+", token.content)) <= real
        target = token.attrs.get("href") or token.attrs.get("src") or ""
        if "://" not in target:
            assert (page.parent / target.partition("#")[0]).exists()


def test_the_reference_is_current():
    is_current = PAGE.read_text("utf-8") == render_page()
    assert is_current, "Run: python docs/make_reference.py"
