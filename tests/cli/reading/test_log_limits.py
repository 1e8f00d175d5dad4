"""The limits on incidents and memory, under a cap."""
import resource
import signal
import subprocess
import time

import pytest
from logs import PANIC, RECONNECTED, RECONNECTING, nvme_failed, stamped

MEBIBYTE = 1024 * 1024


def many_incidents(count):
    lines = (nvme_failed(10), nvme_failed(5), RECONNECTING, RECONNECTED)
    return "".join(stamped(3600 * number + step, line) for number in range(count) for step, line in enumerate(lines))


@pytest.fixture(scope="module")
def crowded_log(tmp_path_factory):
    path = tmp_path_factory.mktemp("limits") / "crowded.log"
    end = 3600 * 12000
    path.write_text(many_incidents(12000) + stamped(end, nvme_failed(4)) + stamped(end + 1, PANIC)
                    + stamped(end, nvme_failed(13), host="latecomer"))
    return path


@pytest.mark.full
def test_past_the_limit_incidents_are_counted_but_a_panic_and_a_new_host_are_kept(rdmadiag, crowded_log):
    text = rdmadiag.text("log", crowded_log)
    assert "12002 RDMA incidents" in text and "2000 more incidents were only counted" in text
    assert "the kernel panicked" in text and "latecomer" in text


@pytest.mark.resources
@pytest.mark.full
def test_the_limit_fits_in_64_mib(rdmadiag, crowded_log):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (64 * MEBIBYTE, 64 * MEBIBYTE))
    assert "12002 RDMA incidents" in rdmadiag.text("log", crowded_log, preexec_fn=cap)


def test_a_closed_pipe_ends_quietly(rdmadiag, crowded_log):
    with subprocess.Popen([rdmadiag.path, "log", "--events", crowded_log], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        assert b"remote access error" in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("options", [[], ["--events"], ["--json"], ["--unrecognized"]])
def test_escape_sequences_never_reach_the_terminal(rdmadiag, options):
    hostile = b" \x1b]0;title\x07 \x9b2J \xc2\x9b2J \x08\xe2\x80\xae"
    log = nvme_failed(10).encode() + hostile + b"\nmlx5_core 0000:3b:00.0: odd" + hostile + b"\n"
    shown = rdmadiag.run("log", *options, stdin=log).stdout
    assert shown and not set(shown) & set("\x1b\x07\x08\x9b\u202e")


@pytest.mark.full
@pytest.mark.resources
def test_a_signal_ends_the_weighing_of_many_crashes(rdmadiag):
    crash = ["BUG: kernel NULL pointer dereference, address: 0000000000000008",
             "RIP: 0010:rxe_completer+0x10/0x20 [rdma_rxe]", "Kernel panic - not syncing: Fatal exception"]
    log = "".join(f"Oct  6 09:20:00 node{host} kernel: {line}\n" for host in range(30000) for line in crash)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([rdmadiag.path, "log"], text=True, **pipes) as run:
        run.stdin.write(log)
        run.stdin.close()
        time.sleep(1)
        run.send_signal(signal.SIGINT)
        assert run.wait(timeout=5) == 2 and run.stdout.read() == "" and "interrupted" in run.stderr.read()
