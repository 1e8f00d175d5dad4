"""`qps` beside `rdma res show qp`, with 10,000 QPs in a lab guest."""
import os
import shutil
import sys
from pathlib import Path

from . import SETTINGS, Row, Unavailable

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests/lab"))
from harness import Lab  # noqa: E402

QPS = 10_000
SCRIPT = """
add_device rxe0 192.0.2.1
hold_qps rxe0 {qps} 0 >/tmp/held &
wait_until 600 grep -q ']' /tmp/held
timed() {{ # NAME COMMAND...
    name=$1
    shift
    time -a -o "/out/$name.seconds" -f %e "$@" >/tmp/listing
    grep -c 'hold_qps' /tmp/listing >"/out/$name.count"
}}
for _ in $(seq {repeats}); do
    timed ours rdmadiag qps
    timed theirs /usr/bin/rdma res show qp
done
"""


def run(program: Path, scratch: Path) -> list[Row]:
    if not shutil.which("qemu-system-x86_64"):
        raise Unavailable("the lab needs the packages in tests/lab/packages.txt")
    default = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "rdmadiag"
    lab = Lab(Path(os.environ.get("RDMADIAG_CACHE", default)), scratch, program)
    guest = lab.boot("6.12", SCRIPT.format(qps=QPS, repeats=SETTINGS.repeats), memory=2048,
                     programs=[lab.compile(Path("hold_qps.c"), "-libverbs")])
    seconds = {}
    for name in ("ours", "theirs"):
        if int(guest.text(f"{name}.count")) != QPS:
            raise Unavailable(f"{name} listed {guest.text(f'{name}.count').strip()} of {QPS} QPs")
        seconds[name] = min(map(float, guest.text(f"{name}.seconds").split()))
    ratio = seconds["ours"] / seconds["theirs"]
    return [Row(f"`qps` with {QPS:,} QPs, in the lab", f"{ratio:.2f} times `rdma res show qp`", "at most 1",
                ratio <= 1)]
