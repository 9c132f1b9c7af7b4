import os

import pytest


def skip_unless_required(reason):
    """For a test whose programs are missing. CI installs them all, and sets the variable."""
    (pytest.fail if os.environ.get("REQUIRE_PROGRAMS") else pytest.skip)(reason)
