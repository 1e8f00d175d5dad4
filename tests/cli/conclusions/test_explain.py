"""The explain command. Names, numbers and texts are checked against the installed rdma-core and libc."""
import ctypes
import errno
import os
import re
from pathlib import Path

import pytest


def library_text(library, function):
    try:
        call = getattr(ctypes.CDLL(library), function)
    except OSError:
        pytest.skip(f"{library} is not installed")
    call.restype = ctypes.c_char_p
    return lambda value: call(value).decode()


def header(name):
    path = Path("/usr/include", name)
    if not path.exists():
        pytest.skip(f"{path} is not installed")
    return path.read_text()


def enumerators(name, enum):
    names = re.findall(r"\w+", re.search(rf"enum {enum} {{(.*?)}}", header(name), re.S)[1])
    assert len(names) > 15
    return list(enumerate(names))


def test_statuses_are_those_of_libibverbs(rdmadiag):
    text = library_text("libibverbs.so.1", "ibv_wc_status_str")
    for value, name in enumerators("infiniband/verbs.h", "ibv_wc_status"):
        for words in (["status", value], [name], [text(value)]):
            report = rdmadiag.json("explain", *words)
            assert (report["wc_status"], report["user_name"]) == (value, name)
            assert text(value) in report["texts"]


def test_async_events_are_those_of_libibverbs(rdmadiag):
    text = library_text("libibverbs.so.1", "ibv_event_type_str")
    for value, name in enumerators("infiniband/verbs.h", "ibv_event_type"):
        event, = rdmadiag.json("explain", name)["conditions"]
        assert event["value"] == value
        assert text(value) in event["texts"] + ["unknown"]  # older libraries have no text for WQ_FATAL


def test_cm_events_are_those_of_librdmacm(rdmadiag):
    name = library_text("librdmacm.so.1", "rdma_event_str")
    listed = rdmadiag.json("explain", "cm-event")["conditions"]
    assert ["RDMA_CM_EVENT_" + event["name"] for event in listed[:16]] == [name(value) for value in range(16)]


@pytest.mark.parametrize("topic, vendor, prefix", [
    ("syndrome", "mlx5", "MLX5_CQE_SYNDROME_"), ("syndrome", "mlx4", "MLX4_CQE_SYNDROME_"),
    ("opcode", "mlx5", "MLX5_OPCODE_"),
])
def test_syndromes_and_opcodes_are_those_of_the_direct_verbs_headers(rdmadiag, topic, vendor, prefix):
    declared = re.findall(rf"{prefix}(\w+)\s*= (0x\w+)", header(f"infiniband/{vendor}dv.h"))
    listed = rdmadiag.json("explain", topic, "--vendor", vendor)["conditions"]
    assert len(declared) > 12
    assert {(name, int(value, 16)) for name, value in declared} <= {(row["name"], row["value"]) for row in listed}


def test_errnos_are_those_of_libc(rdmadiag):
    listed = {row["value"]: row for row in rdmadiag.json("explain", "errno")["conditions"]}
    for value, name in errno.errorcode.items():
        assert listed[value]["text"] == os.strerror(value)
        assert getattr(errno, listed[value]["name"], value) == value, name
    assert listed[524]["name"] == "ENOTSUPP"


def test_local_invalidate_on_mlx4(rdmadiag):
    report = rdmadiag.json("explain", "status", 6, "--opcode", "LOCAL_INV", "--vendor", "mlx4")
    assert len(report["conditions"]) == 5
    for condition, phrase in zip(report["conditions"], ("already invalid", "shared", "bound", "ordinary", "type 1")):
        assert phrase in condition["text"] and condition["check"] and condition["source"].startswith("https://")
    assert [issue["id"] for issue in report["known_issues"]] == [
        "mlx4-stale-frmr-after-flush", "xprtrdma-stale-mr-after-reconnect"]
    assert report["valid_fields"] == ["wr_id", "status", "qp_num", "vendor_err"]


def test_local_invalidate_on_cxgb4(rdmadiag):
    report = rdmadiag.json("explain", "status", 6, "--opcode", "IB_WR_LOCAL_INV", "--vendor", "cxgb4")
    assert [(code["vendor_err"], code["name"], code["terminate_code"]) for code in report["vendor_codes"]] == [
        (7, "T4_ERR_INVALIDATE_SHARED_MR", 0x209), (8, "T4_ERR_INVALIDATE_MR_WITH_MW_BOUND", 0x209)]
    assert "mlx4-stale-frmr-after-flush" not in [issue["id"] for issue in report["known_issues"]]


