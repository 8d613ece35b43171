/* type.h - C and C++ types, read from DWARF.
 *
 * Types are immutable and last as long as the process. Typedefs and qualifiers are seen through:
 * they show only in `name`, `is_const` and `is_volatile`. All of this is thread-safe.
 */
#ifndef CUEMU_SYMBOLS_TYPE_H
#define CUEMU_SYMBOLS_TYPE_H

#include "base/float_format.h"
#include "module/module.h"

#include <elfutils/libdw.h>

enum type_kind {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INTEGER, /* characters too */
    TYPE_FLOAT,   /* of 4 or 8 bytes, or a long double */
    TYPE_NARROW,  /* _Float16, and __half and the like, which are structs in the source */
    TYPE_ENUM,
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_ARRAY,
    TYPE_STRUCT, /* classes too; float4 is a struct of four floats, __half2 one of two halves */
    TYPE_UNION,
    TYPE_FUNCTION,
    TYPE_OPAQUE, /* only its size is known, and that is 0 for an incomplete type */
};

struct type_member {
    const char *name; /* NULL for an anonymous struct or union, and for a base class */
    const struct type *type;
    uint64_t offset;     /* in bytes */
    unsigned bit_offset; /* of a bit-field: 0..7, from the low bit of the byte at offset */
    unsigned bit_size;   /* 0 unless it is a bit-field */
    bool is_base;
};

struct type_enumerator {
    const char *name;
    int64_t value;
};

struct type {
    enum type_kind kind;
    const char *name; /* as C spells it: "const float *", "float4", "int [4][8]"; never NULL */
    uint64_t size;
    uint32_t alignment;
    enum float_format format; /* of a narrow float */
    bool is_signed;           /* of an integer or an enum */
    bool is_character;        /* char, signed char or unsigned char */
    bool is_const, is_volatile;
    bool is_vector;       /* a struct whose members are x, y, z, w (or fewer) of one scalar type */
    bool has_own_copying; /* a C++ class that is never passed in registers, however small */
    /* What a pointer or reference points to, an array's element, a function's result. */
    const struct type *target;
    uint64_t count; /* of an array; 0 if it has no bound */
    const struct type_member *members;
    size_t member_count;
    const struct type_enumerator *enumerators;
    size_t enumerator_count;
};

/* The type that a type's DIE describes. NULL stands for void. Never NULL. */
const struct type *type_from_die(Dwarf_Die *die);

/* The type of a variable, parameter or member, or a function's result. Never NULL. */
const struct type *type_of_die(Dwarf_Die *die);

/* "int", "unsigned long long", "float", "size_t", "uint8_t", "half", "void"...; else NULL. */
const struct type *type_builtin(const char *name);

/* A type of the compilation unit that holds `pc`, by typedef or tag ("float4", "struct body",
 * "ns::vec<3>"), or a built-in one; else NULL. */
const struct type *type_find(uintptr_t pc, const char *name);

const struct type *type_pointer_to(const struct type *target);
const struct type *type_array_of(const struct type *element, uint64_t count);

/* Looks through base classes and anonymous members too. The offset counts from `type`. */
bool type_find_member(const struct type *type, const char *name, struct type_member *member);

/* A number, an enum, a pointer or a reference. */
bool type_is_scalar(const struct type *type);

/* A parameter's type in PTX, such as .u64, which tells little more than its size. */
bool type_is_ptx(const struct type *type);

/* Gives a parameter's or a variable's descriptor a type that its debug information lacks. NULL
 * takes that back. */
void type_assign(const void *descriptor, const struct type *type);

/* NULL if the kernel was built without debug information. */
const struct type *type_of_parameter(const struct kernel *kernel, unsigned index);

/* Of any storage but local. Without debug information it is worked out from the descriptor, and may
 * be an array of something opaque. Never NULL. */
const struct type *type_of_variable(const struct cuemu_variable *variable);

/* "scale(const float *in, int n)", interned. */
const char *type_kernel_signature(const struct kernel *kernel);

/* "const float *in", "int table[4]"; interned. */
const char *type_declaration(const struct type *type, const char *name);

#endif
