"""Throwaway Debian roots, unpacked from packages and entered with bubblewrap, so that they need no privilege."""
import os
import subprocess
from pathlib import Path
from typing import Any

from harness import cached, fingerprint
from harness.archive import open_archive, output_of, unpack

SUITES = {"11": "bullseye", "12": "bookworm", "13": "trixie"}
TOOLS = ("base-files", "bash", "binutils", "ccache", "coreutils", "dash", "diffutils", "findutils", "gcc", "grep",
         "make", "mawk", "pkgconf", "sed")


def listed_packages(checkout: Path, purpose: str) -> list[str]:
    lines = (checkout / f"scripts/packages/{purpose}.txt").read_text().splitlines()
    return [name for line in lines for name in line.partition("#")[0].split()]


def register(package: Path, root: Path) -> None:
    """Enough of dpkg's database for dpkg-query to name a file's package, source and version."""
    database = root / "var/lib/dpkg"
    (database / "info").mkdir(parents=True, exist_ok=True)
    fields = output_of("dpkg-deb", "--field", package, "Package", "Source", "Version", "Architecture", "Maintainer",
                       "Description")
    with open(database / "status", "a") as status:
        status.write(f"{fields}Status: install ok installed\n\n")
    names = [line.split()[5][1:].rstrip("/") for line in output_of("dpkg-deb", "--contents", package).splitlines()]
    (database / f"info/{fields.split()[1]}.list").write_text("".join(f"{name}\n" for name in names if name))


def unpack_root(cache: Path, release: str, architecture: str, packages: list[str]) -> Path:
    def fill(root: Path) -> None:
        with open_archive(root.parent, SUITES[release], architecture) as archive:
            # The release as published: the security updates of an old one leave the archive before it does.
            for package in archive.download_with_dependencies([f"--target-release={SUITES[release]}", *packages]):
                unpack(package, root)
                if architecture != "amd64":  # scripts/portable bundles from it
                    register(package, root)
        # A compiler outside the root would follow an absolute link to the host's own file.
        for link in [path for path in root.rglob("*.so") if path.is_symlink() and path.readlink().is_absolute()]:
            target = root / link.readlink().relative_to("/")
            link.unlink()
            link.symlink_to(os.path.relpath(target, link.parent))
        if "mawk" in packages:
            (root / "usr/bin/awk").symlink_to("mawk")  # no package's script is run

    return cached(cache / "roots" / f"debian{release}-{architecture}-{fingerprint(sorted(packages))}", fill)


def build_root(cache: Path, checkout: Path, release: str) -> Path:
    """With a compiler, and with rdma-core's providers as a host would have them. Debian 11 has no libkdumpfile."""
    wanted = [name for name in listed_packages(checkout, "build")
              if name.endswith("-dev") and (release, name) != ("11", "libkdumpfile-dev")]
    return unpack_root(cache, release, "amd64", [*TOOLS, *wanted])


def enter(root: Path | None, *options: object) -> list[object]:
    """The start of a command that sees `root` (None for an empty one) read-only, and no network."""
    tops = [top for top in root.iterdir() if top.name not in ("dev", "proc", "tmp")] if root else []
    mounts = [word for top in tops for word in (
        ("--symlink", top.readlink(), f"/{top.name}") if top.is_symlink() else ("--ro-bind", top, f"/{top.name}"))]
    system = ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--setenv", "PATH", "/usr/bin:/bin",
              "--setenv", "HOME", "/tmp"]
    return ["bwrap", "--die-with-parent", "--unshare-net", "--clearenv", *mounts, *(system if root else []), *options]


def run(*command: object, status: int = 0, **options: Any) -> str:
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, **options)
    assert done.returncode == status, done.stdout[-6000:]
    return str(done.stdout)
