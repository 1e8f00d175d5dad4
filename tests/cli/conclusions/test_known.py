"""The known command and the site file."""
import json

import pytest

IMBALANCE = "xprtrdma-dma-sg-imbalance"
SINAI = "mthca-sinai-fmr-corruption"
NVME = "nvme-mlx5-amd-iommu-faults"
STALE = "mlx4-stale-frmr-after-flush"
PANIC = "xprtrdma-shared-cq-panic"
CQE_0X54 = "00000000 00005404 0a00012c 000100d2"


def ids(report):
    return [issue["id"] for issue in report["known_issues"]]


def classic(report):
    """Of the five issues that these searches are about."""
    return [name for name in ids(report) if name in (PANIC, IMBALANCE, SINAI, STALE, NVME)]


@pytest.mark.parametrize("words, wanted", [
    ("", [PANIC, IMBALANCE, SINAI, STALE, NVME]),
    ("--kernel 5.5.2 --ulp nfs", [IMBALANCE]),
    ("--kernel 5.5.2 --ulp NFS/RDMA", [IMBALANCE]),
    ("--kernel 5.5.2 --ulp nfs --iommu AMD-Vi", [IMBALANCE]),
    ("--kernel 5.5.5 --ulp nfs", []),
    ("--kernel 5.5.2 --ulp xprtrdma --iommu intel", []),
    ("--kernel 3.10.17 --ulp nfs", [PANIC, STALE]),
    ("--kernel 3.10.17 --ulp nfs --device mlx5_0", [PANIC]),
    ("--kernel 6.12", [NVME]),
    ("--device MT25204 --firmware 1.2.0", [SINAI]),
    ("--device 15b3:5e8c --kernel 2.6.20.10", [SINAI]),
    ("--device MT25204 --kernel 2.6.20.11", []),
    ("--device MT25208", []),
    ("--device ConnectX-3", [STALE]),
    ("--ulp iser", [SINAI]),
    ("iser corruption sinai", [SINAI]),
    ("0x6274", [SINAI]),
    ("IB_WC_MW_BIND_ERR", [STALE]),
    ("rpcrdma_run_tasklet", [PANIC]),
    ("io_page_fault 0x56", [NVME]),
    ("ca1c67130282", [IMBALANCE]),
    ("sinai nvme", []),
])
def test_search(rdmadiag, words, wanted):
    assert classic(rdmadiag.json("known", *words.split())) == wanted


def test_an_issue_says_what_is_known(rdmadiag):
    issue = rdmadiag.json("known", "--kernel", "5.5.2", "--ulp", "nfs")["known_issues"][0]
    assert (issue["status"], issue["fixed_in"]) == ("affected", ["5.6-rc2", "5.5.5"])
    assert "ca1c67130282" in issue["fix"] and "amd_iommu=off" in issue["workaround"]
    assert issue["confidence"] == "possible" and "backport_check" not in issue
    unresolved, = rdmadiag.json("known", NVME)["known_issues"]
    assert "fix" not in unresolved and "firmware" in unresolved["tried"]
    assert "unresolved" in rdmadiag.text("known", NVME)


@pytest.mark.parametrize("release, command", [
    ("5.5.2-200.fc31.x86_64", "rpm -qf --changelog"), ("5.5.0-2-amd64", "zgrep"), ("5.5.2-arch1-1", "git log"),
])
def test_a_distribution_kernel_gets_a_check_for_the_backport(rdmadiag, release, command):
    text = rdmadiag.text("known", "--kernel", release, IMBALANCE)
    assert command in text and release in text


@pytest.mark.parametrize("words, hint", [
    ("--kernel 5.5.2 --ulp nsf", "--ulp 'nsf' is none of"), ("--device acme", "--device 'acme' is no adapter"),
    ("--firmware 1.2.0", "without --device"), ("nfs 5.5.2", "put --kernel")])
def test_a_search_that_was_not_understood_says_so(rdmadiag, words, hint):
    done = rdmadiag.run("known", *words.split())
    assert hint in done.stderr and "No known issue fits" in done.stdout
    assert rdmadiag.run("known", "--kernel", "5.5.5", "--ulp", "nfs", "--device", "mlx4_0").stderr == ""


