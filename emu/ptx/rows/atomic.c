/* Atomics, fences, and loads and stores with an order. */
#include "ptx/row.h"

static const struct ptx_row rows[] = {};

PTX_TABLE(atomic);
