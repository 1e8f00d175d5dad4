"""Driver and firmware lines in the emitters' own formats: the true cause first, and its fix by name."""
import pytest

MLX5, MLX4 = "mlx5_core 0000:5e:00.0:", "mlx4_core 0000:82:00.0:"


def log(*lines):
    return "".join(f"[ 5000.{index:06}] {line}\n" for index, line in enumerate(lines))


def health_report(severity, name, rfr):
    prefix = f"{MLX5} print_health_info:431:(pid 0):"
    return [f"{prefix} {line}" for line in (
        f"Health issue observed, firmware internal error, severity({severity}) {name}:", "assert_var[0] 0x00000001",
        f"rfr {rfr}", f"severity {severity} ({name})", "synd 0x1: firmware internal error", "raw fw_ver 0x10230bbe")]


CASES = {
    "unassigned BAR": ("no-bar-space", "pci=realloc", [
        "pci 0000:5e:00.0: BAR 0: no space for [mem size 0x02000000 64bit pref]",
        "pci 0000:5e:00.0: BAR 0: failed to assign [mem size 0x02000000 64bit pref]",
        "mlx5_core: probe of 0000:5e:00.0 failed with error -22"]),
    "another device's BAR": ("firmware-did-not-start", "Power-cycle", [
        "pci 0000:17:00.0: BAR 0: failed to assign [mem size 0x02000000 64bit pref]",
        "mlx5_core: probe of 0000:5e:00.0 failed with error -110"]),
    "unclaimed BAR": ("no-bar-space", "pci=realloc", [
        f"{MLX4} can't enable device: BAR 0 [mem 0xfb100000-0xfb1fffff 64bit] not claimed",
        f"{MLX4} Cannot enable PCI device, aborting"]),
    "VF space": ("no-room-for-vfs", "pci=realloc", [
        f"{MLX5} not enough MMIO resources for SR-IOV",
        f"{MLX5} mlx5_sriov_enable:195:(pid 81): pci_enable_sriov failed : -12"]),
    "VF buses": ("no-room-for-vfs", "assign-busses", [
        f"{MLX4} can't enable 63 VFs (bus 83 out of range of [bus 82])",
        f"{MLX4} Failed to enable SR-IOV, continuing without SR-IOV (err = -12)"]),
    "stuck firmware": ("firmware-did-not-start", "Power-cycle", [
        f"{MLX5} wait_fw_init:202:(pid 7): Waiting for FW initialization, timeout abort in 100s",
        f"{MLX5} mlx5_function_setup:1163:(pid 7): Firmware over 120000 MS in pre-initializing state, aborting",
        "mlx5_core: probe of 0000:5e:00.0 failed with error -16"]),
    "old Chelsio firmware": ("old-firmware", "Update the firmware", [
        "cxgb4 0000:07:00.4: Card has firmware version 1.11.27, minimum supported firmware is 1.14.4."]),
    "old firmware, no device": ("old-firmware", "Update the firmware", [
        "ib_mthca 0000:04:00.0: If you have problems, try updating your HCA FW.",
        "Fatal error:  device 'mthca0': sys files not found (/sys/class/infiniband/mthca0/ports)"]),
    "old driver": ("old-driver", "newer kernel", [
        f"{MLX4} Installed FW has unsupported command interface revision 4",
        f"{MLX4} QUERY_FW command failed, aborting"]),
    "no interrupt": ("no-interrupts", "pci=nomsi", [
        f"{MLX4} command 0x31 timed out (go bit not cleared)",
        f"{MLX4} NOP command failed to generate interrupt (IRQ 16), aborting",
        "mlx4_core: probe of 0000:82:00.0 failed with error -16"]),
    "no memory": ("no-memory-to-start", "crashkernel", [
        f"{MLX5} probe_one:1962:(pid 7): mlx5_init_one failed with error code -12"]),
    "no firmware file": ("no-firmware-file", "linux-firmware", [
        "hfi1 0000:81:00.0: Direct firmware load for hfi1_dc8051.fw failed with error -2",
        "hfi1: probe of 0000:81:00.0 failed with error -5"]),
    "NFS after OFED": ("mixed-rdma-stacks", "--with-nfsrdma", [
        "rpcrdma: disagrees about version of symbol rdma_resolve_addr",
        "rpcrdma: Unknown symbol rdma_resolve_addr (err -22)"]),
    "old initramfs": ("mixed-rdma-stacks", "initramfs", [
        "mlx5_ib: no symbol version for mlx5_core_query_vendor_id",
        "modprobe: ERROR: could not insert 'mlx5_ib': Invalid argument"]),
    "kernel update": ("module-for-another-kernel", "--add-kernel-support", [
        "mlx_compat: version magic '5.15.0-91-generic SMP ' should be '5.15.0-94-generic SMP '"]),
    "Secure Boot": ("unsigned-module", "mokutil", [
        "modprobe: ERROR: could not insert 'mlx5_core': Required key not available"]),
    "power-hungry module": ("cable-fault", "less power", [
        f"{MLX5} Port module event[error]: module 0, Cable error, Power budget exceeded"]),
    "reset wanted": ("adapter-fault", "firmware", health_report(6, "INFO", 1)),
    "no heartbeat": ("adapter-fault", "firmware", [
        f"{MLX5} poll_health:801:(pid 0): device's health compromised - reached miss count",
        *health_report(6, "INFO", 0)]),
    "another port closed": ("link-down", "", ["mlx4_en: eth3: Close port called", "mlx4_en: eth2: Link Down"]),
}


