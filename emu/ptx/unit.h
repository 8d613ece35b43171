/* unit.h - a file while it is translated. file.c drives, and the others write its parts. */
#ifndef CUEMU_PTX_UNIT_H
#define CUEMU_PTX_UNIT_H

#include "ptx/lines.h"
#include "ptx/writer.h"

struct ptx_unit {
    struct ptx_writer writer; /* first */
    struct ptx_lines lines;
    struct text declarations; /* of functions and variables */
    struct text variables, functions;
};

static inline bool ptx_is_static(const struct ptx_symbol *symbol)
{
    return ptx_symbol_is_in(symbol, PTX_SPACE_GLOBAL) ||
           ptx_symbol_is_in(symbol, PTX_SPACE_CONSTANT) ||
           ptx_symbol_is_in(symbol, PTX_SPACE_SHARED);
}

/* In function.c. The symbols that it uses join the writer's list. */
bool ptx_write_function(struct ptx_unit *unit, const struct ptx_symbol *symbol);

/* In variable.c: a .global, .const or .shared one. */
bool ptx_write_variable(struct ptx_unit *unit, const struct ptx_symbol *symbol);

/* In file.c: the name without its mangling or its parameters, as the contents of a C string. */
const char *ptx_shown_name(struct ptx_unit *unit, const char *symbol);

#endif
