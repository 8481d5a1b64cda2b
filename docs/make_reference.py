"""`python docs/make_reference.py` writes reference.md from the code itself."""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import docstring_parser
import typer

import export
import zoo
from zoo.cli.main import app
from zoo.models.classifier import TextClassifier
from zoo.training.settings import TrainingSettings

PAGE = Path(__file__).with_name("reference.md")
_INTRODUCTION = """\
# Reference

`python docs/make_reference.py` writes this page from the code.

[Commands](#commands), [Python](#python), [Training settings](#training-settings)
"""
_COMMANDS = """\
## Commands

Results go to standard output, and messages to standard error. A mistake exits with
status 2. A [recipe](recipes.md) is `python recipes/NAME.py` in a clone, and
`python -m recipes.NAME` wherever the package is installed.
"""
_READING = "Reading data"
_PYTHON = """\
## Python

A builder's keywords are also settings of `zoo.train` and `--set`; `zoo list MODEL`
explains them. TensorFlow writes its own log to standard error, which the commands hide;
in Python, `TF_CPP_MIN_LOG_LEVEL=3` hides all but a few lines at its import.
"""
_SETTINGS = """\
## Training settings

Keywords of `zoo.train`, or `--set KEY=VALUE`. Each architecture replaces some of these
defaults to suit the data; `metrics.json` records what a run used.
"""


def _table(titles: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        escaped = (" ".join(cell.split()).replace("|", r"\|") for cell in cells)
        return f"| {' | '.join(escaped)} |\n"

    head, body = list(titles), "".join(map(line, rows))
    return line(head) + "|-" * len(head) + "|\n" + body if body else ""


def _choices(annotation: Any) -> list[str]:
    parts = get_args(annotation)
    if get_origin(annotation) is Literal:
        return list(parts)
    return [choice for part in parts for choice in _choices(part)]


def _spelling(command: Any, parameter: Any) -> str:
    """A command's argument or option, as it is typed."""
    if parameter.param_type_name == "argument":
        return parameter.name.upper() + "..." * (parameter.nargs != 1)
    if parameter.is_flag:
        return parameter.opts[0]
    declared = inspect.signature(command.callback).parameters[parameter.name]
    value = parameter.metavar or "|".join(_choices(declared.annotation))
    return f"{parameter.opts[0]} {value or parameter.name.upper()}"


def _command_parts() -> Iterator[str]:
    group: Any = typer.main.get_command(app)
    titles, reading = ("option", "default", "meaning"), {}
    for name, command in group.commands.items():
        usage, rows, shared = ["zoo", name], [], []
        for p in sorted(command.params, key=lambda p: p.param_type_name):
            spelling = _spelling(command, p)
            row = f"`{spelling}`", f"`{p.default}`" if p.default else "", p.help or ""
            if p.rich_help_panel == _READING:
                reading[p.name] = row
                shared.append(f"`{p.opts[0]}`")
                continue
            rows.append(row)
            if p.required or p.param_type_name == "argument":
                usage.append(spelling if p.required else f"[{spelling}]")
        yield f"### zoo {name}\n\n`{' '.join(usage)}`: {command.help}\n"
        yield _table(titles, rows)
        if shared:
            yield f"For [reading data](#reading-data): {', '.join(shared)}.\n"
    yield f"### {_READING}\n"
    yield _table(titles, reading.values())


def _default(parameter: inspect.Parameter) -> str:
    default = parameter.default
    if default is parameter.empty:
        return ""
    return f"`{default.__name__ if inspect.isfunction(default) else repr(default)}`"


def _docstring(subject: Any) -> docstring_parser.Docstring:
    return docstring_parser.parse(subject.__doc__ or "", docstring_parser.Style.GOOGLE)


def _argument_table(subject: Any) -> str:
    parameters = inspect.signature(subject).parameters
    rows = (
        (f"`{x.arg_name}`", _default(parameters[name]), x.description or "")
        for x in _docstring(subject).params
        if (name := x.arg_name.lstrip("*")) in parameters
    )
    return _table(("argument", "default", "meaning"), rows)


def _described(title: str, subject: Any) -> Iterator[str]:
    """A function or a class: its call, its docstring, and a row for each argument."""
    prose = " ".join((_docstring(subject).description or "").split())
    yield f"### {title}\n"
    if not (inspect.isfunction(subject) or hasattr(subject, "__dataclass_fields__")):
        yield f"{prose}\n"
        return
    table = "" if title.startswith("zoo.build_") else _argument_table(subject)
    parameters = [
        p.replace(annotation=p.empty)
        for p in inspect.signature(subject).parameters.values()
        if p.name != "self"
    ]
    call = str(inspect.Signature(parameters))
    if table:
        needed = (p for p in parameters if p.default is p.empty)
        names = [p.name for p in needed if p.kind is not p.VAR_KEYWORD]
        call = f"({', '.join([*names, '...'])})"
    yield f"`{title}{call}`: {prose}\n"
    yield table


def _python_parts() -> Iterator[str]:
    for package in (zoo, export):
        for name in sorted(package.__all__, key=str.lower):
            yield from _described(f"{package.__name__}.{name}", getattr(package, name))
    for name in ("predict", "labels", "save"):
        yield from _described(f"model.{name}", getattr(TextClassifier, name))


def render_page() -> str:
    """The whole page."""
    parts = [_INTRODUCTION, _COMMANDS, *_command_parts(), _PYTHON, *_python_parts()]
    parts += [_SETTINGS, _argument_table(TrainingSettings)]
    return "\n".join(filter(None, parts))


if __name__ == "__main__":
    PAGE.write_text(render_page(), "utf-8")
