import re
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


@pytest.mark.parametrize("library", ["plotly", "vue"])
@pytest.mark.parametrize("encoding", ["gzip", "identity"])
def test_a_library_is_served_whole_beside_its_licence_and_cached_for_good(client, library, encoding):
    folder = Path(dashboard.__file__).with_name("libraries")
    [script], [url] = folder.glob(f"{library}*.js"), re.findall(rf"static/{library}\S+\?v=\w+", client.get("/").text)
    response = client.get(url, headers={"Accept-Encoding": encoding})
    assert response.content == script.read_bytes()
    assert response.headers.get("content-encoding", "identity") == encoding
    assert "immutable" in response.headers["cache-control"]
    assert "Permission is hereby granted" in (folder / f"{library}.LICENSE").read_text()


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
