"""Packages of any Debian suite and architecture. They are only ever unpacked, so the host's own stay as they are."""
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def output_of(*command: object, cwd: Path | None = None) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, cwd=cwd)
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def host_mirrors() -> dict[str, str]:
    """The mirrors that the host's apt already uses, by label."""
    targets = output_of("apt-get", "indextargets", "--format", "$(LABEL)|$(REPO_URI)").splitlines()
    mirrors = dict(target.split("|", 1) for target in targets)
    if "Debian" not in mirrors:
        raise RuntimeError("the lab needs a Debian mirror among apt's sources; run 'apt-get update' on Debian")
    return mirrors


class Archive:
    def __init__(self, directory: Path, suite: str, architecture: str):
        self.directory = directory
        for name in ("lists/partial", "archives/partial", "none"):
            (directory / name).mkdir(parents=True)
        (directory / "status").touch()
        mirrors = host_mirrors()
        sources = [(mirrors["Debian"], suite)]
        if "Debian-Security" in mirrors:
            sources.append((mirrors["Debian-Security"], f"{suite}-security"))
        (directory / "sources.list").write_text(
            "".join(f"deb [signed-by={KEYRING}] {uri} {name} main\n" for uri, name in sources))
        settings = {
            "APT::Architecture": architecture, "APT::Architectures": architecture, "APT::Install-Recommends": "no",
            "Acquire::Languages": "none", "Acquire::Retries": "3", "Debug::NoLocking": "yes", "Dir::Cache": directory,
            "Dir::Cache::pkgcache": "pkgcache.bin", "Dir::Etc::sourcelist": directory / "sources.list",
            "Dir::Etc::sourceparts": directory / "none", "Dir::State": directory,
            "Dir::State::status": directory / "status", "Dir::State::lists": directory / "lists",
        }
        self.options = [word for name, value in settings.items() for word in ("-o", f"{name}={value}")]
        output_of("apt-get", *self.options, "update")

    def dependency_of(self, meta_package: str) -> str:
        """The one package that a meta-package stands for today. Exact versions leave the archive."""
        lines = output_of("apt-cache", *self.options, "depends", meta_package).splitlines()
        return next(line.split()[1] for line in lines if line.strip().startswith("Depends:"))

    def download(self, package: str) -> Path:
        output_of("apt-get", *self.options, "download", package, cwd=self.directory)
        return next(self.directory.glob(f"{package}_*.deb"))

    def download_with_dependencies(self, packages: Sequence[str]) -> list[Path]:
        output_of("apt-get", *self.options, "--download-only", "--yes", "install", *packages)
        return sorted((self.directory / "archives").glob("*.deb"))


@contextmanager
def open_archive(scratch: Path, suite: str, architecture: str) -> Iterator[Archive]:
    with TemporaryDirectory(dir=scratch) as directory:
        yield Archive(Path(directory), suite, architecture)


def unpack(package: Path, directory: Path, patterns: Sequence[str] = ()) -> None:
    """Unpack a package's files: all of them, or those that match `patterns`, each of which must match some."""
    with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", package], stdout=subprocess.PIPE) as reader:
        subprocess.run(["tar", "-x", "--no-same-owner", "-C", str(directory), "--wildcards", *patterns],
                       stdin=reader.stdout, check=True)
    if reader.returncode:
        raise RuntimeError(f"cannot unpack {package}")
