"""Boots Debian's kernels in QEMU and runs scripts in them. docs/lab.md is the guide."""
from .cache import cached, fingerprint
from .kernels import KERNELS, Kernel, fetch_debuginfo, fetch_kernel
from .lab import Lab
from .machine import Guest, Record, Run

__all__ = ["KERNELS", "Guest", "Kernel", "Lab", "Record", "Run", "cached", "fetch_debuginfo", "fetch_kernel",
           "fingerprint"]
