"""The iommu command, on a real trace and on traces that we write in the formats of the kernel's headers."""
import gzip

import pytest

PAGE = 0xffe00000
ADAPTER = "0000:3b:00.0"
DISK = "0000:5e:00.0"


def record(time, text, cpu=0, task="kworker/0:1-77"):
    stamp = f"{time:.6f}" if isinstance(time, float) else time
    return f"{task:>22} [{cpu:03}] d.h1. {stamp:>12}: {text}\n"


def mapped(time, address=PAGE, size=4096, **where):
    return record(time, f"map: IOMMU: iova=0x{address:016x} - 0x{address + size:016x} paddr=0x{0x1234000:016x} "
                        f"size={size}", **where)


def unmapped(time, address=PAGE, size=4096, **where):
    return record(time, f"unmap: IOMMU: iova=0x{address:016x} - 0x{address + size:016x} size={size} "
                        f"unmapped_size={size}", **where)


def mapped_for(device, time):
    return mapped(time) + record(time, f"dma_map_page: {device} dir=TO_DEVICE dma_addr={PAGE:x} size=4096 "
                                       "phys_addr=1234000 attrs=")


def unmapped_for(device, time):
    return unmapped(time) + record(time, f"dma_unmap_page: {device} dir=TO_DEVICE dma_addr={PAGE:x} size=4096 attrs=")


def message(address=PAGE):
    return (f"DMAR: [DMA Write NO_PASID] Request device [3b:00.0] fault addr 0x{address:x} [fault reason 0x05] "
            "PTE Write access is not set")


def fault(time=100.0, address=PAGE):
    return f"[{time:12.6f}] {message(address)}\n"


def seen(time, address=PAGE):
    return record(time, f"console: {message(address)}")


def pages(count):
    return "{" + ",".join(hex(0x10000 + 0x2000 * i) for i in range(count)) + "}"


def list_mapped(time, entries, counts=None):
    counts = f"nents={entries}/{entries} ents=1/1 " if counts is None else counts
    return record(time, f"dma_map_sg: {ADAPTER} dir=TO_DEVICE {counts}dma_addrs={{0xfff00000}} sizes={{0x4000}} "
                        f"phys_addrs={pages(entries)} attrs=")


def list_unmapped(time, entries):
    return record(time, f"dma_unmap_sg: {ADAPTER} dir=TO_DEVICE phys_addrs={pages(entries)} attrs=")


START = mapped(50.0, 0x1000)
END = unmapped(150.0, 0x1000)
WRAPPED = "# entries-in-buffer/entries-written: 4/900   #P:2\n"


@pytest.fixture
def judge(rdmadiag, tmp_path):
    def run(trace, log=fault(), *words):
        (tmp_path / "log").write_text(log)
        return rdmadiag.json("iommu", "-", tmp_path / "log", *words, stdin=trace)
    return run


def outcome(report):
    return [found.get("reason", found["verdict"]) for found in report["faults"]]


@pytest.mark.parametrize("trace", ["examples/iommu.trace", "tests/fixtures/iommu/trace-cmd-report.txt"])
def test_real_trace_gives_what_was_planted(rdmadiag, root, trace):
    report = rdmadiag.json("iommu", root / trace, root / "examples/iommu.log")
    assert outcome(report) == ["unmapped", "still_mapped", "never_mapped"]
    assert report["faults"][0]["unmap"]["process"] == "stray_dma"
    assert "vfio_unmap_unpin vfio_remove_dma" in report["faults"][0]["unmap"]["stack"]
    assert report["trace"]["lists"] == 1 and report["mismatches"] == []
    # The log's "sched_clock: Marking stable" line gives -199604794 ns.
    assert report["trace"]["offset"] == pytest.approx(0.1996, abs=0.001)


def test_real_clocks_differ_enough_to_mislead(judge, root):
    trace = "".join(line for line in (root / "examples/iommu.trace").open() if "console:" not in line)
    log = (root / "examples/iommu.log").read_text()
    assert outcome(judge(trace, log))[0] == "clocks"
    assert outcome(judge(trace, log, "--offset", "0.2"))[0] == "unmapped"


