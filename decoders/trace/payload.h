/* What the iommu:, dma: and printk: tracepoints print after their name. */
#pragma once

#include "model/trace.h"

/*
 * Sets the record's kind and the fields of that kind; an event of no interest is TRACE_OTHER. False if
 * the event is one of ours but its text is damaged. `payload` is cut up, and the record points into it.
 */
bool trace_payload_read(const char *event, char *payload, struct trace_record *record);
