"""A long syslog with one RDMA error in 1,000 lines, against wc, ripgrep and grep."""
from pathlib import Path

from . import SETTINGS, Row, _logs, measure


def run(program: Path, scratch: Path) -> list[Row]:
    _logs.require_events(program, 1000)
    log = _logs.write(scratch / "sparse.log", SETTINGS.megabytes, 1000)
    anchors = scratch / "anchors"
    anchors.write_text("\n".join(_logs.anchors(program)) + "\n")
    ours = measure([program, "log", log])
    wc = measure(["wc", "-l", log]).seconds
    # Case-sensitive, which is less work than rdmadiag does.
    rg = measure(["rg", "-c", "-F", "-f", anchors, log]).seconds
    grep = measure(["grep", "-ciE", "mlx|rdma|infiniband|nvme", log]).seconds
    work, seconds = f"{SETTINGS.megabytes} MB syslog, one error in 1,000 lines", ours.seconds
    return [
        Row(work, f"{seconds:.2f} s: {seconds / wc:.1f} times `wc -l` ({wc:.2f} s)", "at most 5", seconds <= 5 * wc),
        Row("the same", f"{rg / seconds:.1f} times as fast as `rg -F -f` ({rg:.2f} s)", "at least 4",
            rg >= 4 * seconds),
        Row("the same", f"{grep / seconds:.1f} times as fast as `grep -ciE` ({grep:.2f} s)", "at least 2",
            grep >= 2 * seconds),
        Row("the same", f"{ours.megabytes:.0f} MB of memory", "at most 64", ours.megabytes <= 64),
    ]
