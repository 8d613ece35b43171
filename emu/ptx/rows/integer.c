/* Integer arithmetic, with carries. */
#include "ptx/row.h"

static const struct ptx_row rows[] = {};

PTX_TABLE(integer);