@pytest.mark.parametrize("name", CASES)
def test_the_cause_and_its_fix(rdmadiag, name):
    expected, words, lines = CASES[name]
    cause = rdmadiag.incidents(log(*lines))[0]["causes"][0]
    assert cause["id"] == expected and words in cause["fix"]


@pytest.mark.parametrize("lines", [
    ["mlx4_en: eth2: Close port called", "mlx4_en: eth2: Link Down"],
    ["pci 0000:5e:00.0: BAR 0: failed to assign [mem size 0x02000000 64bit pref]",
     f"{MLX5} firmware version: 20.31.1014"],
    ["i915 0000:00:02.0: not enough MMIO resources for SR-IOV"],
    [f"{MLX5} cq_err_event_notifier:542:(pid 0): Async event for bogus CQ 0x4a1"],
    health_report(6, "INFO", 0),
    [f"{MLX5} mlx5_cmd_out_err:805:(pid 70): QUERY_VNIC_ENV(0x76f) op_mod(0x0) failed, status bad operation(0x2), "
     "syndrome (0x11ab2), err(-22)"],
], ids=["closed port", "BAR assigned later", "not an adapter", "teardown race", "informational report",
        "refused query"])
def test_no_incident(rdmadiag, lines):
    assert rdmadiag.incidents(log(*lines)) == []


@pytest.mark.parametrize("line, symptom", [
    ("__ib_umem_get: no mlock permission", "memlock"),
    ("ib_umem_get_peer: failed to map scatterlist, npages=262144", "dma_map_failed"),
    (f"{MLX5} give_pages:465:(pid 7): 262144 pages alloc time exceeded the max permitted duration",
     "out_of_resources"),
    (f"{MLX5} give_pages:385:(pid 7): Failed giving 512 pages to func:3 due to exceeding the limit:1024",
     "out_of_resources"),
    (f"{MLX5} mlx5_cmd_comp_handler:1799:(pid 0): Command polling got Event as first completion (entry idx = 0) "
     "ENABLE_HCA.", "command_timeout"),
    (f"{MLX5} mlx5_pci_link_toggle:512:(pid 7): PCIe topology is not ready after 2000 ms", "adapter_gone"),
    ("mlx5_ib: Unexpected event type 5 error type 2 on QP 0001a4", None),
])
def test_errors_that_only_ofed_prints(rdmadiag, line, symptom):
    (incident,) = rdmadiag.incidents(log(line))
    assert incident["trigger"].get("symptom") == symptom


def test_a_timeout_and_a_reset_count_once_each(rdmadiag):
    events = rdmadiag.events(log(
        f"{MLX5} wait_func_handle_exec_timeout:1104:(pid 12): cmd[3]: DESTROY_CQ(0x401) No done completion",
        f"{MLX5} wait_func:1137:(pid 12): DESTROY_CQ(0x401) timeout. Will cause a leak of a command resource",
        f"{MLX5} mlx5_health_try_recover:347:(pid 9): handling bad device here",
        f"{MLX5} mlx5_handle_bad_state:292:(pid 9): Expected to see disabled NIC but it is full driver",
        f"{MLX5} mlx5_error_sw_reset:243:(pid 9): start", f"{MLX5} reset_fw_if_needed:196:(pid 9): Issuing FW Reset",
        f"{MLX5} mlx5_health_try_recover:353:(pid 9): starting health recovery flow"))
    assert [event["symptom"] for event in events] == ["command_timeout", "adapter_reset"]
