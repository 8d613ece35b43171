/* Arithmetic on half and bfloat16. */
#include "ptx/row.h"

static const struct ptx_row rows[] = {};

PTX_TABLE(narrow);
