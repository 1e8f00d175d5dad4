"""What a crash or a hang is put down to, from its stack."""
import pytest

HUNG = "INFO: task kworker/u8:2:77 blocked for more than 120 seconds."
ASLEEP = "__schedule schedule schedule_timeout wait_for_completion "


def report(headline, frames, *more):
    lines = [" {}+0x10/0x80{}".format(*(frame.replace("[", ", [") + ",").split(",")[:2]) for frame in frames.split()]
    return "\n".join([headline, *more, "Call Trace:", *lines, ""])


@pytest.mark.parametrize("log, cause, phrase", [
    (report(HUNG, ASLEEP + "__ib_drain_rq[ib_core] ib_drain_qp[ib_core] isert_wait_conn[ib_isert]"),
     "waiting-for-completion", "in __ib_drain_rq [ib_core], waiting for a completion that never came"),
    (report("", ASLEEP + "mlx5r_umr_post_send_wait[mlx5_ib]"), "waiting-for-completion", "A task hung"),
    (report(HUNG, ASLEEP + "cmd_exec[mlx5_core] mlx5_ib_destroy_qp[mlx5_ib]"), "waiting-for-firmware", "firmware"),
    (report(HUNG, ASLEEP + "ib_uverbs_remove_one[ib_uverbs]"), "waiting-for-release", "programs to close"),
    (report(HUNG, "__schedule schedule __mutex_lock rtnl_lock ipoib_remove_one[ib_ipoib]"),
     "waiting-for-another-task", "in ipoib_remove_one [ib_ipoib], waiting for the network configuration lock"),
    # It sleeps in a function of which nothing is known, whatever its callers may wait for.
    (report(HUNG, ASLEEP + "ib_novel_wait[ib_core] ib_drain_qp[ib_core]"), "hung-task", "in ib_novel_wait"),
    (report("Kernel panic - not syncing: bad ring", "dump_stack_lvl vpanic panic ib_ring_check[ib_core]"),
     "kernel-bug", "panicked in ib_ring_check"),
    (report("Oops: 0000 [#1] SMP", "__die_body page_fault_oops exc_page_fault asm_exc_page_fault kfree",
            "Workqueue: ib_cm cm_work_handler [ib_cm]"), "kernel-bug", "in kfree, under cm_work_handler [ib_cm]"),
    (report("Oops: 0000 [#1] SMP", "ib_ring_check[ib_core]", "Modules linked in: ib_core(OE) mlx_compat(OE)"),
     "foreign-driver-bug", "crashed in ib_ring_check"),
    (report("BUG: KASAN: slab-use-after-free in ib_ring_check+0x10/0x80 [ib_core]",
            "dump_stack_lvl print_report kasan_report ib_ring_check[ib_core]"), "kernel-bug", "used freed memory in"),
], ids=lambda value: value[:24] if "\n" not in value else "")
def test_the_stack_names_the_place_and_the_cause(rdmadiag, log, cause, phrase):
    incident, = rdmadiag.incidents(log)
    assert incident["causes"][0]["id"] == cause and phrase in incident["summary"]


def test_a_crash_in_the_error_path_is_a_bug_whatever_failed_first(rdmadiag):
    incident, = rdmadiag.incidents(
        "nvme nvme0: SEND for CQE 0x00000000aa failed with status transport retry counter exceeded (12)\n" +
        report("BUG: kernel NULL pointer dereference, address: 0000000000000008", "nvme_rdma_novel_done[nvme_rdma]"))
    assert (incident["causes"][0]["class"], incident["causes"][0]["confidence"]) == ("software", "likely")
