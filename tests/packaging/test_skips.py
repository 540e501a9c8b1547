"""In CI a skip fails the run, so that a missing program cannot hide its tests."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(("ci", "summary"), [("true", "1 failed, 1 skipped"), ("", "2 skipped")])
def test_only_absent_shared_data_may_be_skipped_in_ci(tmp_path, ci, summary):
    tests = tmp_path / "checkout/checks"
    tests.mkdir(parents=True)
    shutil.copy(ROOT / "tests/conftest.py", tests)
    (tests / "test_it.py").write_text("import pytest\ndef test_a(shared): pass\ndef test_b(): pytest.skip('no Java')")
    env = os.environ | {"CI": ci, "PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tests, env=env, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1].startswith(summary), done.stdout
