"""The iommu command's own recipe, on faults that a device really causes behind QEMU's Intel IOMMU."""
import json
import subprocess
from pathlib import Path

import pytest

EDU = "0000:00:10.0"
MACHINE = ["-device", "intel-iommu", "-device", "edu,addr=10",
           "-drive", "driver=null-co,read-zeroes=on,if=none,id=disk", "-device", "nvme,serial=lab,drive=disk"]
PROVOKE = f"""
modprobe nvme
wait_until 30 test -b /dev/nvme0n1
dd if=/dev/nvme0n1 of=/dev/null bs=64k count=8
modprobe vfio_iommu_type1 allow_unsafe_interrupts=1
modprobe vfio-pci
echo vfio-pci >/sys/bus/pci/devices/{EDU}/driver_override
echo {EDU} >/sys/bus/pci/drivers_probe
stray_dma "$(basename "$(readlink /sys/bus/pci/devices/{EDU}/iommu_group)")" {EDU}
"""
PLANTED = [("0x200000", "unmapped"), ("0x300000", "still_mapped"), ("0xbad000", "never_mapped")]


@pytest.fixture(scope="module")
def traced(lab, rdmadiag, kernel_name):
    recipe = rdmadiag.json("iommu", "--recipe")["recipe"]
    script = "\n".join(PROVOKE if line.startswith("# Provoke") else line for line in recipe)
    script = script.replace("dmesg >", "trace-cmd extract -o trace.dat\ndmesg >")
    return lab.boot(kernel_name, f"cd /out\n{script} --json >report.json\n", qemu=MACHINE, append="intel_iommu=on",
                    programs=[lab.compile(Path("stray_dma.c")), Path("/usr/bin/trace-cmd")],
                    modules=["vfio-pci", "vfio_iommu_type1", "nvme"])


def verdicts(report):
    return [(fault["fault"]["address"], fault["verdict"]) for fault in report["faults"]]


def test_each_planted_fault_gets_its_verdict(traced):
    report = json.loads(traced.text("report.json"))
    assert verdicts(report) == PLANTED
    assert report["faults"][0]["unmap"]["process"] == "stray_dma"
    assert "vfio_iommu_type1_ioctl" in report["faults"][0]["unmap"]["stack"]


def test_recipe_chooses_the_clock_of_the_log(traced):
    assert abs(json.loads(traced.text("report.json"))["trace"]["offset"]) < 0.02


def test_correct_driver_has_no_mismatch(traced, kernel_name):
    report = json.loads(traced.text("report.json"))
    assert report["mismatches"] == []
    assert report["trace"]["lists"] == traced.text("iommu.trace").count("dma_unmap_sg:")
    assert (report["trace"]["lists"] > 0) == (kernel_name == "6.12")


def test_trace_cmd_tells_the_same(traced, rdmadiag):
    text = subprocess.run(["trace-cmd", "report", "-i", traced.out / "trace.dat"], capture_output=True, check=True)
    report = rdmadiag.json("iommu", "-", traced.out / "iommu.log", stdin=text.stdout)
    assert verdicts(report) == PLANTED
    assert report["trace"]["lists"] == json.loads(traced.text("report.json"))["trace"]["lists"]
