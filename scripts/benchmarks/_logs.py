"""Seeded syslog of one host: ordinary daemons' chatter, and RDMA errors in the shapes that their emitters print."""
import itertools
import json
import random
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from . import Unavailable

START = 1706745600
UNIT_BYTES = 20_000_000

CHATTER = """\
systemd[1]: Started Session {n} of User {user}.
systemd[1]: session-{n}.scope: Deactivated successfully.
systemd[1]: Starting Cleanup of Temporary Directories...
systemd[1]: {word}.service: Main process exited, code=exited, status=1/FAILURE
systemd[1]: {word}.service: Failed with result 'exit-code'.
systemd-logind[{pid}]: Session {n} logged out. Waiting for processes to exit.
sshd[{pid}]: Accepted publickey for {user} from {ip} port {n} ssh2: ED25519 SHA256:{hex}{hex}
sshd[{pid}]: pam_unix(sshd:session): session opened for user {user}(uid={small}) by (uid=0)
sshd[{pid}]: Received disconnect from {ip} port {n}:11: disconnected by user
sshd[{pid}]: Connection closed by invalid user {user} {ip} port {n} [preauth]
CRON[{pid}]: (root) CMD (command -v debian-sa1 > /dev/null && debian-sa1 1 1)
sudo[{pid}]:     {user} : TTY=pts/{small} ; PWD=/home/{user} ; USER=root ; COMMAND=/usr/bin/systemctl restart {word}
chronyd[{pid}]: Selected source {ip} (ntp{small}.example.com)
slurmd[{pid}]: launch task StepId={n}.0 request from UID:{small} GID:{small} HOST:{ip} PORT:{n}
slurmstepd[{pid}]: task/cgroup: _memcg_initialize: job: alloc={n}MB mem.limit={n}MB memsw.limit=unlimited
kubelet[{pid}]: E0201 10:00:00.{n} {pid} pod_workers.go:1298] "Error syncing pod, skipping" pod="default/{word}-{hex}"
containerd[{pid}]: level=info msg="StartContainer for {hex}{hex}{hex} returns successfully"
dhclient[{pid}]: DHCPREQUEST for {ip} on eno1 to {ip} port 67
postfix/smtp[{pid}]: {hex}: to=<{user}@example.com>, relay=none, status=deferred (Connection timed out)
nginx[{pid}]: {ip} - - "GET /api/v1/{word}/{n} HTTP/1.1" 200 {n} "-" "curl/7.88.1"
rsyslogd[{pid}]: action 'action-{small}-builtin:omfwd' resumed (module 'builtin:omfwd')
kernel: [{up}] audit: type=1400 audit({n}.{small}:{n}): apparmor="ALLOWED" operation="open" name="/proc/{pid}/status"
kernel: [{up}] EXT4-fs (sda{small}): mounted filesystem with ordered data mode. Quota mode: none.
kernel: [{up}] docker0: port {small}(veth{hex}) entered forwarding state
kernel: [{up}] [UFW BLOCK] IN=eno1 OUT= SRC={ip} DST={ip} LEN=60 TOS=0x00 TTL=64 ID={n} PROTO=TCP SPT={n} DPT=23
""".splitlines()

ERRORS = """\
kernel: [{up}] nvme nvme{unit}: RECV for CQE 0x{hex}{hex} failed with status WR flushed (5)
kernel: [{up}] nvme nvme{unit}: SEND for CQE 0x{hex}{hex} failed with status transport retry counter exceeded (12)
kernel: [{up}] nvmet_rdma: RECV for CQE 0x{hex}{hex} failed with status WR flushed (5).
kernel: [{up}] scsi host{unit}: ib_srp: failed RECV status WR flushed (5) for CQE {hex}{hex}
kernel: [{up}] infiniband mlx5_{unit}: dump_cqe:277:(pid 0): WC error: 4, Message: local protection error
kernel: [{up}] mlx5_core 0000:3b:00.{unit}: mlx5_cmd_out_err:803:(pid {pid}): DESTROY_QP(0x501) op_mod(0x0) failed, \
status bad resource state(0x9), syndrome (0x25b161), err(-22)
kernel: [{up}] ib{unit}: multicast join failed for ff12:401b:ffff:0000:0000:0000:ffff:ffff, status -110
train[{pid}]: {host}:{pid}:{pid} [{unit}] transport/net_ib.cc:1696 NCCL WARN NET/IB : Got completion from peer \
192.0.2.{unit}<{n}> with status=12 opcode=0 len=0 vendor err 129 (Recv)
""".splitlines()


class Values(dict[str, object]):
    """Draws a value for each field that a line's format names."""

    def __init__(self, rng: random.Random, host: str):
        super().__init__(host=host)
        self.rng = rng

    def __missing__(self, key: str) -> object:
        rng = self.rng
        match key:
            case "user":
                return rng.choice(("alice", "bob", "carol", "slurm", "backup"))
            case "word":
                return rng.choice(("metrics", "scheduler", "storage", "exporter", "registry"))
            case "ip":
                return f"198.51.100.{rng.randrange(1, 255)}"
            case "hex":
                return f"{rng.getrandbits(32):08x}"
        return rng.randrange({"unit": 2, "small": 100}.get(key, 60000))


def lines(error_every: int, host: str = "node01") -> Iterator[str]:
    """Twenty lines a second, without end."""
    rng = random.Random(host)
    values = Values(rng, host)
    for number in itertools.count(1):
        values["up"] = f"{1000 + number / 20:12.6f}"
        stamp = time.strftime("%b %e %H:%M:%S", time.gmtime(START + number // 20))
        yield f"{stamp} {host} {rng.choice(CHATTER if number % error_every else ERRORS).format_map(values)}\n"


def text(size: int, error_every: int, host: str = "node01") -> bytes:
    chosen, length = [], 0
    for line in lines(error_every, host):
        chosen.append(line)
        length += len(line)
        if length >= size:
            break
    return "".join(chosen).encode()


def write(path: Path, megabytes: int, error_every: int) -> Path:
    """Repeat 20 MB of lines, far more than a processor's caches or branch predictors hold."""
    size = megabytes * 1_000_000
    unit = text(min(size, UNIT_BYTES), error_every)
    with path.open("wb") as file:
        for _ in range(round(size / len(unit))):
            file.write(unit)
    return path


def require_events(program: Path, error_every: int) -> None:
    """A benchmark of errors that no rule knows would measure nothing."""
    log = "".join(itertools.islice(lines(error_every), 100 * error_every)).encode()
    done = subprocess.run([program, "log", "--events", "--json"], input=log, capture_output=True, check=True)
    found = {number + offset for event in map(json.loads, done.stdout.splitlines())
             for number in [event["line"]] for offset in range(event["text"].count("\n") + 1)}
    if missed := set(range(error_every, 101 * error_every, error_every)) - found:
        raise Unavailable(f"no event for {log.splitlines()[min(missed) - 1].decode()}")


def anchors(program: Path) -> list[str]:
    lister = program.parent / "tests/unit/list_rules"
    if not lister.exists():
        raise Unavailable(f"{lister} is missing; make it in the build directory")
    rules = subprocess.run([lister], capture_output=True, check=True).stdout.splitlines()
    return sorted({anchor for rule in rules for anchor in json.loads(rule)["anchors"]})