def test_a_number_without_0x_is_read_both_ways(rdmadiag):
    report = rdmadiag.json("explain", "vendor-err", "81")
    assert {code["vendor_err"] for code in report["conditions"]} == {0x51, 0x81}
    assert "decimal" in report["ambiguity"]
    assert "ambiguity" not in rdmadiag.json("explain", "vendor-err", "0x81")
    assert [code["wc_status"] for code in rdmadiag.json("explain", "vendor_err", "129")["conditions"]] == [12]


@pytest.mark.parametrize("words, phrase", [
    ("IB_WC_WR_FLUSH_ERR", "Status 5:"),
    ("WR flushed", "Status 5:"),
    ("invalid request error", "Status 9:"),
    ("12", "Status 12:"),
    ("status=12", "Status 12:"),
    ("retry exceeded", "Status 12:"),
    ("rnr retry counter exceeded", "Status 13:"),
    ("failed with status remote access error (10)", "QP_ACCESS_ERR"),
    ("T4_ERR_OUT_OF_RQE", "0x1202 (DDP untagged buffer: no receive posted)"),
    ("vendor-err 13 --vendor efa", "answered earlier"),
    ("vendor-err 0x10008", "status 12"),
    ("vendor-err 3 --vendor bnxt_re --side responder", "status 4"),
    ("vendor-err 0x31 --vendor erdma", "outside its region"),
    ("vendor-err 11 --vendor ionic", "IONIC_STS_RETRY_EXCEEDED"),
    ("vendor-err 0x3 --vendor hns", "not published"),
    ("0x51 --vendor ConnectX-6", "ACS"),
    ("0x54", "unknown"),
    ("syndrome 0x13", "status 10"),
    ("syndrome 0x305684", "harmless"),
    ("hw-syndrome 0x93", "free"),
    ("reject reason 8", "Nothing listens"),
    ("consumer defined", "reason 28"),
    ("RDMA_CM_EVENT_UNREACHABLE", "CM event 7"),
    ("command 0x805", "ACCESS_REG"),
    ("command 0xd --vendor mlx4", "SW2HW_MPT"),
    ("command-status 0x9 --vendor mlx5", "bad resource state"),
    ("irisc not responding", "health syndrome 0x07"),
    ("errno -110", "ETIMEDOUT"),
    ("out_of_buffer", "no receive"),
    ("timeout 0", "for ever"),
    ("mlx4 command 0xd", "SW2HW_MPT"),
    ("status 6 LOCAL_INV mlx4", "for LOCAL_INV"),
    ("cxgb4", "OUT_OF_RQE"),
    ("status 12 --vendor rxe", "No vendor_err is known for it on rxe"),
])
def test_a_question_finds_its_answer(rdmadiag, words, phrase):
    assert phrase in rdmadiag.text("explain", *words.split())


def test_timers(rdmadiag):
    report = rdmadiag.json("explain", "timeout", 18)
    assert report["seconds"] == pytest.approx(1.073742, rel=1e-5)
    assert report["connectx"] == pytest.approx(14.7, rel=0.05)  # as measured in the cited study
    for code, microseconds in {0: 655360, 1: 10, 2: 20, 3: 30, 5: 60, 12: 640, 13: 960, 31: 491520}.items():
        assert rdmadiag.json("explain", "rnr-timer", code)["seconds"] == pytest.approx(microseconds / 1e6)


@pytest.mark.full
def test_every_topic_lists_its_codes_with_sources_and_answers_its_example(rdmadiag):
    rows = [line.split() for line in rdmadiag.run("explain").stdout.split("\n\n")[0].splitlines()[1:]]
    assert len(rows) == len(rdmadiag.json("explain")["topics"]) > 15
    for topic, example, *_ in rows:
        for words in ([topic], [topic, example]):
            conditions = rdmadiag.json("explain", *words)["conditions"]
            assert conditions and all(row["text"] and row["source"] for row in conditions), words
            assert rdmadiag.text("explain", *words)


@pytest.mark.parametrize("words, phrase", [
    ("statsu 5", "did you mean 'status'"),
    ("IB_WC_MW_BIND_ER", "did you mean 'MW_BIND_ERR'"),
    ("local protecton error", "did you mean 'local protection error'"),
    ("status 99", "unknown status '99'"),
    ("status 12 vendor-err 0x81", "one code at a time"),
    ("timeout 32", "unknown timeout '32'"),
    ("status 6 --opcode FROB", "LOCAL_INV"),
    ("status 6 --vendor acme", "mlx5, mlx4"),
])
def test_a_mistake_gets_a_way_out(rdmadiag, words, phrase):
    done = rdmadiag.run("explain", *words.split(), status=2)
    assert phrase in done.stderr and done.stdout == ""
