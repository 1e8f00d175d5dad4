"""The source builds, without a warning, where its users build it, and what comes out works."""
import json
import os
import re
import shutil

import pytest

from harness import cached, fingerprint
from harness.dumps import kdump_of
from roots import build_root, enter, run

pytestmark = pytest.mark.full
MAKE = ("make", "--silent", f"-j{os.cpu_count()}", "V=0")
OPTIONS = ("--quiet", "--enable-werror", "--disable-dependency-tracking", "CFLAGS=-O0")
OLD_TOOLS = ("gcc_impl_linux-64=8.5", "sysroot_linux-64=2.28", "json-c=0.13.1")


@pytest.fixture(scope="module")
def distributed(root, tmp_path_factory):
    directory = tmp_path_factory.mktemp("distributed") / "source"
    run("make", "distdir", f"distdir={directory}", cwd=root / "build")
    return directory


@pytest.fixture
def source(distributed, tmp_path):
    return shutil.copytree(distributed, tmp_path / "source")


def build_here(source, *options, **environment):
    environment = {**os.environ, "CCACHE_BASEDIR": str(source), "CCACHE_NOHASHDIR": "1", **environment}
    run("./configure", *OPTIONS, *options, cwd=source, env=environment)
    run(*MAKE, cwd=source, env=environment)
    return source / "rdmadiag"


def assert_works(program, source):
    """`program` is the words that start it, in the source's directory."""
    assert "(link)" in run(*program, "log", "examples/link-down.log", cwd=source)


@pytest.mark.parametrize("release", ["11", "12", "13"])
def test_debian(release, source, cache, root):
    compiled = cache / "roots" / f"ccache-{release}"
    compiled.mkdir(parents=True, exist_ok=True)
    inside = enter(build_root(cache, root, release), "--bind", source, "/source", "--chdir", "/source",
                   "--bind", compiled, "/ccache", "--setenv", "CCACHE_DIR", "/ccache",
                   "--setenv", "CCACHE_MAXSIZE", "200M")
    assert run(*inside, "cat", "/etc/debian_version").startswith(f"{release}.")
    run(*inside, "./configure", *OPTIONS, "CC=ccache gcc", *(["--disable-kdump"] if release == "11" else []))
    run(*inside, *MAKE)
    assert_works([*inside, "./rdmadiag"], source)
    # The root has no git, so the commit can only have come with the source.
    commit = run("git", "rev-parse", "--short=12", "HEAD", cwd=root).strip()
    assert f"(commit {commit}" in run(*inside, "./rdmadiag", "--version")


def test_gcc_8_with_glibc_2_28_json_c_0_13_and_libbpf_0_3(source, cache, root, tmp_path, rdmadiag, lab):
    if not shutil.which("micromamba"):
        pytest.skip("micromamba, which fetches GCC 8 from conda-forge, is not installed")
    tools = cached(cache / "roots" / f"gcc8-{fingerprint(OLD_TOOLS)}", lambda new: run(
        "micromamba", "create", "--quiet", "--yes", "--prefix", new / "env", "-c", "conda-forge", *OLD_TOOLS)) / "env"
    debian_11 = build_root(cache, root, "11") / "usr"
    old = tmp_path / "old"
    old.mkdir()
    for path in (tools / "include/json-c", *tools.glob("lib/libjson-c.so*"), debian_11 / "include/bpf",
                 *debian_11.glob("lib/*/libbpf.so*")):
        (old / path.name).symlink_to(path)
    # The other libraries are the host's, found only after the old glibc.
    sysroot = tools / "x86_64-conda-linux-gnu/sysroot"
    program = build_here(
        source, f"CC=ccache {tools}/bin/x86_64-conda-linux-gnu-gcc",
        "CPPFLAGS=-isystem ../old -idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu",
        f"LDFLAGS=-L{old} -Wl,-rpath,{old} -L{sysroot}/usr/lib64 -L/usr/lib/x86_64-linux-gnu "
        "-Wl,--allow-shlib-undefined")
    needs = run("readelf", "--dynamic", "--version-info", program)
    assert "[libjson-c.so.4]" in needs and "[libbpf.so.0]" in needs
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", needs)) <= 28
    assert_works([program], source)
    snapshot = min((root / "tests/fixtures/storage").glob("healthy-nvme-*.json.xz"))
    assert run(program, "qps", "--json", "--from", snapshot) == rdmadiag.run("qps", "--json", "--from", snapshot).stdout
    for kernel in ("6.1", "6.12"):  # whose BTF has kinds of types that came after this libbpf
        dump = kdump_of(lab, kernel, "healthy")
        report = json.loads(run(program, "vmcore", "--json", "--types", "btf", dump.out / "vmcore"))
        assert report["gaps"] == [] and report["state"] == rdmadiag.json("vmcore", dump.out / "vmcore")["state"]
        assert sorted(qp["qpn"] for qp in report["state"]["qps"]) == sorted(qp["lqpn"] for qp in dump["qp"].json())


@pytest.mark.parametrize("module, version, advice", [
    ("json-c", "0.12.1", "json-c 0.12.1 is too old: 0.13 or later is needed"),
    ("libbpf", "0.2.0", "libbpf 0.2.0 is too old: 0.3 or later is needed, or use --disable-kdump"),
    ("libkdumpfile", "0.4.1", "libkdumpfile 0.4.1 is too old: 0.5.0 or later is needed, or use --disable-kdump"),
])
def test_configure_names_the_version_that_it_needs(module, version, advice, distributed, tmp_path):
    (tmp_path / f"{module}.pc").write_text(f"Name: {module}\nDescription: an old one\nVersion: {version}\n")
    assert advice in run(distributed / "configure", "CC=ccache gcc", status=1, cwd=tmp_path,
                         env={**os.environ, "PKG_CONFIG_PATH": str(tmp_path)})
