/* HiSilicon's RoCE driver, which logs under the Ethernet driver's name, hns3. */
#include "decoders/log/rules/kernel.h"

static const struct log_rule rules[] = {
    {.id = "hns.completion",
     .template = "error cqe status 0x{syndrome:x}:",
     .kind = EVENT_COMPLETION,
     .fix_up = status_from_own_syndrome,
     .sample = "hns3 0000:7d:00.0 hns_0: error cqe status 0x15:",
     .near_miss = "hns3 0000:7d:00.0 hns_0: cqe status 0x0"},
    {.id = "hns.command-timeout",
     .template = "{|[cmd]{? }token {:x} mailbox {command_opcode:x} timeout|hw run cmd "
                 "TIMEDOUT|[cmd]wait_for_completion_timeout timeout|failed to wait mbox status|CMDQ move tail from "
                 "{:d} to {:d}}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_COMMAND_TIMEOUT,
     .meaning = "the firmware did not answer a command in time",
     .sample = "hns3 0000:7d:00.0: [cmd] token 0x14e mailbox 0x20 timeout.",
     .near_miss = "hns3 0000:7d:00.0: [cmd] token 0x14e mailbox 0x20 error -5."},
    {.id = "hns.command-failed",
     .template = "{|[cmd]{? }token {:x} mailbox {command_opcode:x} error {errno:d}|failed to post mailbox{? "
                 "{command_opcode:x} in}|Cmdq IO error, opcode = {command_opcode:x}, return = {command_status:i}|event "
                 "mod cmd process error|Post mailbox fail(}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_COMMAND_FAILED,
     .meaning = "a firmware command failed",
     .sample = "hns3 0000:7d:00.0: Cmdq IO error, opcode = 0x8504, return = 0x2.",
     .near_miss = "hns3 0000:7d:00.0: Cmdq opcode = 0x8504"},
    {.id = "hns.object-failed",
     .template = "hns_{:d}: {detail:={|set HEM {:any}failed|failed to {|set gid|alloc mtpt|modify "
                 "QP|create|destroy|process cmd}}{:rest}}",
     .kind = EVENT_DRIVER,
     .symptom = SYMPTOM_COMMAND_FAILED,
     .meaning = "the adapter could not create or change an object",
     .sample = "hns3 0000:7d:00.0 hns_0: failed to modify QP, ret = -16.",
     .near_miss = "hns3 0000:7d:00.0 hns_0: modify QP"},
    {.id = "hns.qp-error",
     .template = "hns{:any}{|invalid request local work queue {?{qpn:x} }error{event=QP_REQ_ERR}|local access "
                 "violation work queue {?{qpn:x} }error{event=QP_ACCESS_ERR}|local work queue {?{qpn:x} "
                 "}catast{?rophic} error{event=QP_FATAL}}",
     .kind = EVENT_ASYNC,
     .meaning = "the adapter moved a QP to the error state",
     .sample = "hns3 0000:7d:00.0 hns_0: local access violation work queue 0x1a error, sub_event type is: 2",
     .near_miss = "hns3 0000:7d:00.0 hns_0: local work queue 0x1a drained"},
    {.id = "hns.queue-error",
     .template = "hns{:any}{|CQ {:x} {|overflow{detail=overrun}|access err{detail=access violation}}{event=CQ_ERR}|SRQ "
                 "catas error{event=SRQ_ERR}|path migration failed{event=PATH_MIG_ERR}}",
     .kind = EVENT_ASYNC,
     .sample = "hns3 0000:7d:00.0 hns_0: CQ 0x4 overflow",
     .near_miss = "hns3 0000:7d:00.0 hns_0: CQ 0x4 created"},
    {.id = "hns.overflow",
     .template = "hns{:any}{detail:={|AEQ overflow|DB overflow|ECC UCERR ALARM|In reset process RoCE reinit failed}}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_ADAPTER_FATAL,
     .meaning = "the adapter reported an internal error",
     .sample = "hns3 0000:7d:00.0: AEQ overflow!",
     .near_miss = "hns3 0000:7d:00.0: AEQ created"},
    {.id = "hns.reset",
     .template = "{|In reset process RoCE client {|uninit|reinit}|Device is busy in resetting state|func clear is "
                 "pending, device in resetting|hns{:any}function level reset.}",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_ADAPTER_RESET,
     .meaning = "the adapter is being reset",
     .sample = "hns3 0000:7d:00.0: In reset process RoCE client uninit.",
     .near_miss = "hns3 0000:7d:00.0: Reset done, RoCE client reinit finished."},
    {.id = "hns.reset-done",
     .template = "Reset done, RoCE client reinit finished",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_ADAPTER_RECOVERED,
     .meaning = "the driver finished the reset",
     .sample = "hns3 0000:7d:00.0: reset done, RoCE client reinit finished.",
     .near_miss = "hns3 0000:7d:00.0: In reset process RoCE client reinit."},
    {.id = "hns.probe-failed",
     .template = "RoCE {|Engine|instance} init failed",
     .kind = EVENT_FIRMWARE,
     .symptom = SYMPTOM_PROBE_FAILED,
     .meaning = "the driver could not bring the adapter up",
     .sample = "hns3 0000:7d:00.0: RoCE instance init failed! ret = -110",
     .near_miss = "hns3 0000:7d:00.0: RoCE instance init done"},
};

const struct log_rule_set hns_rules = {
    .name = "hns",
    LOG_RULES(rules),
    .fields = "driver=hns",
    .source = "Linux 6.12 drivers/infiniband/hw/hns/",
    .context = "{device:=hns_{:d}}:",
    LOG_MARKERS("hns3 0000:{:word} hns_{:d}:", "hns_roce:"),
};
