"""The examples in the README and under docs/ do what they say."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from betawatch.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
ADDRESS = "http://127.0.0.1:8420"
BLOCK = re.compile(r"^( *)```(\w+)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*\n(?:>(?: .*)?\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)


def blocks(page, language):
    found = BLOCK.findall(page.read_text())
    return [re.sub(f"(?m)^{indent}", "", body) for indent, kind, body in found if kind == language]


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


class Terminal:
    """A reader's shell. What is exported stays, and `betawatch serve ... &` takes the place of the usual address."""

    def __init__(self, folder, spawn):
        self.folder, self.spawn, self.url, self.service = folder, spawn, ADDRESS, None
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("BETAWATCH_")}
        self.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{self.env['PATH']}"

    def run(self, command):
        if serving := re.fullmatch(r"betawatch (serve.*?)( 2> \S+)? &\s*", command):
            self.service = self.spawn(*shlex.split(serving[1]), env=self.env).wait_ready()
            self.url = self.service.url
            return ""
        script = f"{command.replace(ADDRESS, self.url)}\nenv -0 > {shlex.quote(str(self.folder / '.env'))}"
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        ended = subprocess.run(["bash", "-c", script], cwd=self.folder, env=self.env, text=True, timeout=120, **streams)
        self.env = dict(pair.split("=", 1) for pair in (self.folder / ".env").read_text().split("\0")[:-1])
        return ended.stdout.replace(self.url, ADDRESS)


@pages_with("console")
def test_commands_print_what_the_page_shows(page, tmp_path, spawn):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    terminal, loosely = Terminal(tmp_path, spawn), doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for command, expected in COMMAND.findall("".join(blocks(page, "console"))):
        output = terminal.run(re.sub(r"(?m)^> ?", "", command))
        matches = doctest.OutputChecker().check_output(expected, output, loosely)
        assert matches, f"$ {command}\nprinted:\n{output}\nbut the page shows:\n{expected}"


@pages_with("pycon")
def test_python_examples_run(page):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted > failed == 0


@pages_with("toml")
def test_settings_examples_load(page):
    for block in blocks(page, "toml"):
        assert Settings.model_validate(tomllib.loads(block)).model_fields_set


def test_the_readme_leads_to_a_published_confidence(spawn, tmp_path):
    terminal = Terminal(tmp_path, spawn)
    terminal.run("betawatch serve --interval 0.2 &")
    [script] = [block for block in blocks(ROOT / "README.md", "sh") if "curl" in block]
    output = terminal.run(script)
    assert '{"accepted":2,"rejected":[]}' in output
    assert "v2 is better than v1 with probability 0.9919" in output
    assert "pass: 'v2' is shown to be within the tolerance" in output
    terminal.service.wait_until(lambda: "confidence v2 > v1: 0.9919" in terminal.service.log)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_setting_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    schema = Settings.model_json_schema()
    keys = {key for table in [schema, *schema["$defs"].values()] for key in table.get("properties", ())}
    assert [key for key in sorted(keys) if not re.search(rf"\b{key}\b", text)] == []