@pytest.mark.parametrize("expected, middle", [
    ("never_mapped", ""),
    ("never_mapped", mapped(90.0, PAGE - 4096) + mapped(90.0, PAGE + 4096)),
    ("never_mapped", mapped(120.0)),
    ("never_mapped", mapped_for(DISK, 90.0) + unmapped_for(DISK, 95.0)),
    ("still_mapped", mapped(90.0)),
    ("still_mapped", mapped(90.0, PAGE - 8192, 16384) + unmapped(95.0, PAGE - 8192, 8192)),
    ("still_mapped", mapped(80.0) + unmapped(85.0) + mapped(90.0) + unmapped(110.0)),
    ("still_mapped", mapped(90.0) + unmapped(95.0).replace("unmapped_size=4096", "unmapped_size=0")),
    ("unmapped", mapped(90.0) + unmapped(99.9999)),
    ("unmapped", unmapped(95.0)),
    ("unmapped", mapped_for(ADAPTER, 80.0) + mapped_for(DISK, 85.0) + unmapped_for(ADAPTER, 90.0)),
    ("unmapped", "CPU:0 [LOST 9 EVENTS]\n" + mapped(90.0) + unmapped(95.0)),
    ("domains", mapped(80.0) + mapped(85.0) + unmapped(90.0)),
    ("domains", mapped(80.0) + unmapped(85.0) + unmapped(90.0)),
    ("timing", mapped(80.0) + unmapped(99.9995) + mapped(99.9998)),
    ("clocks", mapped(80.0) + unmapped(100.1)),
    ("starts_late", unmapped(90.0, PAGE - 0x10000)),
    ("lost_events", mapped(90.0) + "CPU:0 [LOST 9 EVENTS]\n"),
    ("lost_events", mapped(90.0) + "CPU:1 [9 EVENTS DROPPED]\n" + mapped(95.0, 0x5000, cpu=1)),
    ("lost_events", mapped(90.0) + unmapped(95.0)[:70] + "\n"),
])
@pytest.mark.sampled
def test_history_decides(judge, expected, middle):
    assert outcome(judge(START + middle + END)) == [expected]


@pytest.mark.parametrize("expected, trace", [
    ("starts_late", mapped(120.0)),
    ("ends_early", mapped(10.0) + unmapped(20.0)),
    ("no_mappings", record(90.0, "sched_switch: a ==> b")),
    ("lost_events", WRAPPED + START + END),
    ("lost_events", WRAPPED + mapped(90.0) + "##### CPU 1 buffer started ####\n" + mapped(95.0, 0x5000, cpu=1)),
    ("unmapped", WRAPPED + mapped(90.0) + unmapped(95.0)),
    ("clocks", mapped(9000000) + unmapped(9500000)),
    ("unmapped", mapped(9000000) + unmapped(9500000) + seen(9600000)),
    ("unmapped", mapped(7090.0) + unmapped(7095.0) + seen(7100.0) + mapped(7100.1)),
    ("unmapped", mapped(7090.0) + unmapped(7095.0)
     + record(7100.0, f"io_page_fault: IOMMU:mlx5_core {ADAPTER} iova=0x{PAGE:016x} flags=0x0001")),
])
def test_coverage_and_clocks_decide(judge, expected, trace):
    assert outcome(judge(trace)) == [expected]


def test_log_without_uptime_needs_the_trace_to_see_the_fault(judge):
    log = f"Jan  1 10:00:00 n1 kernel: {message()}\n"
    assert outcome(judge(mapped(90.0) + unmapped(95.0), log)) == ["clocks"]
    assert outcome(judge(mapped(90.0) + unmapped(95.0) + seen(96.0), log)) == ["unmapped"]


def test_repeated_faults_pair_with_their_own_sightings(judge):
    trace = mapped(1095.0) + seen(1100.0) + unmapped(1101.0) + seen(1103.0)
    assert outcome(judge(trace, fault(20.0) + fault(100.0) + fault(103.0))) == [
        "starts_late", "still_mapped", "unmapped"]


