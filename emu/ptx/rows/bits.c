/* Logic, shifts and bit fields. */
#include "ptx/row.h"

static const struct ptx_row rows[] = {};

PTX_TABLE(bits);
