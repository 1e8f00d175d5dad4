/* One line of a kernel trace, as far as it bears on DMA mappings. */
#pragma once

#include "base/optional.h"

enum trace_kind {
    TRACE_OTHER, /* shows only that the trace was running */
    TRACE_MAP,   /* iommu:map and iommu:unmap, which name no device */
    TRACE_UNMAP,
    TRACE_DEVICE_MAPPED, /* dma: events, which name one, and come before or after the iommu: events of their call */
    TRACE_DEVICE_UNMAPPING,
    TRACE_DEVICE_UNMAPPED,
    TRACE_FAULT,   /* the trace's own sight of a fault: iommu:io_page_fault, or the kernel's message */
    TRACE_STACK,   /* of the last record of the same CPU */
    TRACE_LOST,    /* records of this CPU are missing here */
    TRACE_OVERRUN, /* the buffer wrapped, and the oldest records are gone */
};

/* A scatter-gather list. The kernel requires the same count in dma_unmap_sg() as in dma_map_sg(). */
struct trace_list {
    int64_t entries;  /* 0 when the record is not of a list, or was cut short */
    int64_t segments; /* what dma_map_sg() returned */
    uint64_t first_physical;
};

struct trace_record {
    enum trace_kind kind;
    int64_t line;
    unsigned cpu;

    /* Absent from TRACE_STACK, TRACE_LOST and TRACE_OVERRUN */
    double time;
    bool time_is_count; /* the trace clock counts cycles or events, not seconds */
    const char *task;
    int64_t pid;

    uint64_t address; /* as the device sees it */
    uint64_t size;
    uint64_t physical;
    const char *device;
    struct trace_list list;
    const char *stack; /* innermost first, space-separated */
};

/* A record and its strings last only for the call. */
struct trace_sink {
    void (*accept)(void *context, const struct trace_record *record);
    void *context;
};

enum { TRACE_CPU_LIMIT = 8192 };
