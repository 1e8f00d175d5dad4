/* The storage protocols print most errors alike on every transport. What a boot's lines have shown of theirs. */
#pragma once

#include "base/map.h"
#include "diagnosis/history/log_time.h"
#include "model/event.h"

/* Zeroed when nothing is known. */
struct storage_facts {
    struct map fabrics_controllers;
    struct map rdma_scsi_hosts;
    struct map scsi_disks; /* the value is these facts for those of an RDMA host */
    bool other_nvme_transport;
    bool iser, iscsi_over_tcp;
    struct log_time disk_closed_at;
    size_t disks_closed; /* just then, less the connections that closed with them */
};

void storage_facts_deinit(struct storage_facts *facts);
void storage_facts_learn(struct storage_facts *facts, const struct event *event, const struct log_time *when);
/*
 * A logout removes the disks first, and the target may then close the connection before the initiator does. No line
 * says which connection a disk had, so each removed disk excuses one.
 */
bool storage_facts_take_logout(struct storage_facts *facts, const struct event *event, const struct log_time *when);
/* Whether a generic event is to be taken as RDMA's, although no line says so of its very connection. */
bool storage_facts_claim(const struct storage_facts *facts, const struct event *event);
/* 1 for a SCSI disk, or a partition, that iSER or SRP leads to; 0 for one of another driver. */
struct opt_int storage_facts_disk_is_rdma(const struct storage_facts *facts, const char *disk);

/* Whether an orderly reset prints it too, so that it is no failure by itself. */
bool storage_event_is_routine(const struct event *event);
