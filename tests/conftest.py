import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets; tests that ask for it are skipped without one."""
    if not os.environ.get("ZOO_DATA"):
        pytest.skip("ZOO_DATA is not set")
    return Path(os.environ["ZOO_DATA"]).resolve()
