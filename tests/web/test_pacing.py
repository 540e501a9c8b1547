from betawatch.web import pacing


def test_only_a_question_that_is_asked_again_at_once_waits(monkeypatch):
    clock = type("Clock", (), {"now": 0.0, "slept": []})
    clock.monotonic = clock.thread_time = lambda: clock.now
    clock.sleep = clock.slept.append
    monkeypatch.setattr(pacing, "time", clock)
    paced = pacing.Pacing()
    for question, takes in (("a", 1 / 64), ("a", 5), ("a", 0), ("b", 0)):
        with paced.of(question):
            clock.now += takes
    assert clock.slept == [0, 20 / 64, 1, 0]
