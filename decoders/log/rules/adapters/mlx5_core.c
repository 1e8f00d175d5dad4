/* The mlx5 core driver: firmware commands, resets, modules and start-up. */
#include "base/text.h"
#include "decoders/log/rules/kernel_fix_ups.h"
#include "vendor_tables/firmware/firmware.h"

#define COMMAND "{:name}(0x{command_opcode:x})"
#define CORE "mlx5{:any}"

/* Monitoring tools query what a function may not have, on healthy hosts too. */
static bool weigh_failed_command(struct rule_match *match)
{
    enum { OP_MOD_READ = 1, STATUS_BAD_OPERATION = 2, STATUS_BAD_PARAMETER = 3 };
    struct event *event = &match->event;
    const struct command_syndrome *known = NULL;
    const char *command = code_name(&mlx5_commands, event->command_opcode.value);
    bool only_reads =
        text_starts(command, "QUERY_") || (text_equal(command, "ACCESS_REG") && opt_is(match->numbers[0], OP_MOD_READ));
    bool unsupported =
        opt_is(event->command_status, STATUS_BAD_OPERATION) || opt_is(event->command_status, STATUS_BAD_PARAMETER);

    if (event->command_syndrome.known)
        known = command_syndrome_find(event->command_syndrome.value, event->command_opcode, event->command_status);
    if ((known && known->harmless) || (only_reads && unsupported)) {
        event->symptom = SYMPTOM_HARMLESS;
        event->meaning = "the firmware refused a query of the kind that monitoring tools make";
        return true;
    }
    return weigh_command_status(match);
}

