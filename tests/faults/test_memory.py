"""The costliest valid requests, against a service whose memory is capped."""

import resource
import sys
import time

import httpx
import pytest

from tests.faults.bodies import SHAPES, body
from tests.faults.stack import SOAK

SIZES = (2**20, 2**25) if SOAK else (2**18,)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can change the limits of a running process")
@pytest.mark.parametrize("shape", SHAPES if SOAK else ["20 models, 16 keys"])
def test_under_a_gigabyte_a_request_is_counted_whole_or_refused_by_its_limit(spawn, postgres_url, shape):
    service = spawn("serve", "--db", postgres_url, "--role", "api").wait_ready()
    resource.prlimit(service.pid, resource.RLIMIT_DATA, (10**9, 10**9))
    for size in SIZES:
        content, events = body(shape, size)
        started, url = time.monotonic(), f"{service.url}/v1/events?experiment=e{size}"
        answer = httpx.post(url, content=content, timeout=900, trust_env=False)
        print(f"{shape}, {size >> 10} kB: {answer.status_code} in {time.monotonic() - started:.1f} s")
        if answer.status_code == 413:
            assert size > 2**18 and "limits.request_counts" in answer.text
        else:
            assert (answer.status_code, answer.json()) == (200, {"accepted": events, "rejected": []})
    assert service.get("/readyz").status_code == 200
