"""Fixtures for every test that runs the program. $RDMADIAG names the build under test."""
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SAMPLE_STEP = 4


def with_distinct_keys(pairs):
    """JSON is written as a stream, so a repeated key would silently replace the first for most readers."""
    assert len(dict(pairs)) == len(pairs), [key for key, _ in pairs]
    return dict(pairs)


class Program:
    def __init__(self, path):
        self.path = Path(path).resolve()

    def run(self, *words, stdin=b"", status=0, env=None, timeout=120, **options):
        """Run one command and require its exit status (None takes any). Output must be UTF-8."""
        done = subprocess.run(
            [self.path, *map(str, words)], input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True, env={**os.environ, "TZ": "UTC", "COLUMNS": "100", "DEBUGINFOD_URLS": "",
                                      **(env or {})},
            timeout=timeout, **options)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
        assert status in (None, done.returncode), f"exit status {done.returncode}: {done.stderr}"
        return done

    def text(self, *words, **options):
        """Standard output with its wrapping undone, so that a phrase can be looked for."""
        return " ".join(self.run(*words, **options).stdout.split())

    def json(self, *words, **options):
        report = json.loads(self.run(*words, "--json", **options).stdout, object_pairs_hook=with_distinct_keys)
        assert report["schema"] == 1
        return report

    def events(self, log, *words, **options):
        lines = self.run("log", "--events", "--json", *words, stdin=log, **options).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def events_of_each(self, logs):
        """The events of many short logs, by log. One run spares hundreds of starts."""
        with tempfile.TemporaryDirectory() as folder:
            names = {f"{number}.txt": log for number, log in enumerate(logs)}
            for name, log in names.items():
                Path(folder, name).write_text(log + "\n")
            events = self.events("", *names, cwd=folder)
        return {log: [event for event in events if event["file"] == name] for name, log in names.items()}

    def incidents(self, log, *words, **options):
        return self.json("log", *words, stdin=log, **options)["incidents"]


@pytest.fixture(scope="session")
def rdmadiag():
    return Program(os.environ.get("RDMADIAG", ROOT / "build" / "rdmadiag"))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def cache():
    """Downloads and dumps, kept between runs and outside the tree."""
    default = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "rdmadiag"
    path = Path(os.environ.get("RDMADIAG_CACHE", default))
    path.mkdir(parents=True, exist_ok=True)
    return path


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked full, and all sampled cases")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--full"):
        return
    cases_seen = Counter()
    kept, left_out = [], []
    for item in items:
        is_extra_case = item.get_closest_marker("sampled") and cases_seen[item.function] % SAMPLE_STEP
        cases_seen[item.function] += 1
        (left_out if is_extra_case or item.get_closest_marker("full") else kept).append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = kept


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """A test that cannot run says why; in CI that is a failure."""
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
