from tests.web.rig import Api, counts, strict

ASKED = {"experiment": "default", "baseline": "a"}


def flagger(api, **metadata):
    """The statuses of confirm-promotion and of rollback."""
    hook = {
        "name": "fraud",
        "namespace": "prod",
        "phase": "Progressing",
        "checksum": "85d557f47b",
        "metadata": metadata,
    }
    return tuple(api.http.post(f"/v1/flagger/{to}", json=hook).status_code for to in ("confirm-promotion", "rollback"))


def fill(api, **headers):
    events = [counts("a", 180_000, 20_000), counts("good", 179_000, 21_000), counts("bad", 0, 500), counts("new", 1, 0)]
    assert api.http.post("/v1/events", json=events, headers=headers).status_code == 200


def test_the_gate_and_flagger_give_the_same_decision(api):
    fill(api)
    expected = {
        "good": ("pass", (200, 412)),
        "bad": ("fail", (412, 200)),
        "new": ("wait", (412, 412)),
        "unknown": ("wait", (412, 412)),
    }
    for challenger, (decision, statuses) in expected.items():
        assert api.get("/v1/gate", challenger=challenger, **ASKED)["decision"] == decision
        assert flagger(api, challenger=challenger, **ASKED) == statuses


def test_a_stricter_or_faulty_question_never_passes(sqlite):
    api = Api(sqlite)
    fill(api)
    causes = {
        "not yet shown to be better": {"require": "better"},
        "of the 1h": {"min_duration": "1h"},
        "not a duration": {"min_duration": "long"},
        "require is": {"require": "best"},
        "no parameter 'min-duration'": {"min-duration": "1h"},
        "only a guess": {"baseline": ""},
        "Name both": {"experiment": ""},
    }
    for cause, change in causes.items():
        question = {**ASKED, "challenger": "good", **change}
        answer = api.get("/v1/gate", **question)
        assert (answer["decision"], cause in answer["reason"]) == ("wait", True), answer
        assert flagger(api, **question) == ((400, 400) if cause == "no parameter 'min-duration'" else (412, 412))


def test_the_gate_waits_while_the_database_is_away(absent):
    api = Api(absent)
    answer = api.get("/v1/gate", challenger="b", **ASKED)
    assert (answer["decision"], "database" in answer["reason"]) == ("wait", True)
    assert flagger(api, challenger="b", **ASKED) == (412, 412)


def test_flagger_sends_the_read_token_in_its_metadata(sqlite):
    api = Api(sqlite, http={"read_token": "reads", "write_token": "writes"})
    fill(api, Authorization="Bearer writes")
    for token, statuses in {"reads": (200, 412), "writes": (403, 403), "guess": (401, 401), "": (401, 401)}.items():
        assert flagger(api, challenger="good", token=token, **ASKED) == statuses


def test_a_broken_webhook_is_refused_without_being_echoed(sqlite):
    api = Api(sqlite)
    for body in (b"", b"\xff", b'{"metadata": {"s3cret": "s3cret"}}', b'{"metadata": {"token": 1}}', b"[" * 60_000):
        response = api.http.post("/v1/flagger/rollback", content=body)
        assert (response.status_code, "s3cret" in strict(response)["reason"]) == (400, False)
    assert api.http.post("/v1/flagger/rollback", content=b" " * 70_000).status_code == 413