def test_amd_address_within_a_page(judge):
    log = (f"[  100.000000] mlx5_core {ADAPTER}: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x0012 "
           f"address=0x{PAGE + 0x840:x} flags=0x0020]\n")
    assert outcome(judge(mapped(90.0) + unmapped(95.0), log)) == ["unmapped"]


def test_only_a_named_device_and_a_shared_clock_are_certain(judge):
    named = mapped_for(ADAPTER, 90.0) + unmapped_for(ADAPTER, 95.0)
    traces = [named + seen(100.0), named, mapped(90.0) + unmapped(95.0) + seen(100.0)]
    assert [judge(trace)["faults"][0]["confidence"] for trace in traces] == ["certain", "likely", "likely"]


def test_task_names_and_older_formats(judge):
    trace = (f" my [job]-a-5 (    5) [002] 90.000000: map: IOMMU: iova=0x{PAGE:016x} paddr=0x1000 size=0x2000\r\n"
             f" my [job]-a-5 (    5) [002] 95.000000: unmap: IOMMU: iova=0x{PAGE:016x} size=0x2000")
    unmap = judge(trace, fault(address=PAGE + 4096))["faults"][0]["unmap"]
    assert (unmap["process"], unmap["pid"], unmap["cpu"], unmap["size"]) == ("my [job]-a", 5, 2, 8192)


@pytest.mark.parametrize("trace, expected", [
    (list_mapped(1.0, 4) + list_unmapped(2.0, 4), []),
    (list_mapped(1.0, 4) + list_unmapped(2.0, 1), [(4, 1)]),
    (list_mapped(1.0, 4, counts="") + list_unmapped(2.0, 3), [(4, 3)]),
    (list_mapped(1.0, 128, counts="nents=128/300 ents=1/1 [TRUNCATED] ") + list_unmapped(2.0, 300), []),
    (list_mapped(1.0, 4) + list_mapped(1.5, 2) + list_unmapped(2.0, 4) + list_unmapped(3.0, 2), []),
    (list_mapped(1.0, 4) + "CPU:0 [LOST 2 EVENTS]\n" + list_unmapped(2.0, 2), []),
    (list_mapped(1.0, 4) + list_unmapped(2.0, 4)[:-25] + "\n", []),
])
def test_list_counts(judge, trace, expected):
    found = judge(trace, "no fault here\n")["mismatches"]
    assert [(mismatch["mapped_entries"], mismatch["unmapped_entries"]) for mismatch in found] == expected


def test_text_names_the_returned_count_and_groups_faults(rdmadiag, tmp_path):
    trace = list_mapped(1.0, 4) + list_unmapped(2.0, 1) + mapped(90.0, size=8192) + unmapped(95.0, size=8192)
    (tmp_path / "trace.gz").write_bytes(gzip.compress(trace.encode()))
    text = rdmadiag.text("iommu", tmp_path / "trace.gz", "-", stdin=fault() + fault(100.1, PAGE + 4096))
    assert "already unmapped (likely), and 1 more like it" in text
    assert "Unmapped 5 s earlier by kworker/0:1[77]" in text
    assert "the count which dma_map_sg() returned" in text


@pytest.mark.full
def test_every_truncation_of_a_real_trace_is_read(rdmadiag, root):
    trace = (root / "examples/iommu.trace").read_bytes()
    for size in range(1000, len(trace), 211):
        report = rdmadiag.json("iommu", "-", root / "examples/iommu.log", stdin=trace[:size])
        assert len(report["faults"]) == 3


@pytest.mark.parametrize("trace, words, complaint", [
    (fault(), [], "not the text of a kernel trace"),
    (b"\x17\x08Dtracing7\0", [], "trace-cmd report"),
    (START, ["--offset", "soon"], "--offset takes seconds"),
    (START, ["third"], "give a trace and a log"),
])
def test_bad_input_is_named(rdmadiag, root, trace, words, complaint):
    done = rdmadiag.run("iommu", "-", root / "examples/iommu.log", *words, stdin=trace, status=2)
    assert complaint in done.stderr and done.stdout == ""
