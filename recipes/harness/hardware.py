"""The machine that a result came from."""

import platform
import re
from pathlib import Path
from typing import Any

import tensorflow as tf

from zoo.training.run_folder import environment


def _processor() -> str:
    # On Linux, `platform` knows only the instruction set.
    listing = Path("/proc/cpuinfo")
    text = listing.read_text() if listing.exists() else ""
    named = re.search(r"model name\s*: (.+)", text)
    return named[1] if named else platform.processor() or platform.machine()


def describe_machine() -> dict[str, Any]:
    """Versions, the processor and any GPUs."""
    gpus = [
        tf.config.experimental.get_device_details(gpu).get("device_name", "GPU")
        for gpu in tf.config.list_physical_devices("GPU")
    ]
    return environment() | {"processor": _processor(), "gpus": gpus}
