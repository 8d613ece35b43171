/* table.h - all the rows, and the sets that their forms name. */
#ifndef CUEMU_PTX_TABLE_H
#define CUEMU_PTX_TABLE_H

#include "ptx/row.h"

/* Each is rows/NAME.c. Where the rows of two fit an instruction, the earlier table wins. */
/* clang-format off */
#define PTX_TABLES(X) \
    X(integer) X(bits) X(real) X(narrow) X(compare) X(convert) X(video) X(move) X(control) X(warp) \
    X(special) X(texture) X(atomic) X(barrier) X(cluster) X(mbarrier) X(copy) X(mma) X(wmma) X(wgmma)
/* clang-format on */

#define PTX_DECLARE_TABLE(name) extern const struct ptx_table ptx_##name##_table;
PTX_TABLES(PTX_DECLARE_TABLE)

/* Ends with NULL. */
extern const struct ptx_table *const ptx_tables[];

/* The alternatives that @name stands for. */
const char *ptx_set(const char *name, size_t length);

#endif
