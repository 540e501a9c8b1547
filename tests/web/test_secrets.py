from itertools import product

import httpx

SECRETS = {
    "BETAWATCH_HTTP__READ_TOKEN": "read-hunter2",
    "BETAWATCH_HTTP__WRITE_TOKEN": "write-hunter2",
}


def test_no_password_or_token_reaches_an_answer_or_the_log(spawn, absent_url):
    service = spawn("serve", "--db", absent_url, "--interval", "0.1", env=SECRETS)
    service.wait_until(lambda: service.get("/healthz"))
    seen = []
    with httpx.Client(base_url=service.url, trust_env=False, verify=False) as http:
        document = http.get("/openapi.json", headers={"Authorization": "Bearer read-hunter2"})
        for path, operations in document.json()["paths"].items():
            for method, token in product(operations, (*SECRETS.values(), "wrong-hunter2", "bw_hunter2")):
                hook = {"metadata": {"experiment": "e", "challenger": "b", "token": token}}
                seen.append(http.request(method, path, json=hook, headers={"Authorization": f"Bearer {token}"}))
                seen.append(http.request(method, path, json=hook, params={"token": token}))
    assert {response.status_code for response in seen} == {200, 400, 401, 403, 412, 503}
    assert service.stop() == 0
    assert "publisher: database" in service.log
    for text in (service.log, document.text, *(f"{response.headers.raw} {response.text}" for response in seen)):
        assert "hunter2" not in text


def test_serve_refuses_a_public_address_without_a_token(spawn):
    # An address reserved for documentation, which no machine has: nothing is exposed even if the check is broken.
    service = spawn("serve", "--host", "192.0.2.1")
    assert service.wait() == 2
    assert "no token is set" in service.log
