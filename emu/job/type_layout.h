/* type_layout.h - a C type as the list of numbers that data/ works with. */
#ifndef CUEMU_JOB_TYPE_LAYOUT_H
#define CUEMU_JOB_TYPE_LAYOUT_H

#include "data/array.h"
#include "symbols/type.h"

/* A union is its first largest member. void, and a type whose insides are unknown, are bytes. */
bool type_layout(const struct type *type, struct layout *layout, struct error *error);

/* False unless the type is one number, or a pointer. */
bool type_scalar(const struct type *type, enum scalar *scalar);

/* What an array of arrays is made of, and how many; any other type itself, and 1. */
const struct type *type_innermost(const struct type *type, uint64_t *count);

/* The named members, with those of base classes and anonymous members in their place, and offsets
 * from the start of the type. The caller frees the array. */
struct type_member *type_named_members(const struct type *type, size_t *count);

#endif
