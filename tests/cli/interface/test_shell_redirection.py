"""Pipes, files and completion of state at the prompt."""
import pytest

from test_shell import PROMPT, Terminal


@pytest.fixture
def terminal(rdmadiag, tmp_path):
    return Terminal(rdmadiag.path, tmp_path)


def answer(terminal, line):
    terminal.send(line + "\n")
    terminal.expect("\n")
    return terminal.expect("rdmadiag (")


def test_output_goes_through_a_pipeline(terminal):
    assert "RETRY-EXC-ERR" in answer(terminal, "explain status 12|tr _ - | head -1")
    assert terminal.leave() == 0


def test_a_reader_that_leaves_early_ends_only_the_command(terminal):
    assert "rdmadiag: " not in answer(terminal, "explain counter --json | true")
    assert "RETRY_EXC_ERR" in answer(terminal, "explain status 12")
    assert terminal.leave() == 0


def test_output_replaces_or_extends_a_file(rdmadiag, terminal, tmp_path):
    for line in ("explain status 5 > 'my notes'", "explain status 12 >'my notes'", "explain status 4 >> 'my notes'",
                 "explain nonsense > 'my notes'"):
        answer(terminal, line)
    terminal.leave()
    expected = [rdmadiag.text("explain", "status", status) for status in (12, 4)]
    assert " ".join((tmp_path / "my notes").read_text().split()) == " ".join(expected)


def test_an_input_is_not_overwritten(terminal, tmp_path):
    (tmp_path / "kern.log").write_text("evidence\n")
    assert "is being read" in answer(terminal, "log kern.log > ./kern.log")
    terminal.leave()
    assert (tmp_path / "kern.log").read_text() == "evidence\n"


def test_a_script_or_a_log_starts_no_program(rdmadiag, tmp_path):
    done = rdmadiag.run(stdin="help | touch made\nhelp > made\n", cwd=tmp_path, status=2)
    assert "typed at the prompt" in done.stderr and not (tmp_path / "made").exists()


def test_the_prompt_after_ctrl_c_starts_a_line(terminal):
    terminal.send("watch\n")
    terminal.expect("watching")
    terminal.send("\x03")
    assert "^C" not in terminal.expect(PROMPT).splitlines()[-1]
    assert terminal.leave() == 0


def test_ctrl_c_marks_the_end_of_the_dropped_line(terminal):
    terminal.send("half typed")
    terminal.expect("half typed")
    terminal.send("\x03")
    assert terminal.expect(PROMPT).startswith("^C")
    assert terminal.leave() == 0


@pytest.mark.parametrize("typed, completed", [
    ("connections --ulp sm", "smb "), ("connections nvme1", "nvme1 "), ("qps --qpn 3", "2 ")])
def test_tab_completes_from_the_open_source(terminal, root, typed, completed):
    answer(terminal, f"open {root}/tests/fixtures/storage/one-cable-pulled.json.xz")
    terminal.send(typed + "\t")
    assert terminal.expect(completed).endswith(completed)
    terminal.send("\x15")
    assert terminal.leave() == 0
