/* Comparisons and selections. */
#include "ptx/row.h"

static const struct ptx_row rows[] = {};

PTX_TABLE(compare);
