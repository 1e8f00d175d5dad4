/* The readers behind prefix_read(). Each returns the end of its prefix, or NULL and changes nothing. */
#pragma once

#include "decoders/log/prefix/prefix.h"

struct prefix_reader {
    struct log_prefix *prefix;
    struct scratch *scratch;
    const char *visible; /* where the part of the last prefix begins that the emitter wrote, and rules may name */
};

/* Loggers: syslog, the journal, dmesg, /dev/kmsg, netconsole, container runtimes, glog. */
const char *logger_prefix_read(struct prefix_reader *reader, const char *text);
/* A syslog header behind a few words that we do not know, or behind a date that we cannot read. */
const char *logger_prefix_find(struct prefix_reader *reader, const char *text);
/* "[  12.345678]", "[Mon Jan 27 03:44:20 2014]" and the like, without reading it. */
bool logger_stamp_is_at(const char *text);

/* Loki's logcli: {host="node01", job="journal"} */
const char *labels_prefix_read(struct prefix_reader *reader, const char *text);
/* time=2024-02-06T09:20:13Z host=node01 level=error msg="... */
const char *logfmt_prefix_read(struct prefix_reader *reader, const char *text);

/* Launchers and libraries: mpirun, torchrun, kubectl, NCCL, UCX. */
const char *launcher_prefix_read(struct prefix_reader *reader, const char *text);

static inline void prefix_set_rank(struct prefix_reader *reader, int64_t rank)
{
    /* PyTorch adds its own tag to some of the lines that a launcher has tagged already. */
    if (!reader->prefix->origin.rank.known)
        reader->prefix->stream = reader->prefix->stream * 31 + (uint64_t)rank + 1;
    reader->prefix->origin.rank = some_int(rank);
}
