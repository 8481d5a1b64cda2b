"""docs/results.md, from the recipes and their result files."""

import importlib
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from recipes.harness.recipe import Recipe
from recipes.harness.records import RESULT, Record, read_record, write_record
from zoo.cli.listing import recipe_scripts
from zoo.console import notify
from zoo.errors import UserError

_INTRODUCTION = """\
# Results

`python -m recipes` writes this page from the files in `recipes/results/`; see
[recipes.md](recipes.md). Scores are in %. Ours is the mean over seeds, ± their standard
deviation. **{run} of {cells} cells have been run**; a recipe that has not is untested
against its paper's score. A setting beside a score replaced the recipe's own, to save
time. Times are CPU seconds from examples to trained model, over all folds. They
come from several machines whose processors share a name, so they compare only roughly.

In every recipe the tokeniser works by character, optimisers leave alone the embedding
rows that a batch does not use, and a text is cut at about twice the length that 99.9%
of the training texts are within.
"""


def load_recipes() -> dict[str, Recipe]:
    """Every script's recipe, by name."""
    names = (script.stem for script in recipe_scripts())
    return {name: importlib.import_module(f"recipes.{name}").RECIPE for name in names}


def record_runs(runs: Sequence[Path], results: Path) -> None:
    """Copy the result files under `runs` into `results`, all or none."""
    found = []
    for run in runs:
        if not (paths := sorted(run.rglob(RESULT))):
            raise UserError(
                f"{run} has no {RESULT}. Name the folder of a finished run."
            )
        found += [(path, read_record(path)) for path in paths]
    for path, result in found:
        if result["quick"]:
            raise UserError(
                f"{path} is of a quick run, so it is not the recipe's result. Name "
                "only the other runs' folders."
            )
    for path, result in found:
        name = f"{result['variant']}-seed{result['seed']}.json"
        earlier = read_record(target := results / result["recipe"] / name)
        if result["changes"] and earlier and not earlier["changes"]:
            notify(f"Keeping {target}: unlike {path}, it has the recipe's settings.")
        else:
            write_record(target, result)


def _mean(runs: Sequence[Record], metric: str) -> float:
    return statistics.fmean(100 * run["scores"][metric] for run in runs)


def _ours(runs: Sequence[Record], metric: str) -> str:
    scores = [100 * run["scores"][metric] for run in runs]
    spread = f" ± {statistics.stdev(scores):.1f}" if scores[1:] else ""
    return f"{_mean(runs, metric):.1f}{spread}"


def _conditions(run: Record) -> str:
    machine = run["environment"]
    hardware = ", ".join([machine["processor"], *machine["gpus"]])
    vectors = "".join(f" Vectors: {each}." for each in run["vectors"])
    return (
        f"{hardware}, {machine['cores']} cores; TensorFlow {machine['tensorflow']}, "
        f"Keras {machine['keras']}.{vectors}"
    )


def _details(recipe: Recipe, run: Record) -> Iterator[str]:
    """How a run came about."""
    scores = (f"{name} {100 * run['scores'][name]:.1f}" for name in recipe.metrics)
    yield (
        f"- `{run['command']}`: {', '.join(scores)}"
        f"{' on partial data' * run['partial']}, {run['cpu_seconds']:,.0f} s"
    )
    for label, point in run.get("points", {}).items():
        yield f"  - {label}: {100 * point['scores'][recipe.metrics[0]]:.2f}"


def _cells(recipe: Recipe, published: float | None, runs: list[Record]) -> list[str]:
    """The published score, ours, and the difference."""
    metric, whole = recipe.metrics[0], [run for run in runs if not run["partial"]]
    if runs and not whole:
        return ["not comparable", f"{_ours(runs, metric)} on partial data", ""]
    paper = "none" if published is None else str(published)
    if not whole:
        return [paper, "not run", ""]
    ours = _ours(whole, metric)
    if len(whole) < len(recipe.seeds):
        ours += f" ({len(whole)} of {len(recipe.seeds)} seeds)"
    changes = {f"`{k}={v}`" for run in whole for k, v in run.get("changes", {}).items()}
    if changes:
        ours += f" with {', '.join(sorted(changes))}"
    gap = "" if published is None else f"{_mean(whole, metric) - published:+.1f}"
    return [paper, ours, gap]


def _mean_cells(recipe: Recipe, runs: dict[str, list[Record]]) -> list[str]:
    """The same for the mean of the variants. It compares only if it is of them all."""
    metric = recipe.metrics[0]
    figures = [v.published for v in recipe.variants.values() if v.published is not None]
    published = round(statistics.fmean(figures), 1) if figures else None
    whole = [[run for run in each if not run["partial"]] for each in runs.values()]
    means = [_mean(each, metric) for each in whole if each]
    if len(means) < len(whole):
        paper, ours, gap = _cells(recipe, published, [])
        if len(means) > len(whole) / 2:
            ours = f"{statistics.fmean(means):.1f} on {len(means)} of {len(whole)}"
        return [paper, ours, gap]
    mean = statistics.fmean(means) / 100
    return _cells(recipe, published, [{"scores": {metric: mean}, "partial": False}])


def _section(
    recipes: dict[str, Recipe], results: dict[str, dict[str, list[Record]]]
) -> Iterator[str]:
    paper = next(iter(recipes.values())).paper
    yield from (f"## {paper.title}", "", paper.source, "")
    yield "| recipe | variant | metric | published | ours | difference |"
    yield "|-|-|-|-:|-:|-:|"
    details: dict[str, list[str]] = defaultdict(list)
    for name, recipe in recipes.items():
        rows = {}
        for variant, runs in results[name].items():
            rows[variant] = _cells(recipe, recipe.variants[variant].published, runs)
            for run in runs:
                details[_conditions(run)] += _details(recipe, run)
        if recipe.averaged:
            rows["mean"] = _mean_cells(recipe, results[name])
        for variant, cells in rows.items():
            yield f"| {' | '.join([f'`{name}`', variant, recipe.metrics[0], *cells])} |"
    for conditions, lines in details.items():
        yield from ("", f"Runs on {conditions}", "", *lines)
    yield from ("", "Departures from the paper:", "")
    yield from (*(f"- {departure}" for departure in paper.departures), "")


def render_page(folder: Path) -> str:
    """The page for the result files in `folder`."""
    recipes = load_recipes()
    results: dict[str, dict[str, list[Record]]] = {
        name: {variant: [] for variant in recipe.variants}
        for name, recipe in recipes.items()
    }
    for path in sorted(folder.rglob("*.json")):
        run = read_record(path)
        runs = results.get(run["recipe"], {}).get(run["variant"])
        if runs is None or run["quick"]:
            raise UserError(
                f"{path} is not the result of a recipe as it stands. Delete it."
            )
        runs.append(run)
    by_paper: dict[str, dict[str, Recipe]] = defaultdict(dict)
    for name, recipe in recipes.items():
        by_paper[recipe.paper.title][name] = recipe
    cells = [runs for variants in results.values() for runs in variants.values()]
    lines = [_INTRODUCTION.format(run=sum(map(bool, cells)), cells=len(cells))]
    for group in by_paper.values():
        lines += _section(group, results)
    return "\n".join(lines)