def test_a_bad_version_is_bad_usage(rdmadiag):
    assert "--kernel" in rdmadiag.run("known", "--kernel", "latest", status=2).stderr


def test_the_example_site_file_reaches_every_command(rdmadiag, root):
    env = {"RDMADIAG_SITE": str(root / "examples/site.json")}
    assert rdmadiag.run("known", env=env).stderr == ""
    assert ids(rdmadiag.json("known", "storage", "daemon", env=env)) == ["rack7-storage-daemon"]
    code, = rdmadiag.json("explain", "vendor-err", "0x54", env=env)["conditions"]
    assert (code["grade"], code["source"]) == ("site", "ticket 4711")
    report = rdmadiag.json("cqe", CQE_0X54, env=env)
    assert "storage daemon" in report["causes"][0]["text"] and ids(report) == ["rack7-storage-daemon"]


def test_a_site_file_may_start_with_a_byte_order_mark(rdmadiag, tmp_path):
    path = tmp_path / "site.json"
    path.write_text(json.dumps({"known_issues": [{"id": "ours", "title": "Ours"}]}), encoding="utf-8-sig")
    assert "ours" in ids(rdmadiag.json("known", env={"RDMADIAG_SITE": str(path)}))


@pytest.fixture
def with_site(rdmadiag, tmp_path):
    def run(content, *words):
        path = tmp_path / "site.json"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return rdmadiag.run(*words, env={"RDMADIAG_SITE": str(path)})
    return run


@pytest.mark.parametrize("bad, phrase", [
    ({"title": "t"}, '"id" is missing'),
    ({"id": "a", "title": "t", "drivrs": "mlx5"}, 'did you mean "drivers"'),
    ({"id": "a", "title": {}}, '"title" must be some text'),
    ({"id": "a", "title": "t", "class": "luck"}, "no cause class"),
    ({"id": SINAI, "title": "t"}, "is taken"),
    ({"id": "a", "title": "t", "signs": [{}]}, "signs[0]: it would fit every event"),
    ({"id": "a", "title": "t", "signs": [{"wc_status": 99}]}, "no completion status"),
    ({"id": "a", "title": "t", "signs": [{"kind": "explosion"}]}, "no kind"),
    ({"id": "a", "title": "t", "kernels": "5.15"}, "must be a list"),
    ({"id": "a", "title": "t", "kernels": [{"first": "6.1", "fixed": "5.15"}]}, "later"),
    (None, "expected an object"),
])
def test_a_bad_entry_is_reported_and_loses_nothing_else(with_site, bad, phrase):
    done = with_site({"known_issues": [bad, {"id": "good", "title": "t"}]}, "known", "--json")
    assert "site.json: known_issues[0] is left out" in done.stderr and phrase in done.stderr
    assert ids(json.loads(done.stdout))[:2] == ["good", PANIC]


def test_a_site_may_add_a_driver_and_overrides_a_built_in_code(with_site):
    site = {"vendor_codes": [{"driver": "qedr", "vendor_err": 7, "meaning": "seven \x1b[2J"},
                             {"driver": "mlx5", "vendor_err": "0x56", "meaning": "our own reading"}]}
    assert "seven \\x1b[2J" in with_site(site, "explain", "vendor-err", "7", "--vendor", "qedr").stdout
    assert "our own reading" in with_site(site, "cqe", "00000000 a9005604 000000ed 0ddaffe2").stdout


def test_an_issue_may_depend_on_the_firmware(with_site):
    site = {"known_issues": [{"id": "fw", "title": "Old firmware", "devices": ["15b3:101b"],
                              "firmwares": [{"fixed": "20.35.1012"}]}]}
    assert "Old firmware" in with_site(site, "known", "--device", "MT4123", "--firmware", "20.31.2006").stdout
    assert "Old firmware" not in with_site(site, "known", "--device", "MT4123", "--firmware", "20.35.1012").stdout


def test_an_unusable_site_file_does_not_stop_the_command(rdmadiag, with_site, tmp_path):
    done = with_site('{\n"known_issues": [oops]}', "known")
    assert "line 2" in done.stderr and SINAI in done.stdout
    done = rdmadiag.run("known", env={"RDMADIAG_SITE": str(tmp_path / "absent")})
    assert "absent" in done.stderr and SINAI in done.stdout
