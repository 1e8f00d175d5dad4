"""Each way of installing gives a program that works outside the checkout."""
import os
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.full
JOBS = f"-j{os.cpu_count()}"


def run(*command, cwd, **environment):
    # These builds differ only in their directory, so a compiler cache makes all but the first quick.
    environment = {**os.environ, "PATH": "/usr/lib/ccache:" + os.environ["PATH"], "CCACHE_BASEDIR": str(cwd),
                   "CCACHE_NOHASHDIR": "1", **environment}
    done = subprocess.run(command, cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True)
    assert done.returncode == 0, done.stdout[-4000:]
    return done.stdout


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def assert_works(prefix, root):
    report = run(prefix / "bin/rdmadiag", "log", root / "examples/link-down.log", cwd="/")
    assert "(link)" in report
    assert list(prefix.glob("share/man/man1/rdmadiag.1*"))
    assert (prefix / "share/bash-completion/completions/rdmadiag").exists()


@pytest.fixture(scope="module")
def tarball(root):
    run("make", "dist", cwd=root / "build")
    return max((root / "build").glob("rdmadiag-*.tar.xz"), key=lambda path: path.stat().st_mtime)


@pytest.fixture
def unpacked(tarball, tmp_path):
    run("tar", "-xf", tarball, cwd=tmp_path)
    return tmp_path / tarball.name.removesuffix(".tar.xz")


def test_a_laptop_build_from_the_tarball(unpacked, tmp_path, root):
    run("./configure", f"--prefix={tmp_path}/usr", "--sysconfdir=/etc", "--disable-live", "--disable-kdump",
        "--enable-werror", "CFLAGS=-O0", cwd=unpacked)
    run("make", JOBS, "install", cwd=unpacked)
    assert_works(tmp_path / "usr", root)
    program = tmp_path / "usr/bin/rdmadiag"
    assert not {"libibverbs", "libnl-3", "libkdumpfile", "libdw"} & {
        line.split(".")[0].strip() for line in run("ldd", program, cwd="/").splitlines()}
    for words, option in ((["replay", "--live"], "--disable-live"), (["vmcore", program], "--disable-kdump")):
        refusal = subprocess.run([program, *words], capture_output=True, text=True, timeout=60)
        assert refusal.returncode == 2 and option in refusal.stderr


def test_a_clang_build_from_a_git_clone(tmp_path, root):
    need("clang")
    run("git", "clone", "--quiet", root.as_uri(), "clone", cwd=tmp_path)
    run("autoreconf", "--install", cwd=tmp_path / "clone")
    run("./configure", f"--prefix={tmp_path}/usr", "--sysconfdir=/etc", "--enable-werror", "CC=clang", "CFLAGS=-O0",
        cwd=tmp_path / "clone")
    run("make", JOBS, "install", cwd=tmp_path / "clone")
    assert_works(tmp_path / "usr", root)


def test_the_debian_package(unpacked, tmp_path, root):
    need("lintian")
    run("dpkg-buildpackage", "--build=binary", "--no-sign", cwd=unpacked, DEB_BUILD_OPTIONS="nocheck noautodbgsym",
        DEB_CFLAGS_STRIP=f"-ffile-prefix-map={unpacked}=.")
    [package] = tmp_path.glob("rdmadiag_*.deb")
    run("lintian", "--fail-on", "error,warning", package, cwd=tmp_path)
    run("dpkg-deb", "--extract", package, "installed", cwd=tmp_path)
    assert_works(tmp_path / "installed/usr", root)


def test_the_rpm(tarball, tmp_path, root):
    need("rpmbuild")
    run("rpmbuild", "-tb", "--nodeps", f"--define=_topdir {tmp_path}", f"--define=_dbpath {tmp_path}/db",
        "--define=optflags -O0", tarball, cwd=tmp_path)
    [package] = tmp_path.glob("RPMS/*/rdmadiag-[0-9]*.rpm")
    run("sh", "-c", 'rpm2archive - <"$0" | tar -xz', package, cwd=tmp_path)
    assert_works(tmp_path / "usr", root)


def test_a_missing_library_is_named(unpacked, tmp_path):
    done = subprocess.run(["./configure"], cwd=unpacked, env={**os.environ, "PKG_CONFIG_LIBDIR": str(tmp_path)},
                          capture_output=True, text=True)
    assert done.returncode != 0 and "install libjson-c-dev" in done.stderr
