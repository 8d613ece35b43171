/* Asynchronous copies and proxy fences. */
#include "ptx/row.h"

static const struct ptx_row rows[] = {};

PTX_TABLE(copy);
