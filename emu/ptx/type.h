/* type.h - PTX's types and state spaces, and what stands for them in C. */
#ifndef CUEMU_PTX_TYPE_H
#define CUEMU_PTX_TYPE_H

#include <stdbool.h>

enum ptx_class {
    PTX_CLASS_BITS, /* also the unsigned types, and floats that C lacks */
    PTX_CLASS_SIGNED,
    PTX_CLASS_FLOAT,
    PTX_CLASS_PREDICATE,
};

struct ptx_type {
    const char *name;
    unsigned bits;
    enum ptx_class class;
};

enum ptx_space {
    PTX_SPACE_GENERIC,
    PTX_SPACE_REGISTER,
    PTX_SPACE_GLOBAL,
    PTX_SPACE_CONSTANT,
    PTX_SPACE_LOCAL,
    PTX_SPACE_PARAMETER,
    PTX_SPACE_SHARED,
};

/* NULL if there is none. Names have no dot. */
const struct ptx_type *ptx_type_find(const char *name);

/* The type of the same class that is twice as wide, or NULL. */
const struct ptx_type *ptx_type_wide(const struct ptx_type *type);

/* The untyped one of the same width. */
const struct ptx_type *ptx_type_untyped(const struct ptx_type *type);

unsigned ptx_type_bytes(const struct ptx_type *type);
const char *ptx_type_in_c(const struct ptx_type *type);

/* PTX_SPACE_GENERIC for any other word. */
enum ptx_space ptx_space_find(const char *name);

#endif
