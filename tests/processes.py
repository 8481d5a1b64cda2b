"""Running Python in a new process, for what an import or a locale can change."""

import json
import os
import subprocess
import sys

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def run_python(*arguments, stdin="", environment=None):
    """The finished process, which must have succeeded."""
    process = subprocess.run(
        [sys.executable, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=os.environ | (environment or {}),
    )
    assert process.returncode == 0, process.stderr[-4000:]
    return process


def run_script(script, job, blocked=(), environment=None):
    """The `result` that `script` makes of `job`, unable to import `blocked`."""
    lines = [
        "import json, sys",
        f"sys.modules.update(dict.fromkeys({list(blocked)}))",
        "job = json.load(sys.stdin)",
        script,
        "print(json.dumps(result, default=lambda array: array.tolist()))",
    ]
    process = run_python(
        "-c", "\n".join(lines), stdin=json.dumps(job), environment=environment
    )
    return json.loads(process.stdout.splitlines()[-1])
