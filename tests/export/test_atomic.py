"""Whatever stops a writer, the earlier file or folder is still there."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

import zoo
from zoo import atomic
from zoo.atomic import atomic_path

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX files")

# Replaces a folder, and is killed just before its nth step on the file system.
KILLED_WRITER = """
import os, signal, sys
from zoo import atomic

path, steps, can_exchange = sys.argv[1], int(sys.argv[2]), sys.argv[3] == "True"
if not can_exchange:
    atomic._exchange = lambda *paths: False

def count(event, arguments):
    global steps
    if event in ("os.rename", "os.chmod", "os.remove", "ctypes.dlsym"):
        steps -= 1
        if steps == 0:
            os.kill(os.getpid(), signal.SIGKILL)

with atomic.atomic_path(path) as draft:
    draft.mkdir()
    (draft / "part").write_text("new")
    sys.addaudithook(count)
"""


def write_folder(path, text):
    with atomic_path(path) as draft:
        draft.mkdir()
        (draft / "part").write_text(text)


@pytest.mark.parametrize("can_exchange", [sys.platform == "linux", False])
def test_a_kill_at_any_step_loses_nothing(tmp_path, can_exchange):
    path = tmp_path / "out"
    for step in range(1, 10):
        write_folder(path, "old")
        arguments = map(str, (path, step, can_exchange))
        writer = subprocess.run([sys.executable, "-c", KILLED_WRITER, *arguments])
        assert path.exists() or not can_exchange
        # The next writer tidies up, even if it then fails.
        with pytest.raises(KeyboardInterrupt), atomic_path(path):
            raise KeyboardInterrupt
        assert (path / "part").read_text() in ("old", "new")
        assert list(tmp_path.iterdir()) == [path]
        if writer.returncode == 0:
            break
    assert step > 2 and (path / "part").read_text() == "new"


def test_an_interrupted_swap_is_undone(tmp_path, monkeypatch):
    def interrupt(*paths):
        raise KeyboardInterrupt

    write_folder(tmp_path / "out", "old")
    monkeypatch.setattr(atomic, "_exchange", lambda *paths: False)
    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path / "out", "new")
    assert (tmp_path / "out" / "part").read_text() == "old"


def test_a_live_writers_draft_is_left_alone(tmp_path):
    with atomic_path(tmp_path / "out") as slow:
        slow.write_text("slow")
        with atomic_path(tmp_path / "out") as quick:
            quick.write_text("quick")
    assert (tmp_path / "out").read_text() == "slow"


def test_a_disk_that_fills_while_syncing_is_reported(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "full")

    write_folder(tmp_path / "out", "old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="out was not written"):
        write_folder(tmp_path / "out", "new")
    assert (tmp_path / "out" / "part").read_text() == "old"


def test_permissions_are_the_usual_ones_or_the_earlier_files(tmp_path):
    usual, new, private = (tmp_path / name for name in ("usual", "new", "private"))
    usual.touch()
    private.touch(0o600)
    for path in (new, private):
        with atomic_path(path) as draft:
            draft.touch()
    assert new.stat().st_mode == usual.stat().st_mode
    assert private.stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(zoo.UserError, match="pipe"), atomic_path(tmp_path / "pipe"):
        pass
