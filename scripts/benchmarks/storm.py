"""A log in which every line is an RDMA error, against wc."""
from pathlib import Path

from . import SETTINGS, Row, _logs, measure


def run(program: Path, scratch: Path) -> list[Row]:
    _logs.require_events(program, 1)
    log = _logs.write(scratch / "storm.log", SETTINGS.megabytes, 1)
    ours = measure([program, "log", log])
    wc = measure(["wc", "-l", log]).seconds
    return [
        Row(f"{SETTINGS.megabytes} MB storm, every line an error",
            f"{ours.seconds:.2f} s: {ours.seconds / wc:.0f} times `wc -l` ({wc:.2f} s)", "at most 50",
            ours.seconds <= 50 * wc),
        Row("the same", f"{ours.megabytes:.0f} MB of memory", "at most 64", ours.megabytes <= 64),
    ]
