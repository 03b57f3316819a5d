import shutil

import pytest

from tests.tools import lacking


@pytest.fixture
def curl_and_jq():
    for name in ("curl", "jq"):
        if not shutil.which(name):
            lacking(f"{name} is not installed")
