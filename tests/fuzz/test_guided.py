import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

RUNS = 1200


@pytest.mark.skipif(not find_spec("atheris"), reason="install atheris, which has wheels for Linux")
def test_a_bounded_coverage_guided_run_finds_no_fault_in_the_decoder(tmp_path):
    corpus = tmp_path / "corpus"
    options = [f"-runs={RUNS}", "-seed=1", "-max_len=400", "-timeout=30", f"-artifact_prefix={tmp_path}/"]
    done = subprocess.run(
        [sys.executable, "-m", "tests.fuzz.guided", corpus, *options],
        cwd=Path(__file__).resolve().parents[2],
        env={**os.environ, "PYTHONHASHSEED": "0"},
        capture_output=True,
        timeout=200,
    )
    output = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == 0, output[-3000:]
    assert f"Done {RUNS} runs" in output
    # Inputs are kept only when they reach new code, so this shows that the decoder was instrumented.
    assert len(list(corpus.iterdir())) > 30
