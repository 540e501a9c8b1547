"""A watched browser page, and events to put before it."""

import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx

QUICK = ("serve", "--interval", "0.5")
_BEGAN = {}
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


class Visit:
    """`allow` holds parts of the console messages that the test causes on purpose."""

    def __init__(self, browser, url, *, allow=()):
        self._url, self._allow, self._complaints, self._requests = url, allow, [], []
        self.page = browser.new_page()
        self.page.on("console", lambda message: self._complaints.append(message.text))
        self.page.on("pageerror", lambda error: self._complaints.append(error.stack))
        self.page.on("request", lambda request: self._requests.append(request.url))

    def __enter__(self):
        self.page.goto(self._url)
        return self

    def __exit__(self, *_):
        self.page.close()
        complaints = [text for text in self._complaints if not any(part in text for part in self._allow)]
        foreign = [url for url in self._requests if not url.startswith(self._url.partition("?")[0])]
        assert not complaints, complaints
        assert not foreign, foreign


@contextmanager
def prefixing_proxy(upstream, prefix):
    """Gives the address of a reverse proxy that serves `upstream` under `prefix`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            response = client.get(upstream + self.path.removeprefix(prefix))
            self.send_response_only(response.status_code)
            for name, value in response.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.content)

    client = httpx.Client(trust_env=False, headers={"Accept-Encoding": "identity"})
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{prefix}"
        finally:
            server.shutdown()


def address(service, **place):
    return f"{service.url}/?{urlencode(place)}"


def place_of(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def post(service, events, token=None):
    """Models are compared at the same times, so an experiment's undated events all get the time of its first ones."""
    events = [
        {"timestamp": _BEGAN.setdefault((service.url, one.get("experiment")), time.time()), **one} for one in events
    ]
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    response = httpx.post(f"{service.url}/v1/events", json=events, headers=headers, trust_env=False, timeout=30)
    assert response.status_code == 200, response.text


def counts(experiment, model, successes, failures, **more):
    return {"experiment": experiment, "model": model, "successes": successes, "failures": failures, **more}


def pairs(experiment, table, *, models=("v1", "v2"), prefix="", **more):
    """Examples for the 2x2 table `(both, baseline only, challenger only, neither)`."""
    cells = zip(table, [(True, True), (True, False), (False, True), (False, False)], strict=True)
    outcomes = [outcome for size, outcome in cells for _ in range(size)]
    common = {"experiment": experiment, **more}
    return [
        {**common, "example_id": f"{prefix}{number}", "model": model, "correct": right}
        for number, outcome in enumerate(outcomes)
        for model, right in zip(models, outcome, strict=True)
    ]


def traces(page, card):
    """What Plotly has drawn in a card."""
    # In one step, since a new chart may take the place of the old one at any moment.
    drawn = "selector => document.querySelector(selector)?.data"
    return page.wait_for_function(drawn, arg=f"#{card} .chart:has(.trace)").json_value()


def call(page, module, function, cases):
    """The results of one of the page's own functions, for each list of arguments."""
    script = """async ([module, name, cases]) => {
        const found = await import(new URL(`static/${module}`, location));
        return cases.map((given) => found[name](...given));
    }"""
    return page.evaluate(script, [module, function, cases])


def change(service, experiment, **settings):
    url = f"{service.url}/v1/settings"
    httpx.patch(url, params={"experiment": experiment}, json=settings, trust_env=False, timeout=30).raise_for_status()


def decide(service, experiment, route="decisions", **fields):
    url, params = f"{service.url}/v1/{route}", {"experiment": experiment} if experiment else {}
    httpx.post(url, params=params, json=fields, trust_env=False, timeout=30).raise_for_status()


def log_of(service, experiment):
    return service.get("/v1/decisions", experiment=experiment).json()["decisions"]


def settings_of(service, experiment):
    return service.get("/v1/settings", experiment=experiment).json()["settings"]


def follow(within, link):
    within.get_by_role("link", name=link, exact=True).click()


def press(within, button):
    """By its whole name: parts of a page are renewed apart, and "Retire v2" may come to stand beside "Retire"."""
    within.get_by_role("button", name=button, exact=True).click()


def confirm(within, button, confirmation=None, **fields):
    """Press a button, fill in the fields of its question by their labels, and confirm."""
    press(within, button)
    dialog = getattr(within, "page", within).get_by_role("dialog")
    for label, text in fields.items():
        dialog.get_by_label(label).fill(text)
    press(dialog, confirmation or button)
    dialog.wait_for(state="hidden")


def assistant(service, name):
    """Simulated counts of three models: `good` passes every check, and `rude` fails the guardrail `safe`."""
    metrics = {"latency": {"range": [0, 1000], "better": "lower", "tolerance": 100}, "safe": {"tolerance": 0.05}}
    change(service, name, baseline="v1", tolerance=0.05, guardrails=["safe", "latency"], metrics=metrics)
    common = {"experiment": name, "segments": {"language": "de"}}
    post(
        service,
        [
            {
                **common, "example_id": f"q{n}", "model": model, "correct": n % 10 >= wrong,
                "scores": {"safe": n % 100 >= unsafe, "latency": latency + n % 7 - 3},
            }
            for model, wrong, unsafe, latency in [("v1", 3, 1, 400), ("good", 2, 1, 300), ("rude", 1, 30, 400)]
            for n in range(700)
        ],
    )  # fmt: skip
