import re
import subprocess
import sys
from pathlib import Path

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from betawatch.web import dashboard


@pytest.fixture(scope="module")
def client():
    app = FastAPI()
    app.include_router(dashboard.router)
    return TestClient(app)


def test_policy_allows_nothing_unsafe_and_no_other_host(client):
    policy = client.get("/").headers["content-security-policy"]
    sources = {source for directive in policy.split(";") for source in directive.split()[1:]}
    empty_style_sheet = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
    assert policy.startswith("default-src 'none'")
    assert sources == {"'none'", "'self'", empty_style_sheet}


def test_plotly_is_the_installed_script_and_is_cached_for_good(client):
    import plotly.offline

    [url] = re.findall(r"static/plotly\.min\.js\?v=\w+", client.get("/").text)
    for encoding in ("gzip", "identity"):
        response = client.get(url, headers={"Accept-Encoding": encoding})
        assert response.text == plotly.offline.get_plotlyjs()
        assert response.headers.get("content-encoding", "identity") == encoding
        assert "immutable" in response.headers["cache-control"]


def test_vue_is_served_from_its_package_and_the_repository_holds_no_copy(client):
    [url] = re.findall(r"static/vue\.global\.js\?v=\w+", client.get("/").text)
    assert "vue v3." in client.get(url).text[:100]
    assert max(path.stat().st_size for path in (Path(dashboard.__file__).parent / "static").rglob("*")) < 20_000


def test_serving_the_page_does_not_import_plotly():
    code = "import sys, betawatch.web.dashboard as d; d.get_page(); sys.exit('plotly' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_unchanged_file_is_not_sent_again(client):
    first = client.get("/static/main.js")
    assert first.headers["content-type"].startswith("text/javascript")
    assert client.get("/static/main.js", headers={"If-None-Match": first.headers["etag"]}).status_code == 304


@pytest.mark.parametrize("path", ["absent.js", "pages", "%2e%2e/dashboard.py", "%00", "x" * 5000], ids=lambda p: p[:20])
def test_only_the_static_files_are_served(client, path):
    assert client.get(f"/static/{path}").status_code == 404


def test_no_script_turns_text_into_markup():
    scripts = list((Path(dashboard.__file__).parent / "static").rglob("*.js"))
    markup = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|hovertemplate|texttemplate")
    assert scripts
    assert [script.name for script in scripts if markup.search(script.read_text())] == []
