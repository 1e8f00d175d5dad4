"""The model's time to failure beside a real kernel's, over a grid of timeout and retry count."""
import importlib
import os
import sys
from pathlib import Path

from . import Row

KERNELS = ("6.1", "6.12")
GRID = [(timeout, retry) for timeout in (14, 15, 16, 17, 18) for retry in (1, 3, 6)]
TOLERANCE = 0.15


def run(program: Path, scratch: Path) -> list[Row]:
    sys.path.append(str(Path(__file__).resolve().parents[2] / "tests" / "lab"))
    default_cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "rdmadiag"
    cache = Path(os.environ.get("RDMADIAG_CACHE", default_cache))
    lab = importlib.import_module("harness").Lab(cache, scratch, program)
    # One at a time, so that no run delays another's timers.
    script = "\n".join(f"record {timeout}-{retry} rdmadiag replay --live --json --timeout {timeout} --retry {retry}"
                       for timeout, retry in GRID)
    rows = []
    for kernel in KERNELS:
        guest = lab.boot(kernel, script)
        reports = [guest[f"{timeout}-{retry}"].json() for timeout, retry in GRID]
        errors = [report["observed"]["stall"] / report["stall"] - 1 for report in reports]
        matches = sum(report["observed"]["same_verdict"] and report["observed"]["same_order"] for report in reports)
        rows.append(Row(f"replay --live on Linux {kernel}, {len(GRID)} settings",
                        f"time to failure {min(errors):+.1%} to {max(errors):+.1%} off the prediction; "
                        f"order and verdict match in {matches}",
                        f"within {TOLERANCE:.0%}; all",
                        max(abs(error) for error in errors) <= TOLERANCE and matches == len(GRID)))
    return rows
