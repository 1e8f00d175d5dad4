#include "diagnosis/history/storage_facts.h"

#include <string.h>

#include "base/text.h"

enum { MOST_NAMES = 4096, LOGOUT_SECONDS = 2, ISCSI_ERR_CONN_FAILED = 1011 };

void storage_facts_deinit(struct storage_facts *facts)
{
    map_deinit(&facts->fabrics_controllers);
    map_deinit(&facts->rdma_scsi_hosts);
    map_deinit(&facts->scsi_disks);
}

static void remember(struct map *names, const char *name, void *value)
{
    if (name && names->entries.count < MOST_NAMES)
        *map_slot(names, name) = value;
}

static bool follows_closing(const struct storage_facts *facts, const struct log_time *when)
{
    struct opt_real since = log_time_seconds(&facts->disk_closed_at, when);
    return since.known && since.value >= 0 && since.value <= LOGOUT_SECONDS;
}

void storage_facts_learn(struct storage_facts *facts, const struct event *event, const struct log_time *when)
{
    static char not_rdma;
    if (text_equal(event->ulp, "nvme")) {
        /* Storms are made of these. */
        if (event->kind == EVENT_COMPLETION)
            return;
        if (text_equal(event->rule, "nvme.connected") || text_equal(event->rule, "nvme.removed"))
            remember(&facts->fabrics_controllers, event->connection, facts);
        facts->other_nvme_transport |=
            text_equal(event->rule, "nvme.other-transport") || text_equal(event->rule, "nvme.tcp-connect-failed") ||
            (text_equal(event->rule, "nvme.timeout-any-transport") && !text_contains(event->text, "timeout,"));
    } else if (text_in_words(event->ulp, "iser isert srp") && !event->generic) {
        facts->iser |= !text_equal(event->ulp, "srp");
        if (text_starts(event->connection, "host"))
            remember(&facts->rdma_scsi_hosts, event->connection + strlen("host"), facts);
        remember(&facts->scsi_disks, event->disk, facts);
    } else if (event->disk && event->detail && text_equal(event->rule, "block.scsi-disk")) {
        remember(&facts->scsi_disks, event->disk,
                 map_get(&facts->rdma_scsi_hosts, event->detail) ? (void *)facts : &not_rdma);
    } else if (event->disk && text_equal(event->rule, "block.scsi-disk-closed") &&
               !opt_is(storage_facts_disk_is_rdma(facts, event->disk), 0)) {
        facts->disks_closed = follows_closing(facts, when) ? facts->disks_closed + 1 : 1;
        facts->disk_closed_at = *when;
    }
    facts->iscsi_over_tcp |= text_equal(event->rule, "iser.other-transport");
}

bool storage_facts_take_logout(struct storage_facts *facts, const struct event *event, const struct log_time *when)
{
    if (!opt_is(event->iscsi_error, ISCSI_ERR_CONN_FAILED) || !facts->disks_closed || !follows_closing(facts, when))
        return false;
    facts->disks_closed--;
    return true;
}

struct opt_int storage_facts_disk_is_rdma(const struct storage_facts *facts, const char *disk)
{
    AUTO_FREE char *whole = xstrndup(disk, strcspn(disk, "0123456789"));
    const void *owner = map_get(&facts->scsi_disks, whole);
    return (struct opt_int){.known = owner != NULL, .value = owner == facts};
}

static bool names_converged_driver(const char *line)
{
    static const char *const drivers[] = {"bnxt_en 0", "cxgb4 0", "qede 0", " ice 0", "hns3 0"};
    for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
        if (text_contains(line, drivers[i]))
            return true;
    return false;
}

bool storage_facts_claim(const struct storage_facts *facts, const struct event *event)
{
    /* Drivers such as bnxt_en mostly serve plain Ethernet, but not on a host that is running iSER. */
    if (event->kind == EVENT_IOMMU_FAULT)
        return facts->iser && names_converged_driver(event->text);
    /* Lost data is never waved through, but a mere reconnect of an unknown transport is. */
    if (text_equal(event->ulp, "nvme"))
        return (event->symptom == SYMPTOM_IO_ERROR || event->symptom == SYMPTOM_BAD_SETTING ||
                event->symptom == SYMPTOM_REJECTED) &&
               !facts->other_nvme_transport && event->connection &&
               map_get(&facts->fabrics_controllers, event->connection);
    if (text_in_words(event->ulp, "iser isert"))
        return facts->iser && !facts->iscsi_over_tcp;
    return event->disk && text_equal(event->rule, "block.target-error") &&
           opt_is(storage_facts_disk_is_rdma(facts, event->disk), 1);
}

bool storage_event_is_routine(const struct event *event)
{
    return event->symptom == SYMPTOM_RECONNECTING && text_in_words(event->rule, "nvme.reset nvme.no-path");
}
