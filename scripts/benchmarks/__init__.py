"""What the benchmarks share. Each public module here has `def run(program: Path, scratch: Path) -> list[Row]`."""
import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO


@dataclass(frozen=True)
class Row:
    work: str
    figure: str
    target: str
    met: bool


class Unavailable(Exception):
    """The benchmark cannot run here; the message says what is missing."""


@dataclass
class Settings:
    megabytes: int = 1000
    repeats: int = 3


SETTINGS = Settings()


@dataclass(frozen=True)
class Cost:
    seconds: float  # on the clock
    cpu_seconds: float
    megabytes: float  # peak resident memory


def measure_once(command: Sequence[str | Path], stdin: IO[bytes] | None = None) -> Cost:
    """Run a command on one core. Its output goes to a pipe, since grep stops early when it sees /dev/null."""
    core = str(max(os.sched_getaffinity(0)))
    # A child of this process would inherit its peak memory; one of time(1) starts small.
    timed: list[str | Path] = ["taskset", "-c", core, "/usr/bin/time", "-f", "%M", *command]
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(timed, stdin=stdin or subprocess.DEVNULL, capture_output=True,
                          env={**os.environ, "LC_ALL": "C"})
    seconds, after = time.perf_counter() - start, os.times()
    if done.returncode != 0:
        raise Unavailable(f"{command[0]} failed: {done.stderr.decode(errors='replace').strip()[:300]}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(seconds, cpu, int(done.stderr.split()[-1]) / 1000)


def measure(command: Sequence[str | Path]) -> Cost:
    """The fastest of several runs."""
    return min((measure_once(command) for _ in range(SETTINGS.repeats)), key=lambda cost: cost.seconds)
