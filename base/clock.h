/* This host's clocks, in seconds. */
#pragma once

double clock_epoch(void);
/* Since boot. Never set back, and like the kernel log's clock it stands still during suspend. */
double clock_steady(void);
/* A timeout for poll() that ends at `deadline` on clock_steady(), or sooner if that is very far off. */
int clock_timeout_until(double deadline);
