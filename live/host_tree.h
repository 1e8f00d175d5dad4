/* This host's files. */
#pragma once

#include "model/file_tree.h"

/* $RDMADIAG_SYSROOT: a directory that stands for "/", or NULL. Under one, the kernel itself is asked nothing. */
const char *host_sysroot(void);
/* The files under host_sysroot(), else under "/". There is nothing to release. */
struct file_tree host_tree(void);
