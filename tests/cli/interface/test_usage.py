"""Dispatch, option parsing and exit statuses, which all commands share."""
import subprocess


def test_a_mistyped_command_gets_a_suggestion(rdmadiag):
    assert "did you mean 'help'" in rdmadiag.run("hlep", status=2).stderr


def test_a_mistyped_option_gets_a_suggestion(rdmadiag):
    assert "did you mean --json" in rdmadiag.run("help", "--jsno", status=2).stderr


def test_a_file_in_place_of_a_command_is_diagnosed(rdmadiag, root):
    log = root / "examples/link-down.log"
    assert rdmadiag.json(log) == rdmadiag.json("diagnose", log)
    assert "neither a command nor a file" in rdmadiag.run("no/such.log", status=2).stderr


def test_a_file_after_a_command_that_reads_state_points_to_from(rdmadiag, root):
    assert "--from" in rdmadiag.run("doctor", root / "COPYING", status=2).stderr
    assert "--from" not in rdmadiag.run("doctor", "no-such-file", status=2).stderr


def test_every_command_has_help(rdmadiag):
    for command in rdmadiag.json("help")["commands"]:
        assert f"Usage: rdmadiag {command['name']}" in rdmadiag.text(command["name"], "--help")


def test_a_failed_write_is_not_success(rdmadiag):
    with open("/dev/full", "w") as full:
        done = subprocess.run([rdmadiag.path, "help"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert "No space left" in done.stderr
