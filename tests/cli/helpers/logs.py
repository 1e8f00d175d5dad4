"""Log lines in the shapes that their emitters print, for tests of diagnosis."""
from datetime import datetime, timedelta

START = datetime(2025, 3, 4, 10, 0, 0)

PORT_DOWN = "mlx5_core 0000:3b:00.0 ens1f0np0: Link down"
PORT_UP = "mlx5_core 0000:3b:00.0 ens1f0np0: Link up"
OOM_KILL = ("Out of memory: Killed process 4242 (trainer) total-vm:9000000kB, anon-rss:8000000kB, file-rss:0kB, "
            "shmem-rss:0kB, UID:1000 pgtables:100kB oom_score_adj:0")
SEGFAULT = "trainer[4242]: segfault at 0 ip 000055d0c0de1234 sp 00007ffc0de01230 error 4 in trainer[55d0c0de0000+2000]"
RECONNECTING = "nvme nvme0: Reconnecting in 10 seconds..."
RECONNECTED = "nvme nvme0: Successfully reconnected (1 attempts)"
COMMAND_TIMEOUT = ("mlx5_core 0000:af:00.0: wait_func:1137:(pid 77): CREATE_MKEY(0x200) timeout. "
                   "Will cause a leak of a command resource")
PANIC = "Kernel panic - not syncing: Fatal exception in interrupt"
STATUS_TEXTS = {4: "local protection error", 5: "WR flushed", 6: "memory bind operation error",
                10: "remote access error", 12: "transport retry counter exceeded", 13: "RNR retry counter exceeded"}


def nvme_failed(status, operation="SEND"):
    return f"nvme nvme0: {operation} for CQE 0x00000000c0ffee00 failed with status {STATUS_TEXTS[status]} ({status})"


def nccl(host, message, level="WARN"):
    return f"{host}:700:710 [0] " + ("transport/net_ib.cc:1700 " if level == "WARN" else "") + f"NCCL {level} {message}"


def nccl_failed(host, peer, status=12, vendor=129):
    return nccl(host, f"NET/IB : Got completion from peer {peer}<40000> with status={status} opcode=0 len=0 "
                      f"vendor err {vendor} (Send)")


def nccl_async(host, text):
    return nccl(host, f"NET/IB : mlx5_0:1 Got async event : {text}")


def nccl_using(host, address):
    return nccl(host, f"NET/IB : Using [0]mlx5_0:1/RoCE [RO]; OOB eth0:{address}<0>", "INFO")


def stamped(seconds, line, host="alpha", tag="kernel"):
    return f"{(START + timedelta(seconds=seconds)).isoformat(timespec='microseconds')}+00:00 {host} {tag}: {line}\n"


def syslog(*entries, host="alpha"):
    """Each entry is (seconds from START, line)."""
    return "".join(stamped(at, line, host, "job[700]" if "NCCL" in line else "kernel") for at, line in entries)


def dmesg(*entries):
    return "".join(f"[{seconds:12.6f}] {line}\n" for seconds, line in entries)
