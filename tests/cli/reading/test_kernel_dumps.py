"""CQE dumps in logs. Each dump is built here from the field values, by the layouts of the drivers' structs."""
import struct

import pytest

FIELDS = {"wc_status": 4, "syndrome": 4, "vendor_err": 0x52, "hw_syndrome": 0x93, "qpn": 0x1a4, "wqe_index": 0x307,
          "side": "requester", "cqe_format": "mlx5"}
HEADER = "infiniband mlx5_1: dump_cqe:272:(pid 0): dump error cqe"


def mlx5_cqe(syndrome=4, vendor=0x52, qpn=0x1a4, opcode=0xd2):
    """struct mlx5_err_cqe"""
    return bytes(52) + struct.pack(">BBBBIHBB", 0x93, 0, vendor, syndrome, 0x0a << 24 | qpn, 0x307, 0x5c, opcode)


def word_rows(data):
    return [data[at:at + 16].hex(" ", 4) for at in range(0, len(data), 16)]


def byte_rows(data, shape="{at:08x}: {row}"):
    return [shape.format(at=at, row=data[at:at + 16].hex(" ")) for at in range(0, len(data), 16)]


def completions(rdmadiag, lines):
    return [event for event in rdmadiag.events("\n".join(lines) + "\n") if event["kind"] == "completion"]


def holds(event, **fields):
    return {key: event.get(key) for key in fields} == fields


