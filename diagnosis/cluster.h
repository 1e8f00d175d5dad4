/* When several hosts fail together, which one is to blame. */
#pragma once

#include "diagnosis/situation.h"

/*
 * Takes the situations in order of time and judges the failure that spans the most hosts. Fills the
 * findings' suspects and verdict, and points the other hosts' situations at the leading suspect.
 */
void cluster_judge(struct situations *situations, const struct hosts *hosts, struct findings *findings,
                   struct arena *arena);
