"""Tests need some programs that pip cannot install."""

import os

import pytest


def lacking(reason):
    """Skip the test, except in CI, which has installed everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
