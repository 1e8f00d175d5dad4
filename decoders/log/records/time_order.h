/* Which way time runs in a file: journalctl -r and most log viewers put the newest line first. */
#pragma once

#include "decoders/log/records/detect_format.h"

enum time_order {
    TIME_FORWARD, /* or nothing shows it */
    TIME_BACKWARD,
    TIME_UNCLEAR, /* it steps back, but the lines cannot be turned with confidence */
};

/* Also sets the format's hint `stamped_late`. */
enum time_order time_order_detect(struct line_block sample, struct log_format *format);