WORDS, BYTES = word_rows(mlx5_cqe()), byte_rows(mlx5_cqe())
SHAPES = {
    "kernel words": ["mlx5_1:dump_cqe:262:(pid 0): dump error cqe", *WORDS],
    "MLNX_OFED": ["mlx5_warn:mlx5_1:dump_cqe:257:(pid 0): dump error cqe", *WORDS],
    "kernel bytes": [HEADER, *BYTES],
    "two announcing lines": ["infiniband mlx5_1: mlx5_handle_error_cqe:332:(pid 0): WC error: 4, Message: local "
                             "protection error", HEADER, *BYTES],
    "prefixed rows": ["infiniband mlx5_1: dump_cqe:277:(pid 0): WC error: 4, Message: local protection error",
                      *byte_rows(mlx5_cqe(), "cqe_dump: {at:08x}: {row}")],
    "libmlx5": ["mlx5: node07: got completion with error:", *WORDS],
    "FreeBSD": ["mce0: ERR: mlx5e_dump_err_cqe:1: Error CQE on CQN 0x41f, CI 0x12, QN 0x1a4, OPCODE 0xd, SYNDROME 0x4, "
                "VENDOR SYNDROME 0x52", *byte_rows(mlx5_cqe(), "[{at:#x}] {row}")],
    "DPDK": ["MLX5 Error CQE: at [0x7f0000001000], len=64",
             *(row.upper() + " | ................" for row in BYTES)],
    "no header": WORDS,
    "no header, with offsets": BYTES,
    "only the last row": [HEADER, WORDS[3]],
    "a row missing": [HEADER, *WORDS[1:]],
    "other lines inside": [HEADER, "eth0: something else", *BYTES[:2], "usb 1-1: reset", *BYTES[2:]],
    "glued to the next message": [HEADER, *WORDS[:3], WORDS[3] + "[1700000000.123456] [node07:41:0] done"],
    "joined into one line": [" ".join([HEADER, *WORDS])],
    "joined, with stamps": [" ".join(f"[  12.00000{i}] {line}" for i, line in enumerate([HEADER, *BYTES]))],
    "wrapped": [HEADER, *(part for row in BYTES for part in (row[:45], row[46:]))],
    "a zero too many": [HEADER, *BYTES[:3], BYTES[3].replace(": ", ": 00 ")],
    "a zero too few": [HEADER, *BYTES[:3], BYTES[3].replace(": 00 ", ": ")],
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.sampled
def test_every_shape_is_one_event_with_the_same_fields(rdmadiag, shape):
    [event] = completions(rdmadiag, SHAPES[shape])
    assert holds(event, line=1, **FIELDS)


def test_lost_rows_are_marked_and_not_invented(rdmadiag):
    [whole], [partial] = (completions(rdmadiag, SHAPES[shape]) for shape in ("kernel bytes", "a row missing"))
    assert whole["cqe"] == mlx5_cqe().hex()
    assert partial["cqe"] == "??" * 48 + mlx5_cqe()[48:].hex()


@pytest.mark.parametrize("interleaved", [False, True])
def test_two_headers_before_two_bodies(rdmadiag, interleaved):
    first, second = byte_rows(mlx5_cqe(qpn=1)), byte_rows(mlx5_cqe(qpn=2))
    rows = [row for pair in zip(first, second) for row in pair] if interleaved else first + second
    events = completions(rdmadiag, [HEADER, HEADER.replace("mlx5_1", "mlx5_2"), *rows])
    assert [(event["device"], event["qpn"]) for event in events] == [("mlx5_1", 1), ("mlx5_2", 2)]


def test_a_dump_cut_short_does_not_take_the_next_one(rdmadiag):
    cut, whole = completions(rdmadiag, [HEADER, *WORDS[:2], HEADER.replace("mlx5_1", "mlx5_2"), *WORDS])
    assert holds(cut, device="mlx5_1", wc_status=None)
    assert holds(whole, device="mlx5_2", **FIELDS)


def test_a_body_goes_to_the_header_whose_status_it_has(rdmadiag):
    announce = "infiniband mlx5_{}: dump_cqe:277:(pid 0): WC error: {}, Message: some error"
    events = completions(rdmadiag, [announce.format(0, 6), announce.format(1, 4), *BYTES])
    assert [(event["wc_status"], event.get("qpn")) for event in events] == [(6, None), (4, 0x1a4)]


def test_a_ring_gives_each_error_and_no_good_entry(rdmadiag):
    ring = bytes(63) + b"\x00" + mlx5_cqe(qpn=7) + bytes(63) + b"\xf1" + mlx5_cqe(syndrome=5, vendor=0xf9, qpn=7)
    events = completions(rdmadiag, ["MLX5 Error CQ: at [0x7f0000001000], len=256", *byte_rows(ring)])
    assert [event["wc_status"] for event in events] == [4, 5]


@pytest.mark.parametrize("lines", [
    ["WQE DUMP: WQ size 1024 WQ cur size 0, WQE index 0x3, len: 64", *BYTES],
    ["mlx4_en: eth2: Related WQE - qpn 0x21c, wqe index 0x3, wqe size 0x40", *BYTES],
    ["pcieport 0000:00:03.1: AER:   TLP Header: " + WORDS[3]],
    byte_rows(bytes(range(48)) + bytes(16)),
    word_rows(mlx5_cqe(opcode=0x20)),
])
def test_rows_that_are_no_error_cqe(rdmadiag, lines):
    assert completions(rdmadiag, lines) == []


def test_mlx4_header_and_contents(rdmadiag):
    cqe = struct.pack(">I20xHBB3xB", 0x4b, 0x1f, 0x6f, 2, 0x5e)  # struct mlx4_err_cqe
    [event] = completions(rdmadiag, [
        "<mlx4_ib> mlx4_ib_handle_error_cqe: local QP operation err (QPN 00004b, WQE index 1f, vendor syndrome 6f, "
        "opcode = 5e)", "<mlx4_ib> dump_cqe: CQE contents " + cqe.hex(" ", 4)])
    assert holds(event, cqe=cqe.hex(), cqe_format="mlx4", qpn=0x4b, wqe_index=0x1f, vendor_err=0x6f, wc_status=2)


def test_libmlx4_swaps_the_index(rdmadiag):
    [event] = completions(rdmadiag, [
        "mlx4: local QP operation err (QPN 0c004b, WQE index 9a9e0000, vendor syndrome 6f, opcode = 1e)"])
    assert holds(event, wqe_index=0x9a9e, side="responder")


def test_mthca_from_the_library_and_from_the_kernel(rdmadiag):
    cqe = struct.pack(">I12xBBH4xIB3x", 0xa0405, 2, 0x6b, 0, 0x103, 0xff)  # struct mthca_err_cqe
    library = ["local QP operation err (QPN 0a0405, WQE @ 00000103, CQN 000084, index 7)",
               *(f"  [{at:2x}] {cqe[at:at + 4].hex()}" for at in range(0, 32, 4))]
    for lines in library, ["CQE contents " + cqe.hex(" ", 4)]:
        [event] = completions(rdmadiag, lines)
        assert holds(event, cqe_format="mthca", qpn=0xa0405, vendor_err=0x6b, side="requester", cqe=cqe.hex())


def test_libcxgb4_prints_a_long_cqe_in_two_lines(rdmadiag):
    cqe = struct.pack(">II", 1034 << 12 | 6 << 5 | 3, 92) + bytes(55) + b"\x07"  # struct t4_cqe
    lines = ["rping: cxgb4 err cqe " + half.hex(" ", 8) for half in (cqe[:32], cqe[32:])]
    [event] = completions(rdmadiag, lines)
    assert holds(event, cqe=cqe.hex(), qpn=1034, syndrome=6, side="responder")
    assert len(completions(rdmadiag, [lines[0], lines[0]])) == 2
