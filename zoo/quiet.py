"""Keeping TensorFlow's native log lines out of the user's terminal."""

import contextlib
import os
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def native_stderr_silenced() -> Iterator[None]:
    """Discard what C++ writes to standard error; `sys.stderr` still works.

    No log level hides everything. Setting TF_CPP_MIN_LOG_LEVEL to 0 shows it all.
    """
    if os.environ.get("TF_CPP_MIN_LOG_LEVEL") == "0":
        yield
        return
    with contextlib.ExitStack() as stack:
        original = os.dup(2)
        stack.callback(os.close, original)
        if sys.stderr is sys.__stderr__ and sys.stderr is not None:
            sys.stderr.flush()
            # Never closed: log handlers made meanwhile go on writing to it.
            sys.stderr = os.fdopen(
                os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace"
            )
        sink = stack.enter_context(open(os.devnull, "wb"))  # noqa: PTH123
        os.dup2(sink.fileno(), 2)
        stack.callback(os.dup2, original, 2)
        yield
