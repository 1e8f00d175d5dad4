"""A command replaces only its own kind of output, and none of its inputs, unless --force is given."""
import json
import shutil
import subprocess

import pytest
from logs import PORT_DOWN

PAGE_WRITERS = [["log"], ["replay"], ["doctor", "--from", "saved.json"]]
WRITERS = [["snapshot", "--from", "saved.json"], *([*words, "--html"] for words in PAGE_WRITERS)]
OTHER_FILES = {
    "vmcore": b"\x7fELF\x02\x01\x01" + bytes(8192),
    "dump": bytes(8192) + b"KDUMP",
    "kern.log": PORT_DOWN.encode(),
    "site.json": b'{"schema": 1, "known_issues": []}\n',
    "index.html": b"<!DOCTYPE html>\n<title>Our wiki</title>\n",
    "ticket.txt": b'It starts {"format": "rdmadiag snapshot"} and the page <title>rdmadiag log</title>\n',
}


@pytest.fixture
def run(rdmadiag, root, tmp_path):
    shutil.copy(root / "examples/snapshot-before.json", tmp_path / "saved.json")
    return lambda *words, status=None, stdin=PORT_DOWN: rdmadiag.run(*words, cwd=tmp_path, stdin=stdin, status=status)


@pytest.mark.parametrize("words", WRITERS, ids=lambda words: words[0])
def test_another_kind_of_file_needs_force(run, tmp_path, words):
    for name, content in OTHER_FILES.items():
        (tmp_path / name).write_bytes(content)
        done = run(*words, name, status=2)
        assert f"would overwrite {name}" in done.stderr and "--force" in done.stderr and not done.stdout
        assert (tmp_path / name).read_bytes() == content
    assert run(*words, "vmcore", "--force").returncode != 2
    assert b"rdmadiag" in (tmp_path / "vmcore").read_bytes()


@pytest.mark.parametrize("words", WRITERS, ids=lambda words: words[0])
def test_an_empty_file_and_an_earlier_output_are_replaced(run, tmp_path, words):
    target = tmp_path / "output"
    target.touch()
    assert run(*words, "output").returncode != 2
    first = target.read_text()
    target.write_text(first + "stale")
    assert run(*words, "output").returncode != 2
    assert first and target.read_text() == first


def test_a_forgotten_from_is_named(run, tmp_path):
    (tmp_path / "vmcore").write_bytes(OTHER_FILES["vmcore"])
    assert "put --from before it" in run("snapshot", "vmcore", status=2).stderr


def test_a_snapshot_and_a_page_do_not_replace_each_other(run):
    run("log", "--html", "page.html", status=0)
    run("snapshot", "--from", "saved.json", "page.html", status=2)
    run("log", "--html", "saved.json", status=2)


def test_a_reformatted_snapshot_is_still_one(run, tmp_path):
    (tmp_path / "old.json").write_text("\ufeff" + json.dumps(json.loads((tmp_path / "saved.json").read_text())))
    run("snapshot", "--from", "saved.json", "old.json", status=0)


def test_an_input_is_kept_under_any_name(rdmadiag, run, tmp_path):
    saved = tmp_path / "saved.json"
    before = saved.read_bytes()
    (tmp_path / "link.json").symlink_to(saved)
    for name in ("saved.json", "./saved.json", "link.json"):
        assert "an input too" in run("snapshot", "--redact", "--from", saved, name, status=2).stderr
    assert "an input too" in run(stdin="open saved.json\nsnapshot --redact saved.json\n", status=2).stderr
    with saved.open() as redirected:
        assert subprocess.run([rdmadiag.path, "snapshot", "--redact", "--from", "-", saved], stdin=redirected,
                              capture_output=True).returncode == 2
    assert saved.read_bytes() == before
    run("snapshot", "--redact", "--force", "--from", saved, saved, status=0)
    assert saved.read_bytes() != before


def test_a_page_is_not_replaced_by_its_own_diagnosis(run):
    run("log", "--html", "page.html", status=0)
    assert "an input too" in run("log", "page.html", "--html", "page.html", status=2).stderr


def test_a_pipe_is_written_to(run):
    assert "<title>rdmadiag log" in run("log", "--html", "/dev/stdout", status=0).stdout
