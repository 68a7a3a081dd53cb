/* MAGMA's older name for its header. The routines take queues, as in magma_v2.h. */
#ifndef TILEWORK_COMPAT_MAGMA_H
#define TILEWORK_COMPAT_MAGMA_H

#include "magma_v2.h"

#endif
