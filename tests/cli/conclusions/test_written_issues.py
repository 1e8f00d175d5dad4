"""Each written issue that has a sign is met in a log, and is left out where its version has the fix."""
from pathlib import Path

import pytest

CASES = [(*heading.split(), "")[:3] + (lines,) for heading, _, lines in (
    case.partition("\n") for case in
    (Path(__file__).parents[2] / "fixtures/known-issues.txt").read_text().split("\n# ")[1:])]
BOOT = "Linux version {} (builder@example.org) (gcc 12.2.0) #1 SMP\n"


def matches(rdmadiag, log):
    return {issue["id"]: issue for incident in rdmadiag.incidents(log) for issue in incident["known_issues"]}


@pytest.mark.parametrize("name, confidence, kernel, lines", CASES, ids=[case[0] for case in CASES])
@pytest.mark.sampled
def test_its_lines_show_an_issue_until_it_is_fixed(rdmadiag, name, confidence, kernel, lines):
    issue = matches(rdmadiag, (BOOT.format(kernel) if kernel else "") + lines)[name]
    assert issue["confidence"] == confidence
    if issue.get("status") == "affected":
        assert name not in matches(rdmadiag, BOOT.format("8.0.0") + lines)


@pytest.mark.parametrize("name, bad, good", [
    ("nccl-gid-scan-in-containers", "2.23.4", "2.26.2"), ("ucx-devx-timestamp-format", "1.13.0", "1.14.0"),
    ("connectx6dx-assert-8274", "22.30.1004", "22.31.1014")])
def test_a_version_in_the_log_rules_an_issue_out(rdmadiag, name, bad, good):
    lines, = [case[3] for case in CASES if case[0] == name]
    assert bad in lines and name not in matches(rdmadiag, lines.replace(bad, good))


def test_a_version_alone_says_nothing_in_a_log(rdmadiag):
    report = rdmadiag.json("log", stdin=BOOT.format("5.15.20") + (
        "mlx5_core 0000:3b:00.0: firmware version: 22.30.1004\n"
        "rpcrdma: connection to 192.0.2.7:20049 on mlx5_0, memreg 'frwr', 128 credits, 16 responders\n"
        "NCCL version 2.18.1+cuda12.1\n"))
    assert report["incidents"] == [] and report["known_issues"] == []


def test_a_library_is_searched_by_version(rdmadiag):
    def found(version):
        return [issue["id"] for issue in rdmadiag.json("known", "--software", version)["known_issues"]]

    assert "nccl-tree-ll128-corruption" in set(found("nccl/2.18.1")) - set(found("nccl/2.18.3"))
    assert all(name.startswith("nccl-") for name in found("nccl/2.18.1"))
    assert "--software" in rdmadiag.run("known", "--software", "nccl", status=2).stderr


def test_there_are_sixty_each_with_a_source(rdmadiag):
    issues = rdmadiag.json("known")["known_issues"]
    assert len({issue["id"] for issue in issues}) == len(issues) >= 60
    assert all(issue["source"].startswith("https://") and issue["symptom"] and issue["cause"] for issue in issues)
