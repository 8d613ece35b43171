/* A warp's matrix instructions. */
#include "ptx/row.h"

static const struct ptx_row rows[] = {};

PTX_TABLE(mma);
