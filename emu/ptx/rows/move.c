/* Moves, and weak loads and stores. */
#include "ptx/row.h"

static const struct ptx_row rows[] = {};

PTX_TABLE(move);
