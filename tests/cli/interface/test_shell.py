"""The prompt, through a pseudo-terminal, and piped scripts."""
import json
import os
import pty
import select
import subprocess
import time

import pytest

PROMPT = "rdmadiag (live)> "
DUMP = ["00000000 00000000 00000000 00000000"] * 3 + ["00000000 00008813 10000123 0007aad2"]
LOG = ["[ 900.10] nvme nvme4: SEND for CQE 0x0000000012345678 failed with status RNR retry counter exceeded (13)",
       "[ 900.11] nvme nvme4: starting error recovery"]


class Terminal:
    def __init__(self, program, home):
        self.pid, self.master = pty.fork()
        if self.pid == 0:
            os.chdir(home)
            os.execve(program, [str(program)], {"HOME": str(home), "TERM": "xterm", "NO_COLOR": "1", "COLUMNS": "300"})
        self.unread = ""
        self.expect(PROMPT)

    def send(self, keys):
        os.write(self.master, keys.encode())

    def expect(self, text):
        """Return what was printed up to and with `text`."""
        deadline = time.monotonic() + 30
        while text not in self.unread:
            ready = select.select([self.master], [], [], max(0, deadline - time.monotonic()))[0]
            assert ready, f"waited for {text!r}, got {self.unread!r}"
            self.unread += os.read(self.master, 65536).decode(errors="replace")
        before, _, self.unread = self.unread.partition(text)
        return before + text

    def leave(self):
        self.send("\x04")
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        os.close(self.master)
        return status


@pytest.fixture
def terminal(rdmadiag, tmp_path):
    return Terminal(rdmadiag.path, tmp_path)


def test_no_error_ends_the_shell(terminal):
    for line, complaint in [("explian", "did you mean 'explain'"), ("log missing.log", "missing.log"),
                            ("log 'open", "not closed"), ("log < kern.log", "no '<'")]:
        terminal.send(line + "\n")
        terminal.expect("rdmadiag: ")
        assert complaint in terminal.expect(PROMPT)
    assert terminal.leave() == 0


@pytest.mark.parametrize("typed, completed", [
    ("expl", "explain "), ("log --unre", "--unrecognized "), ("explain vendor-e", "vendor-err "),
    ("log kern", "kernel.log "), ("cqe --vendor mth", "mthca ")])
def test_tab_completes(terminal, tmp_path, typed, completed):
    (tmp_path / "kernel.log").touch()
    terminal.send(typed + "\t")
    assert terminal.expect(completed).endswith(completed)
    terminal.send("\x15")
    assert terminal.leave() == 0


def test_history_outlasts_the_shell(rdmadiag, terminal, tmp_path):
    terminal.send("explain status 12\n")
    terminal.expect(PROMPT)
    terminal.leave()
    second = Terminal(rdmadiag.path, tmp_path)
    second.send("\x1b[A\n")
    assert "RETRY_EXC_ERR" in second.expect(PROMPT)
    second.leave()


@pytest.mark.parametrize("wrap", ["{}\n", "\x1b[200~{}\x1b[201~\n"], ids=["typed", "bracketed"])
@pytest.mark.parametrize("lines, answer", [(DUMP, "remote access error"), (LOG, "no receive posted")])
def test_a_paste_is_decoded(terminal, wrap, lines, answer):
    terminal.send(wrap.format("\n".join(lines)))
    assert "unknown command" not in terminal.expect(answer)
    terminal.expect(PROMPT)
    assert terminal.leave() == 0


def test_ctrl_c_stops_the_command_and_not_the_shell(terminal, tmp_path):
    os.mkfifo(tmp_path / "endless")
    terminal.send("log endless\n")
    with open(tmp_path / "endless", "w"):
        time.sleep(0.3)
        terminal.send("\x03")
        terminal.expect("^C")
        terminal.expect(PROMPT)
    terminal.send("half a li")
    terminal.expect("half a li")
    terminal.send("\x03")
    terminal.expect("^C")
    terminal.expect(PROMPT)
    terminal.send("explain status 4\n")
    assert "unknown command" not in terminal.expect("LOC_PROT_ERR")
    terminal.expect(PROMPT)
    assert terminal.leave() == 0


def test_a_script_runs_on_after_a_failed_line_and_fails(rdmadiag):
    done = rdmadiag.run(stdin="# comment: none\nbogus\n\nexplain status 4\n", status=2)
    assert "unknown command 'bogus'" in done.stderr
    assert "LOC_PROT_ERR" in done.stdout and PROMPT not in done.stdout


def test_a_line_that_is_neither_command_nor_log_fails(rdmadiag):
    assert "neither" in rdmadiag.run(stdin="frobnicate 10.0.0.1:4420 now\n", status=2).stderr


def test_a_script_expands_patterns_and_stops_at_quit(rdmadiag, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.log").write_text(LOG[0] + "\n")
    done = rdmadiag.run(stdin="log *.log --json\nquit\nbogus\n", cwd=tmp_path)
    assert json.loads(done.stdout)["files"] == 2


def test_a_piped_log_is_diagnosed(rdmadiag):
    assert "no receive posted" in rdmadiag.text(stdin="\n".join(LOG))


def test_bash_completes_from_the_command_table(rdmadiag, root):
    script = 'source "$1"; COMP_WORDS=(rdmadiag log --si); COMP_CWORD=2; _rdmadiag "$2"; echo "${COMPREPLY[@]}"'
    words = subprocess.check_output(["bash", "-c", script, "-", root / "packaging/rdmadiag.bash", rdmadiag.path])
    assert words == b"--since\n"


def test_a_mistyped_command_after_a_paste_fails(rdmadiag):
    assert "did you mean" in rdmadiag.run(stdin=LOG[0] + "\nexplian status 6\n", status=2).stderr
