"""The whole report on a lab dump, against a drgn script that only lists the QPs."""
import os
import subprocess
import sys
from pathlib import Path

from . import Row, Unavailable, measure

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests" / "lab"))
from harness import Lab, fetch_debuginfo  # noqa: E402
from harness.dumps import kdump_of, qemu_dump_of  # noqa: E402

# It is handed just the two files that it needs, which is drgn at its fastest.
LIST_QPS = """
import sys, drgn
from drgn.helpers.linux import radix_tree_for_each
program = drgn.Program()
program.set_core_dump(sys.argv[1])
program.load_debug_info(sys.argv[2:])
for _, entry in radix_tree_for_each(program.variable("devices", "core/device.c").address_of_()):
    tracker = drgn.cast("struct ib_device *", entry).res[program["RDMA_RESTRACK_QP"]]
    for _, resource in radix_tree_for_each(tracker.xa.address_of_()):
        print(drgn.container_of(drgn.cast("struct rdma_restrack_entry *", resource), "struct ib_qp", "res").qp_num)
"""


def run(program: Path, scratch: Path) -> list[Row]:
    default = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "rdmadiag"
    lab = Lab(Path(os.environ.get("RDMADIAG_CACHE", default)), scratch, None)
    try:
        panic = kdump_of(lab, "6.1", "healthy")
        debuginfo = fetch_debuginfo(lab.cache, panic.kernel)
        large = qemu_dump_of(lab).out / "vmcore"
    except (RuntimeError, OSError) as failure:
        raise Unavailable(f"the lab cannot make a dump: {failure}") from failure
    dump = panic.out / "vmcore"
    peer: list[str | Path] = ["/usr/bin/python3", "-c", LIST_QPS, dump, *debuginfo.glob("boot/vmlinux-*"),
                              *debuginfo.rglob("ib_core.ko")]
    ours, drgn, on_large = measure([program, "vmcore", dump]), measure(peer), measure([program, "vmcore", large])
    listed = subprocess.run(peer, capture_output=True, check=True).stdout.count(b"\n")
    if listed != len(panic["qp"].json()):
        raise Unavailable(f"drgn listed {listed} QPs, which is not what the kernel had")
    return [
        Row(f"`vmcore` on a {dump.stat().st_size / 1e6:.0f} MB kdump-compressed dump",
            f"{ours.seconds:.3f} s: {ours.seconds / drgn.seconds:.2f} of drgn's time to list the QPs "
            f"({drgn.seconds:.2f} s, {drgn.megabytes:.0f} MB)", "at most 0.5", ours.seconds <= drgn.seconds / 2),
        Row("the same", f"{ours.megabytes:.0f} MB of memory", "at most 64", ours.megabytes <= 64),
        Row(f"`vmcore` on a {large.stat().st_size / 1e6:.0f} MB ELF dump of a like host",
            f"{on_large.seconds:.3f} s, {on_large.megabytes:.0f} MB", "twice the above time, 64 MB",
            on_large.seconds <= 2 * ours.seconds and on_large.megabytes <= 64),
    ]
