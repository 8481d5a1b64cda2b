"""Set up a virtual environment in this clone if needed, then run something in it.

    python run.py demo [DATA] [train options]   train, export, classify with the .tflite
    python run.py test [pytest options]         run the tests; -n0 for one process
    python run.py COMMAND ...                   anything else, such as `zoo list`

Uses only the standard library.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = (ROOT / ".python-version").read_text().strip()
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
DEMO_TEXTS = (
    "I was charged twice for my subscription this month",
    "the app crashes whenever I open the settings page",
    "Where is my parcel? It should have arrived on Monday",
)
ONE_THREAD_EACH = (
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
)


def run(program: str, *arguments: object, stdin: str | None = None) -> None:
    """Run one of the environment's programs; its failure is ours."""
    command = [str(SCRIPTS / program), *map(str, arguments)]
    if status := subprocess.run(command, input=stdin, encoding="utf-8").returncode:
        sys.exit(status)


def make_environment() -> None:
    """Make `.venv` with the Python that TensorFlow needs, whichever one runs this."""
    if shutil.which("pip", path=SCRIPTS):
        if f"= {PYTHON}".encode() not in (ENVIRONMENT / "pyvenv.cfg").read_bytes():
            sys.exit(f"{ENVIRONMENT} does not have Python {PYTHON}. Delete it.")
        return
    is_ours = sys.version.startswith(f"{PYTHON}.")
    if not (python := sys.executable if is_ours else shutil.which(f"python{PYTHON}")):
        sys.exit(f"Run this with Python {PYTHON}, the latest that TensorFlow supports.")
    # In the clone, pyenv reads `.python-version`.
    subprocess.run([python, "-m", "venv", ENVIRONMENT], cwd=ROOT, check=True)


def set_up(extras: str) -> None:
    """Install the project, unless these dependencies are installed already."""
    digest = hashlib.sha256((ROOT / "setup.cfg").read_bytes()).hexdigest()[:16]
    stamp = ENVIRONMENT / f"installed-{digest}{extras}"
    if stamp.exists() or (ENVIRONMENT / f"installed-{digest}[test]").exists():
        return
    make_environment()
    sys.stderr.write(
        f"Installing into {ENVIRONMENT}; this takes a few minutes, once.\n"
    )
    run("python", "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}{extras}")
    if extras:
        # Without a compiler this fails and says so; the rest is still of use.
        subprocess.run([SCRIPTS / "python", "-m", "zoo.install_gensim"])
    stamp.touch()


def demo(arguments: list[str]) -> None:
    """From labelled text to answers from a `.tflite`."""
    out = Path("runs", time.strftime("demo-%Y%m%d-%H%M%S"))
    tflite = out / "model.tflite"
    run("zoo", "train", *arguments, "--out", out)
    run("zoo", "export", out / "model.keras", "--format", "tflite", "--out", tflite)
    sys.stderr.write("".join(f"> {text}\n" for text in DEMO_TEXTS))
    run("zoo", "predict", tflite, stdin="\n".join(DEMO_TEXTS))
    sys.stderr.write(f"Try your own: echo TEXT | {SCRIPTS / 'zoo'} predict {tflite}\n")


def test(arguments: list[str]) -> None:
    """Run pytest in two processes, which small models keep busier than threads."""
    for name in ONE_THREAD_EACH:
        os.environ.setdefault(name, "1")
    os.chdir(ROOT)
    # A file's tests stay together, since they share trained models.
    run("python", "-m", "pytest", "-n2", "--dist=loadfile", *arguments)


def main() -> None:
    """Run the command line."""
    command, *arguments = sys.argv[1:] or ["--help"]
    if command in ("-h", "--help"):
        sys.stdout.write(__doc__ or "")
    elif command == "demo":
        set_up("")
        demo(arguments)
    elif command == "test":
        set_up("[test]")
        test(arguments)
    else:
        set_up("[test]")
        run(command, *arguments)


if __name__ == "__main__":
    main()
