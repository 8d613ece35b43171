/* Barriers of a block. */
#include "ptx/row.h"

static const struct ptx_row rows[] = {};

PTX_TABLE(barrier);
