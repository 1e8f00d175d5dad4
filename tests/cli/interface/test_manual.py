"""The manual names every command and option, and its examples are today's output.

UPDATE_EXAMPLES=1 rewrites the examples that are stale.
"""
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
PAGES = sorted(ROOT.glob("man/*.[1-8]"))
DOCUMENTS = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
COMMON_OPTIONS = {"json", "help", "html", "force", "redact"}
ROFF_ESCAPES = {r"\-": "-", r"\(aq": "'", r"\(dq": '"', r"\(ti": "~", r"\(ha": "^", r"\(ga": "`",
                r"\&": "", r"\e": "\\"}
EXAMPLE = re.compile(r"^(?:\.EX|```console)\n(\$ .*?\n)(?=^(?:\.EE|```)$)", re.MULTILINE | re.DOTALL)


def plain(roff):
    return re.sub("|".join(map(re.escape, ROFF_ESCAPES)), lambda match: ROFF_ESCAPES[match[0]], roff)


def as_roff(text):
    return re.sub(r"^(?=['.])", r"\\&", text.replace("\\", r"\e").replace("-", r"\-"), flags=re.MULTILINE)


def page_of(command):
    """The page that has the command in its NAME; the shell's own commands share one."""
    for page in PAGES:
        if re.search(rf"\.SH NAME\n.*\brdmadiag-{command}\b", plain(page.read_text())) and page.suffix == ".1":
            return page
    return ROOT / "man/rdmadiag-shell.7"


def test_every_command_and_option_is_in_the_manual(rdmadiag):
    overview = plain((ROOT / "man/rdmadiag.1").read_text())
    missing = []
    for name in (command["name"] for command in rdmadiag.json("help")["commands"]):
        page = plain(page_of(name).read_text())
        if not all(re.search(rf"(\b|\\fB){name}\b", text) for text in (overview, page)):
            missing.append(name)
        for option in (option["name"] for option in rdmadiag.json("help", name)["options"]):
            if not re.search(rf"--{option}(?![\w-])", overview if option in COMMON_OPTIONS else page):
                missing.append(f"{name} --{option}")
    assert missing == []


def output_of(rdmadiag, command):
    environment = {**os.environ, "COLUMNS": "78", "TZ": "UTC", "PATH": f"{rdmadiag.path.parent}:{os.environ['PATH']}"}
    return subprocess.run(["sh", "-c", command], cwd=ROOT, env=environment, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


def fits(shown, actual):
    """A line of three dots stands for any lines."""
    lines = ("(?:.*\n)*?" if line.strip() == "..." else re.escape(line.rstrip()) + " *\n"
             for line in shown.splitlines())
    return re.fullmatch("".join(lines), actual)


def refreshed(shown, actual):
    if "..." not in shown.split():
        return actual
    return "".join(actual.splitlines(keepends=True)[:shown.count("\n") - 1]) + "...\n"


@pytest.mark.parametrize("path", [path for path in PAGES + DOCUMENTS if EXAMPLE.search(path.read_text())],
                         ids=lambda path: path.name)
def test_examples_are_current(rdmadiag, path):
    read, write = (plain, as_roff) if path in PAGES else (str, str)
    text = path.read_text()
    stale = []
    for block in EXAMPLE.findall(text):
        for example in re.split(r"^(?=\$ )", block, flags=re.MULTILINE)[1:]:
            command, _, shown = read(example).partition("\n")
            if shown and not fits(shown, actual := output_of(rdmadiag, command.removeprefix("$ "))):
                stale.append(f"{command}\n{actual}")
                text = text.replace(example, write(f"{command}\n{refreshed(shown, actual)}"))
    if os.environ.get("UPDATE_EXAMPLES"):
        path.write_text(text)
    assert not stale, "\n".join(stale)


def test_every_link_between_documents_leads_somewhere():
    links = [(path, target) for path in DOCUMENTS for target in re.findall(r"\]\((?!http)([^)#]+)", path.read_text())]
    assert links and [link for link in links if not (link[0].parent / link[1]).exists()] == []
