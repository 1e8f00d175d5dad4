"""The cqe command, on dumps as people paste them."""
import pytest

ZEROS = "00000000 00000000 00000000 00000000\n"
LAST_ROW = "00000000 a9005604 000000ed 0ddaffe2"
RECEIVE = {"cqe_format": "mlx5", "wc_status": 4, "syndrome": 4, "vendor_err": 0x56, "hw_syndrome": 0xa9,
           "qpn": 0xed, "side": "responder", "wqe_index": 0x0dda}
MLX4 = "0000004a 00000000 00000000 00000000 00000000 00000000 00076f02 0000005e"
MTHCA = "00000404 00000000 00000000 00000000 026b0000 00000000 00000a03 ff000000"
LAST_BYTES = bytes.fromhex(LAST_ROW)


def holds(report, wanted):
    return {key: report.get(key) for key in wanted} == wanted


@pytest.mark.parametrize("text", [
    LAST_ROW,
    ZEROS * 3 + LAST_ROW,
    ZEROS * 7 + LAST_ROW,
    ZEROS * 2 + LAST_ROW + "[1496344648.549828] another process",
    (ZEROS * 3 + LAST_ROW).replace(" ", "\n"),
    (ZEROS * 3 + LAST_ROW).replace(" ", "\u00a0"),
    "".join(f"[0] {row}\n" for row in (ZEROS * 3 + LAST_ROW).splitlines()),
    "00" * 48 + LAST_BYTES.hex(),
    "??" * 48 + LAST_BYTES.hex(),
    ", ".join(f"0x{byte:02x}" for byte in LAST_BYTES),
    "[  408.380192] 00000030: " + LAST_BYTES.hex(" "),
    "00000070: " + LAST_BYTES.hex(" "),
    "> 00000030: " + LAST_BYTES[:13].hex(" ") + "\n> " + LAST_BYTES[13:].hex(" "),
    "00000000  " + bytes(16).hex(" ") + "  |....|\n*\n00000030  " + LAST_BYTES.hex(" ") + "  |..V.|\n00000040\n",
    " ".join(f"{offset:08x}: {bytes(16).hex(' ')}" for offset in (0, 16, 32)) + " 00000030: " + LAST_BYTES.hex(" "),
])
def test_every_way_to_paste_one_cqe(rdmadiag, text):
    assert holds(rdmadiag.json("cqe", stdin=text), RECEIVE)
    assert rdmadiag.run("cqe", stdin=text).stderr == ""


def test_arguments_and_files(rdmadiag, tmp_path):
    (tmp_path / "dump").write_text(LAST_ROW)
    assert holds(rdmadiag.json("cqe", *LAST_ROW.split()), RECEIVE)
    assert holds(rdmadiag.json("cqe", tmp_path / "dump"), RECEIVE)


def test_the_first_screen_has_the_meaning_and_each_field(rdmadiag):
    screen = rdmadiag.run("cqe", LAST_ROW, env={"COLUMNS": "80"}).stdout.splitlines()[:24]
    screen = " ".join(" ".join(screen).split())
    for phrase in ("a receive on QP 0xed", "local protection error", "failed DMA", "[field:1]", "54 56 vendor_err",
                   "56 00 WQE opcode not valid on the responder side"):
        assert phrase in screen


def test_causes_are_narrowed_by_vendor_code_side_and_opcode(rdmadiag):
    receive = rdmadiag.json("cqe", LAST_ROW)
    assert receive["causes"][0]["class"] == "dma" and "wqe_opcode" not in receive
    assert all(cause["confidence"] != "certain" and cause["evidence"] for cause in receive["causes"])

    def local_write_is_a_cause(opcode):
        causes = rdmadiag.json("cqe", f"00000000 00005404 {opcode}00012c 000100d2")["causes"]
        return any("LOCAL_WRITE" in cause["text"] for cause in causes)
    assert local_write_is_a_cause("10") and not local_write_is_a_cause("08")


