"""Self-contained HTML pages. Everything that a template is given is escaped."""

import os
from collections.abc import Sequence
from typing import Any

import jinja2

from zoo.atomic import atomic_path
from zoo.evaluation.explanation import Explanation
from zoo.evaluation.shading import shade_attention, shade_words

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("zoo.evaluation"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["as"] = format


def write_page(path: str | os.PathLike[str], template: str, **values: Any) -> None:
    """Fill in a file of `templates/`."""
    page = _TEMPLATES.get_template(template).render(values)
    with atomic_path(path) as draft:
        # A command's arguments can hold lone surrogates.
        draft.write_text(page, "utf-8", "replace")


def write_explanations(
    path: str | os.PathLike[str], explanations: Sequence[Explanation], top: int = 10
) -> None:
    """A page with each text shaded, its `top` words, and the model's attention."""
    write_page(
        path,
        "explanations.html",
        explanations=explanations,
        top=top,
        shade_words=shade_words,
        shade_attention=shade_attention,
    )
