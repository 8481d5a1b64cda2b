"""Package attributes that import TensorFlow only when they are first used."""

import importlib
from collections.abc import Callable, Mapping
from typing import Any

from zoo.quiet import native_stderr_silenced


def lazy_attributes(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A module `__getattr__` that finds each name in the module that `homes` gives."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        with native_stderr_silenced():
            return getattr(importlib.import_module(homes[name]), name)

    return find
