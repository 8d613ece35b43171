/* Variables that are not a thread's own, with their initial values. */
#include "ptx/operand.h"
#include "ptx/unit.h"

#include <inttypes.h>
#include <string.h>

/* The call that turns bits into a NaN or an infinity is no constant to GCC. */
static const char *initial_number(struct ptx_writer *writer, struct ptx_number number,
                                  const struct ptx_type *type)
{
    const char *const code = ptx_number_in_c(writer, number, type);
    if (!code || !text_starts_with(code, "cuemu_ptx_"))
        return code;
    const uint64_t bits = ptx_float_bits(number, type->bits);
    const bool is_single = type->bits == 32;
    const uint64_t quiet = (uint64_t)1 << (is_single ? 22 : 51), payload = bits & (2 * quiet - 1);
    const char *const sign = bits >> (type->bits - 1) ? "-" : "", *const suffix =
                                                                      is_single ? "f" : "";
    if (!payload)
        return ptx_format(writer->arena, "%s__builtin_inf%s()", sign, suffix);
    return ptx_format(writer->arena, "%s__builtin_nan%s%s(\"0x%" PRIx64 "\")", sign,
                      payload & quiet ? "" : "s", suffix, payload & (quiet - 1));
}

static const char *initial_value(struct ptx_writer *writer, const struct ptx_value *value,
                                 const struct ptx_type *type)
{
    if (!value->name && type->bits == 8)
        return ptx_format(writer->arena, "%u", (uint8_t)value->number.bits);
    if (!value->name)
        return initial_number(writer, value->number, type);
    if (!value->is_masked &&
        !ptx_symbol_is_in(ptx_scope_find(&writer->scope, value->name), PTX_SPACE_SHARED) &&
        *value->name != '%')
        return ptx_read(writer, value, type);
    error_set(writer->error, "cuemu does not support %s '%s' as an initial value",
              value->is_masked ? "single bytes of the address of" : "the address of", value->name);
    return NULL;
}

static bool add_initials(struct ptx_writer *writer, const struct ptx_declaration *declaration,
                         struct text *code)
{
    text_add(code, " = {");
    for (size_t i = 0; i < declaration->initial_count; i++) {
        const char *const value =
            initial_value(writer, &declaration->initials[i], declaration->type);
        if (!value)
            return false;
        text_addf(code, "%s,", value);
    }
    text_add(code, "}");
    return true;
}

/* A function's own variable is known by the last part of its name, as in the source. */
static const char *shown_name(struct ptx_unit *unit, const char *symbol)
{
    const char *const name = ptx_shown_name(unit, symbol);
    const char *const colon = text_starts_with(symbol, "_ZZ") ? strrchr(name, ':') : NULL;
    return colon ? colon + 1 : name;
}

bool ptx_write_variable(struct ptx_unit *unit, const struct ptx_symbol *symbol)
{
    struct ptx_writer *const writer = &unit->writer;
    const struct ptx_declaration *const declaration = symbol->declaration;
    const bool is_shared = declaration->space == PTX_SPACE_SHARED;
    const char *const qualifier = is_shared                                  ? "__shared__"
                                  : declaration->space == PTX_SPACE_CONSTANT ? "__constant__"
                                  : declaration->is_managed                  ? "__managed__"
                                                                             : "__device__";
    writer->line = declaration->line;
    if (!declaration->count && !(is_shared && declaration->is_extern))
        return FAIL(writer->error, "'%s' has no size", symbol->name);
    const char *const whole =
        ptx_format(writer->arena, "%s %s %s CUEMU_PTX_NAME(\"%s\")",
                   declaration->is_extern ? "extern" : "static", qualifier,
                   ptx_declaration_in_c(writer, symbol), shown_name(unit, symbol->name));
    ptx_lines_enter(&unit->lines, NULL);
    ptx_lines_mark(&unit->lines, declaration->line, &unit->declarations);
    text_addf(&unit->declarations, "%s;", whole);
    if (!declaration->initial_count)
        return true;
    ptx_lines_enter(&unit->lines, NULL);
    ptx_lines_mark(&unit->lines, declaration->line, &unit->variables);
    text_add(&unit->variables, whole);
    const bool ok = add_initials(writer, declaration, &unit->variables);
    text_add(&unit->variables, ";");
    return ok;
}
