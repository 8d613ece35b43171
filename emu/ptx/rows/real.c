/* Arithmetic on floats and doubles. */
#include "ptx/row.h"

static const struct ptx_row rows[] = {};

PTX_TABLE(real);
