"""--version names the commit, whichever way the source came."""
import re
import shutil
import subprocess

import pytest


def output(*command, cwd):
    return subprocess.check_output(command, cwd=cwd, text=True).strip()


def test_the_program_names_a_commit_of_this_history(rdmadiag, root):
    if not (root / ".git").exists():
        pytest.skip("this source is not a git checkout")
    commit = re.fullmatch(r"rdmadiag [\d.]+ \(commit (\w{12,})(-modified)?\)\n", rdmadiag.run("--version").stdout)[1]
    assert output("git", "cat-file", "-t", commit, cwd=root) == "commit"


def test_a_checkout_an_edit_an_export_and_a_stray_copy(root, tmp_path):
    (tmp_path / "packaging").mkdir()
    for name in (".gitattributes", "packaging/commit.txt", "packaging/name-commit"):
        shutil.copy(root / name, tmp_path / name)
    output("sh", "-c", "git init -q . && git add . && git -c user.name=test -c user.email=test@example.org commit -qm 1"
           " && git archive --prefix=export/ HEAD | tar -x && mkdir stray && cp -R packaging stray", cwd=tmp_path)
    commit = output("git", "rev-parse", "HEAD", cwd=tmp_path)[:12]
    assert output("packaging/name-commit", cwd=tmp_path) == commit
    (tmp_path / ".gitattributes").write_text("")
    assert output("packaging/name-commit", cwd=tmp_path) == f"{commit}-modified"
    assert output("export/packaging/name-commit", cwd=tmp_path) == commit
    assert output("stray/packaging/name-commit", cwd=tmp_path) == "unknown"