def test_an_unknown_vendor_code_is_called_unknown(rdmadiag):
    assert "0x54 is unknown" in rdmadiag.text("cqe", "00000000 00005404 0a00012c 000100d2")


@pytest.mark.parametrize("text, wanted", [
    (MLX4, {"cqe_format": "mlx4", "qpn": 0x4a, "wqe_index": 7, "vendor_err": 0x6f, "wc_status": 2,
            "side": "requester"}),
    (ZEROS * 2 + MLX4, {"cqe_format": "mlx4", "qpn": 0x4a}),
    (MTHCA, {"cqe_format": "mthca", "qpn": 0x404, "vendor_err": 0x6b, "wc_status": 2, "side": "requester"}),
    ("cxgb4 err cqe 004000c30000005c 0000000000000136 0000000000000000 8000000000000000",
     {"cqe_format": "cxgb4", "qpn": 1024, "syndrome": 6, "wc_status": 1, "side": "responder", "operation": "RECV"}),
    ("004010fb00000000 0000a10000000300 0000000000000000 0000000000000000 - " + "0000000000000000 " * 4,
     {"cqe_format": "cxgb4", "qpn": 1025, "syndrome": 7, "wc_status": 6, "operation": "LOCAL_INV"}),
])
def test_the_other_formats(rdmadiag, text, wanted):
    assert holds(rdmadiag.json("cqe", stdin=text), wanted)


def test_several_dumps_among_other_lines(rdmadiag):
    log = ("mlx5_0:dump_cqe:275:(pid 0): dump error cqe\n" + ZEROS * 2 + "scsi host2: reconnecting\n" + LAST_ROW
           + "\nWQE DUMP: WQ size 1024\n00000000: " + LAST_BYTES.hex(" ")
           + "\npcieport 0000:00:01.0:   TLP Header: " + LAST_ROW
           + "\nmlx4_core 0000:04:00.0: CQE contents " + MLX4 + "\n")
    report = rdmadiag.json("cqe", stdin=log)
    assert holds(report, RECEIVE)
    assert [(cqe["cqe_format"], cqe["line"]) for cqe in report["further_cqes"]] == [("mlx4", 9)]


def test_a_dump_that_fits_two_vendors_needs_a_choice(rdmadiag):
    both = "00000404 00000000 00000000 00000000 026b0000 00000000 00076f04 ff00005e"
    message = rdmadiag.run("cqe", both, status=2).stderr
    assert "mlx4 and mthca" in message and "--vendor" in message
    assert rdmadiag.json("cqe", both, "--vendor", "mlx4")["wc_status"] == 4
    assert rdmadiag.json("cqe", both, "--vendor", "mthca")["wc_status"] == 2


@pytest.mark.parametrize("words, phrase", [
    ([ZEROS * 4], "all zeros"),
    (["deadbeef " * 16], "fits no error CQE"),
    (["00000000 a9005604 000000ed"], "12 bytes"),
    ([ZEROS * 3 + "00000000 00000000 000000ed 0000ffc0"], "signature"),
    (["--vendor", "mlx5", MLX4], "but fits mlx4"),
    (["--vendor", "ConnectX-5", MLX4], "is no mlx5 error CQE"),
    (["no-such-dump.txt"], "cannot open no-such-dump.txt"),
    (["hello"], "found no hex dump"),
    ([], "found no hex dump"),
])
def test_what_is_no_cqe_gets_a_reason(rdmadiag, words, phrase):
    done = rdmadiag.run("cqe", *words, status=2)
    assert phrase in done.stderr and done.stdout == ""


def test_a_bad_dump_hides_no_good_one(rdmadiag):
    done = rdmadiag.run("cqe", stdin="dump error cqe\n" + ZEROS + "dump error cqe\n" + LAST_ROW)
    assert "line 2" in done.stderr and "QP 0xed" in done.stdout
