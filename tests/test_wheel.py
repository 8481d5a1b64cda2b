"""What `pip install .` would leave out, which an editable install hides."""

import shutil
import zipfile
from pathlib import Path

from tests.processes import run_python

ROOT = Path(__file__).parent.parent


def test_the_wheel_has_every_module_template_and_sample(tmp_path):
    source = tmp_path / "source"
    left_out = shutil.ignore_patterns("__pycache__", "examples", "results")
    for package in ("zoo", "export", "recipes"):
        shutil.copytree(ROOT / package, source / package, ignore=left_out)
    needed = {
        p.relative_to(source).as_posix() for p in source.rglob("*") if p.is_file()
    }
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)

    run_python("-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert needed - set(wheel.namelist()) == set()