static const struct log_rule rules[] = {
    {.id = "mlx5.command-failed",
     .template = COMMAND " op_mod({0:x}) {?uid({:d}) }failed{?, status {:any}(0x{command_status:x}){?, syndrome "
                         "{?(}0x{command_syndrome:x}{?), err({errno:d})}}}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_COMMAND_FAILED,
     .meaning = "the firmware refused a command",
     .fix_up = weigh_failed_command,
     .sample = "mlx5_core 0000:5e:00.0: mlx5_cmd_out_err:808:(pid 901): CREATE_QP(0x500) op_mod(0x0) failed, status "
               "bad resource(0x5), syndrome (0x65b500), err(-22)",
     .near_miss = "mlx5_core 0000:5e:00.0: CREATE_QP(0x500) op_mod(0x0) done"},
    {.id = "mlx5.command-failed-unnamed",
     .template = "command failed, status {:any}(0x{command_status:x}), syndrome 0x{command_syndrome:x}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_COMMAND_FAILED,
     .meaning = "the firmware refused a command",
     .fix_up = weigh_command_status,
     .source = "Linux 4.4 drivers/net/ethernet/mellanox/mlx5/core/cmd.c",
     .sample = "command failed, status bad parameter(0x3), syndrome 0x3bf6f",
     .near_miss = "command failed, status 3"},
    {.id = "mlx5.command-unanswered",
     .template = COMMAND " No done completion",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_COMMAND_TIMEOUT,
     .meaning = "the firmware did not answer a command in time",
     .sample = "mlx5_core 0000:5e:00.0: wait_func_handle_exec_timeout:1104:(pid 12): cmd[3]: DESTROY_CQ(0x401) No done "
               "completion",
     .near_miss = "mlx5_core 0000:5e:00.0: cmd[0]: DESTROY_CQ(0x401) recovered after timeout"},
    {.id = "mlx5.command-timeout",
     .template = COMMAND " {|{?Async, }timeout. Will cause|canceled on out of queue timeout|timed "
                         "out while waiting for a slot|timeout while waiting for command semaphore|timeout{?.}{$}}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_COMMAND_TIMEOUT,
     .meaning = "the firmware did not answer a command in time",
     .completes = "mlx5.command-unanswered",
     .sample = "mlx5_core 0000:5e:00.0: wait_func:1137:(pid 12): DESTROY_CQ(0x401) timeout. Will cause a leak of a "
               "command resource",
     .near_miss = "mlx5_core 0000:5e:00.0: cmd[0]: DESTROY_CQ(0x401) recovered after timeout"},
    {.id = "mlx5.command-late",
     .template =
         "{|" COMMAND
         " {?Async, }recovered after timeout|Command completion arrived after timeout|Recovered {:d} EQEs on cmd_eq|"
         "Command polling got Event as first completion}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_COMMAND_TIMEOUT,
     .meaning = "a command finished only after its timeout, so an interrupt was lost or the firmware was slow",
     .sample = "mlx5_core 0000:5e:00.0: wait_func_handle_exec_timeout:1104:(pid 12): cmd[0]: QUERY_Q_COUNTER(0x773) "
               "recovered after timeout",
     .near_miss = "mlx5_core 0000:5e:00.0: device recovered"},
    {.id = "mlx5.command-queue-stuck",
     .template = "{|failed to allocate command entry|All CMD slots are stalled}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_COMMAND_TIMEOUT,
     .meaning = "every firmware command slot is taken by a command that never finished",
     .sample = "mlx5_core 0000:5e:00.0: cmd_work_handler:975:(pid 12): failed to allocate command entry",
     .near_miss = "failed to allocate command buffer"},
    {.id = "mlx5.cq-error",
     .template = "CQ error on CQN {:x}, syndrom{?e} {|0x1{detail=overrun}|0x2{detail=access violation}|{:x}}",
     .kind = EVENT_ASYNC,
     .meaning = "a completion queue overran or could not be written",
     .fields = "event=CQ_ERR",
     .sample = "mlx5_core 0000:5e:00.0: cq_err_event_notifier:538:(pid 0): CQ error on CQN 0x4a1, syndrome 0x1",
     .near_miss = "CQ error on Queue Pair 0x7efd"},
    {.id = "mlx5.stale-event",
     .template = CORE "{detail:={|Async{kind=async_event}|Completion} event for bogus {:rest}}",
     .kind = EVENT_DRIVER,
     .symptom = SYMPTOM_HARMLESS,
     .meaning = "an event arrived for an object that was already destroyed",
     .generic = true,
     .sample = "mlx5_core 0000:5e:00.0: cq_err_event_notifier:542:(pid 0): Async event for bogus CQ 0x4a1",
     .near_miss = "mlx5_core 0000:5e:00.0: Async event for CQ 0x4a1"},
    {.id = "mlx5.overheated",
     .template = "High temperature on sensors with bit set",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_OVERHEATED,
     .meaning = "the adapter or one of its modules is too hot",
     .sample =
         "mlx5_core 0000:5e:00.0: temp_warn:170:(pid 0): High temperature on sensors with bit set 0 8000000000000000",
     .near_miss = "High temperature in rack 4"},
    {.id = "mlx5.cable-plugged",
     .template = "Port module event: module {:d}, Cable plugged",
     .kind = EVENT_LINK,
     .symptom = SYMPTOM_CABLE_PLUGGED,
     .meaning = "a cable is plugged in",
     .sample = "mlx5_core 0000:5e:00.0: Port module event: module 0, Cable plugged",
     .near_miss = "mlx5_core 0000:5e:00.0: Port module event: module 0, Cable unplugged"},
    {.id = "mlx5.cable-unplugged",
     .template = "Port module event: module {:d}, Cable unplugged",
     .kind = EVENT_LINK,
     .symptom = SYMPTOM_CABLE_UNPLUGGED,
     .meaning = "the port has no cable",
     .fields = "state=down",
     .sample = "mlx5_core 0000:5e:00.1: Port module event: module 1, Cable unplugged",
     .near_miss = "mlx5_core 0000:5e:00.1: Port module event: module 1, Cable plugged"},
    {.id = "mlx5.module-hot",
     .template = "Port module event[error]: module {:d}, Cable error, High Temperature",
     .kind = EVENT_LINK,
     .symptom = SYMPTOM_CABLE_FAULT,
     .meaning = "the transceiver is too hot",
     .sample = "mlx5_core 0000:5e:00.0: Port module event[error]: module 0, Cable error, High Temperature",
     .near_miss = "mlx5_core 0000:5e:00.0: Port module event[error]: module 0, Cable error, Unknown identifier"},
    {.id = "mlx5.module-error",
     .template = "Port module event{?[error]}: module {:d}, Cable {|error|disabled}{?, {detail:rest}}",
     .kind = EVENT_LINK,
     .symptom = SYMPTOM_CABLE_FAULT,
     .meaning = "the adapter cannot use the cable or transceiver",
     .sample =
         "mlx5_core 0000:5e:00.0: Port module event[error]: module 0, Cable error, Bus stuck (I2C or data shorted)",
     .near_miss = "mlx5_core 0000:5e:00.0: Port module event: module 0, Cable plugged"},
    {.id = "mlx5.slot-power",
     .template = "{|Detected insufficient power on the PCIe slot|PCIe slot power capability was not advertised}",
     .kind = EVENT_DRIVER,
     .symptom = SYMPTOM_HARMLESS,
     .meaning = "the slot advertises little or no power, as on many healthy hosts; it matters only if a module is "
                "powered down",
     .sample =
         "mlx5_core 0000:5e:00.0: mlx5_pcie_event:299:(pid 9): Detected insufficient power on the PCIe slot (27W).",
     .near_miss = "mlx5_core 0000:5e:00.0: PCIe slot advertised sufficient power (75W)."},
    {.id = "mlx5.firmware-version",
     .template = CORE "{|firmware version|Live patch updated firmware version}: {firmware:={:d}.{:d}.{:d}}",
     .kind = EVENT_IDENTITY,
     .sample = "mlx5_core 0000:5e:00.0: firmware version: 20.31.1014",
     .near_miss = "iwlwifi 0000:02:00.0: firmware version: 46.6.1"},
    {.id = "mlx5.firmware-stuck",
     .template =
         "{detail:={|Firmware over {:d} MS in {:any}state|Firmware is not responsive|NIC IFC still {:d} after}}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_PROBE_FAILED,
     .meaning = "the firmware did not finish starting or resetting",
     .sample = "mlx5_core 0000:5e:00.0: mlx5_function_setup:1163:(pid 7): Firmware over 120000 MS in pre-initializing "
               "state, aborting",
     .near_miss = "mlx5_core 0000:5e:00.0: Firmware responds to PCI config cycles again"},
    {.id = "mlx5.firmware-slow",
     .template = "Waiting for FW {:name}, timeout abort in",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_FAILURE,
     .meaning = "the firmware is slow to start",
     .sample = "mlx5_core 0000:5e:00.0: wait_fw_init:202:(pid 7): Waiting for FW initialization, timeout abort in 100s "
               "(0x87010000)",
     .near_miss = "Waiting for FW download"},
    {.id = "mlx5.probe-failed",
     .template =
         "{detail:={|mlx5_{|load_one|init_one|pci_init|function_setup|pci_enable_device} failed with error code{?:} "
         "{errno:d}|mlx5_core{:any}probe {|of {pci:pci}|with driver mlx5_core} failed with error {errno:d}}}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_PROBE_FAILED,
     .meaning = "the driver could not bring the adapter up",
     .sample = "mlx5_core 0000:5e:00.0: probe_one:1962:(pid 7): mlx5_init_one failed with error code -110",
     .near_miss = "mlx5_core 0000:5e:00.0: mlx5_crdump_enable failed with error code -12"},
    {.id = "mlx5.start-failed",
     .template = CORE
     "{detail:={|{|enable|init|query} hca failed|Failed initializing command interface|failed to allocate {|boot|init} "
     "pages|Failed to create {?async |completion }EQs|"
     "{|set|handle}_hca_cap{?{:name}} failed|Failed to query ISSI|Cannot enable "
     "PCI device|error requesting BARs|Couldn't get PCI resources|Failed mapping initialization segment}}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_PROBE_FAILED,
     .meaning = "the driver could not bring the adapter up",
     .sample = "mlx5_core 0000:5e:00.0: mlx5_function_setup:1180:(pid 7): enable hca failed",
     .near_miss = "mlx5_core 0000:5e:00.0: enable hca"},
    {.id = "mlx5.pages",
     .template =
         CORE "{detail:={|give fail {errno:d}|failed to allocate page{$}|failed dma mapping page|page notify "
              "failed|func_id {:x}, npages {:d}, err {errno:d}|{:d} pages alloc time exceeded|Failed giving {:d} "
              "pages to func:{:d} due to exceeding the limit}}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_OUT_OF_RESOURCES,
     .meaning = "the host could not give the firmware the memory that it asked for",
     .source = "Linux 6.12 drivers/net/ethernet/mellanox/mlx5/core/pagealloc.c; MLNX_OFED 25.10",
     .sample = "mlx5_core 0000:5e:00.0: pages_work_handler:600:(pid 7): give fail -12",
     .near_miss = "mlx5_core 0000:5e:00.0: give pages"},
    {.id = "mlx5.reclaim",
     .template = "{|failed reclaiming pages|reclaim_pages err ({errno:d})|FW did not return all pages|reclaim fail "
                 "{errno:d}|tear_down_hca "
                 "failed|teardown with {|force|fast} mode failed}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_COMMAND_FAILED,
     .meaning = "the firmware did not shut down cleanly",
     .sample = "mlx5_core 0000:5e:00.0: reclaim_pages:558:(pid 7): failed reclaiming pages: err -110",
     .near_miss = "reclaiming pages"},
    {.id = "mlx5.error-state",
     .template = "handling bad device here",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_ADAPTER_RESET,
     .meaning = "the driver is taking the failed adapter down to reset it",
     .sample = "mlx5_core 0000:5e:00.0: mlx5_health_try_recover:335:(pid 7): handling bad device here",
     .near_miss = "mlx5_core 0000:5e:00.0: mlx5_error_sw_reset:245:(pid 7): end"},
    {.id = "mlx5.reset-begun",
     .template = "{|mlx5_enter_error_state|mlx5_error_sw_reset}:{:d}:(pid {:d}): start",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_ADAPTER_RESET,
     .meaning = "the driver is taking the failed adapter down to reset it",
     .completes = "mlx5.error-state",
     .source = "Linux 6.12 drivers/net/ethernet/mellanox/mlx5/core/health.c",
     .sample = "mlx5_core 0000:5e:00.0: mlx5_error_sw_reset:243:(pid 7): start",
     .near_miss = "mlx5_core 0000:5e:00.0: mlx5_error_sw_reset:245:(pid 7): end"},
    {.id = "mlx5.reset-issued",
     .template = "{|Issuing FW Reset|NIC SW reset in progress}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_ADAPTER_RESET,
     .meaning = "the driver is taking the failed adapter down to reset it",
     .completes = "mlx5.error-state mlx5.reset-begun",
     .within = 8,
     .sample = "mlx5_core 0000:5e:00.0: reset_fw_if_needed:196:(pid 7): Issuing FW Reset",
     .near_miss = "mlx5_core 0000:5e:00.0: FW Reset is not supported"},
    {.id = "mlx5.unloaded",
     .template = "Driver is in error state. Unloading",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_ADAPTER_FATAL,
     .meaning = "the driver gave the adapter up without a reset, as it does after a second failure within a minute",
     .sample =
         "mlx5_core 0000:5e:00.0: mlx5_fw_fatal_reporter_err_work:713:(pid 7): Driver is in error state. Unloading",
     .near_miss = "mlx5_core 0000:5e:00.0: Driver is unloading"},
    {.id = "mlx5.firmware-reset",
     .template = "{|PCI Sync FW Update Reset Ack. Device reset is expected|Sync Reset now. Device is going to "
                 "reset|Sync Reset Unload. Function is forced down|Got Device Reset}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_ADAPTER_RESET,
     .meaning = "a firmware reset was requested, as after an update",
     .sample =
         "mlx5_core 0000:5e:00.0: mlx5_sync_reset_now_event:470:(pid 7): Sync Reset now. Device is going to reset.",
     .near_miss = "mlx5_core 0000:5e:00.0: PCI Sync FW Update Reset Aborted."},
    {.id = "mlx5.recovered",
     .template =
         "{|health recovery succeeded|mlx5_pci_resume{:any}{|device recovered|result = {:d}, recovered|Done, err = 0}}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_ADAPTER_RECOVERED,
     .meaning = "the adapter works again",
     .sample = "mlx5_core 0000:5e:00.0: mlx5_health_try_recover:349:(pid 7): health recovery succeeded",
     .near_miss = "mlx5_core 0000:5e:00.0: health recovery failed"},
    {.id = "mlx5.recovery-failed",
     .template = "{|health recovery {|failed|flow aborted}|Cold reset is required|FW sync reset timeout after|Sync "
                 "reset {|{?command }failed|did not complete|got timeout|{|negotiation|unload} timeout}|PCI Sync FW "
                 "Update Reset Timeout|failed, no reset done}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_ADAPTER_FATAL,
     .meaning = "the adapter could not be reset",
     .sample = "mlx5_core 0000:5e:00.0: mlx5_health_try_recover:345:(pid 7): health recovery failed",
     .near_miss = "mlx5_core 0000:5e:00.0: health recovery succeeded"},
    {.id = "mlx5.channel-offline",
     .template = "{|PCI channel offline, stop waiting|PCI reads still not working|PCI link not ready ({:x}) "
                 "after|PCIe topology is not ready after|wait{|_| }vital {|timed out|failed}}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_ADAPTER_GONE,
     .meaning = "the adapter does not answer on PCIe",
     .sample = "mlx5_core 0000:5e:00.0: mlx5_health_wait_pci_up:312:(pid 7): PCI channel offline, stop waiting for PCI",
     .near_miss = "mlx5_core 0000:5e:00.0: PCI Link up"},
    {.id = "mlx5.pci-error",
     .template = "mlx5_pci_err_detected {|was called|Device state}",
     .kind = EVENT_PCIE_ERROR,
     .symptom = SYMPTOM_PCIE_UNCORRECTED,
     .meaning = "the PCI core told the driver of an uncorrected error",
     .sample = "mlx5_core 0000:5e:00.0: mlx5_pci_err_detected Device state = 1 health sensors: 1 pci_status: 1. Enter, "
               "pci channel state = 2",
     .near_miss = "mlx5_core 0000:5e:00.0: mlx5_pci_slot_reset Device state = 2 pci_status: 0. Enter"},
    {.id = "mlx5.lag",
     .template = "{detail:=Failed to {|{|activate|deactivate} {|RoCE|VF} LAG|{|create|modify} LAG (}{:rest}}",
     .kind = EVENT_DRIVER,
     .symptom = SYMPTOM_BAD_SETTING,
     .meaning = "the adapter could not bond its ports",
     .sample = "mlx5_core 0000:5e:00.0: mlx5_activate_lag:680:(pid 7): Failed to activate RoCE LAG",
     .near_miss = "mlx5_core 0000:5e:00.0: lag map: port 1:1 port 2:2"},
    {.id = "mlx5.shutdown",
     .template = CORE "Shutdown was called",
     .kind = EVENT_DRIVER,
     .symptom = SYMPTOM_SHUTDOWN,
     .meaning = "the host is shutting down",
     .generic = true,
     .sample = "mlx5_core 0000:5e:00.0: Shutdown was called",
     .near_miss = "Shutdown was called by root"},
    {.id = "mlx5.routine",
     .template = "mlx5_core {:pci}{:any}{|Rate limit: |E-Switch: |MLX5E: StrdRq|PCIe slot advertised sufficient "
                 "power|Supported tc offload range|enabling device (|Adding to iommu group|Using {:d}-bit DMA "
                 "addresses|lag map|shared_fdb:|PTM is not supported|for MSI/MSI-X|FWTracer: "
                 "|mlx5_fw_tracer_start|Flow counters bulk query|log_max_qp value in current "
                 "profile|mlx5e_tc_post_act_init|mlx5e: IPSec ESP acceleration enabled|PCIe link {|speed|width} "
                 "is|mlx5_pci_slot_reset|mlx5_pci_resume Device state|starting health recovery flow|Expected to see "
                 "disabled NIC|starting teardown|Skipping wait for vf pages stage|wait vital counter "
                 "value|{|mlx5_enter_error_state|mlx5_error_sw_reset}:{:d}:(pid {:d}): end}",
     .kind = EVENT_NONE,
     .sample = "mlx5_core 0000:5e:00.0: Rate limit: 127 rates are supported, range: 0Mbps to 97656Mbps",
     .near_miss = "mlx5_core 0000:5e:00.0: Rate limit exceeded"},
};

const struct log_rule_set mlx5_core_rules = {
    .name = "mlx5",
    LOG_RULES(rules),
    .fields = "driver=mlx5",
    .source = "Linux 6.12 drivers/net/ethernet/mellanox/mlx5/core/",
    LOG_MARKERS("mlx5_core {:pci}"),
};
