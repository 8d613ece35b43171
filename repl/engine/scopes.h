/* scopes.h - what DWARF says of one instruction in device code: the user's functions that it is in,
 * and their variables. Answers are kept for the life of the process. libdw needs a deep stack, so
 * call none of this from a device thread.
 */
#ifndef CUEMU_REPL_ENGINE_SCOPES_H
#define CUEMU_REPL_ENGINE_SCOPES_H

#include "symbols/type.h"

enum local_kind {
    LOCAL_ON_STACK,
    LOCAL_STATIC, /* shared or static: it lives where its descriptor says */
    LOCAL_CONSTANT,
    LOCAL_OPTIMIZED_OUT,
};

struct local {
    const char *name;
    const struct type *type;
    enum local_kind kind;
    bool is_parameter;
    bool is_hidden; /* usable, but not listed: a template's argument, or the compiler's own */
    unsigned line, column;
    const Dwarf_Op *location;
    size_t location_length;
    const unsigned char *constant;
};

/* One function, inlined or not, at one instruction. */
struct scope {
    struct place place;
    uintptr_t pc;
    Dwarf_Op frame_base;  /* what its locals are counted from */
    struct local *locals; /* the innermost block's first */
    size_t local_count;
    Dwarf_Die function;
};

/* The user's functions at pc, innermost first. There are none in a header's code. */
const struct scope *scopes_at(uintptr_t pc, size_t *count);

/* A typedef or a template's type parameter of the scope's function; else NULL. */
const struct type *scope_find_type(const struct scope *scope, const char *name);

/* Makes the local, which has its type, a LOCAL_CONSTANT if the entry has a value. The caller holds
 * debug_info_lock. */
bool scopes_read_constant(Dwarf_Die *die, struct local *local);

#endif
