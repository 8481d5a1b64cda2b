import io
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets; tests that ask for it are skipped without one."""
    if not os.environ.get("ZOO_DATA"):
        pytest.skip("ZOO_DATA is not set")
    return Path(os.environ["ZOO_DATA"]).resolve()


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    """Tiny trained models and their artifacts, shared by all tests."""
    from tests.shelf import Shelf  # Here, since not every test needs TensorFlow.

    return Shelf(tmp_path_factory.mktemp("shelf"))


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `zoo ARGUMENTS` in this process; gives its `status`, `out` and `err`."""
    from zoo.cli.main import main

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["zoo", *map(str, arguments)])
        stream = io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8")
        monkeypatch.setattr(sys, "stdin", stream)
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run
