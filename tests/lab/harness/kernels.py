"""The kernels that the lab boots."""
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .archive import open_archive, unpack
from .cache import cached, fingerprint

# name: suite, architecture, meta-package
KERNELS = {
    "6.1": ("bookworm", "amd64", "linux-image-amd64"),
    "6.12": ("bookworm", "amd64", "linux-image-6.12-amd64"),
    "5.10": ("bullseye", "amd64", "linux-image-amd64"),
    "6.1-arm64": ("bookworm", "arm64", "linux-image-arm64"),
}
DEBUGINFO = ("*/boot/vmlinux-*", "*/drivers/infiniband/*", "*/drivers/nvme/*", "*/net/sunrpc/*", "*/mellanox/*",
             "*/scsi_transport_*", "*/libiscsi.ko*")


@dataclass(frozen=True)
class Kernel:
    name: str
    architecture: str
    directory: Path  # the unpacked package

    @property
    def image(self) -> Path:
        return next(self.directory.glob("boot/vmlinuz-*"))

    @property
    def release(self) -> str:
        return self.image.name.removeprefix("vmlinuz-")

    @property
    def modules(self) -> Path:
        merged = self.directory / "usr/lib/modules" / self.release
        return merged if merged.exists() else self.directory / "lib/modules" / self.release


def fetch_kernel(cache: Path, name: str) -> Kernel:
    suite, architecture, meta_package = KERNELS[name]

    def fill(directory: Path) -> None:
        with open_archive(directory, suite, architecture) as archive:
            unpack(archive.download(archive.dependency_of(meta_package)), directory)

    return Kernel(name, architecture, cached(cache / "lab" / f"kernel-{name}", fill))


def fetch_debuginfo(cache: Path, kernel: Kernel, patterns: Sequence[str] = DEBUGINFO) -> Path:
    """The usr/lib/debug directory of the kernel's -dbg package, of which only `patterns` are kept."""
    def fill(directory: Path) -> None:
        with open_archive(directory, KERNELS[kernel.name][0], kernel.architecture) as archive:
            try:
                package = archive.download(f"linux-image-{kernel.release}-dbg")
            except RuntimeError as failure:
                raise RuntimeError(f"if {kernel.release} has left the archive, remove {kernel.directory}") from failure
            unpack(package, directory, patterns)

    name = f"debuginfo-{kernel.release}-{fingerprint(list(patterns))}"
    return cached(cache / "lab" / name, fill) / "usr/lib/debug"
