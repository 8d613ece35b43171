#include "ptx/operand.h"

#include "base/float_format.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define FAIL_NULL(...) (error_set(__VA_ARGS__), NULL)

enum { NEAR = 1 << 16 };

static bool is_float(const struct ptx_type *type)
{
    return type->class == PTX_CLASS_FLOAT;
}

static bool is_predicate(const struct ptx_type *type)
{
    return type->class == PTX_CLASS_PREDICATE;
}

const char *ptx_convert(struct ptx_writer *writer, const char *code, const struct ptx_type *from,
                        const struct ptx_type *to)
{
    if (ptx_type_in_c(from) == ptx_type_in_c(to))
        return code;
    if (is_float(from))
        return ptx_convert(writer,
                           ptx_format(writer->arena, "cuemu_ptx_bits_of_%s(%s)", from->name, code),
                           ptx_type_untyped(from), to);
    if (is_float(to))
        return ptx_format(writer->arena, "cuemu_ptx_%s_of_bits(%s)", to->name, code);
    return ptx_format(writer->arena, "((%s)%s)", ptx_type_in_c(to), code);
}

static const char *float_in_c(struct ptx_writer *writer, uint64_t bits, const struct ptx_type *type)
{
    const double real =
        type->bits == 32 ? float_format_single((uint32_t)bits) : float_format_double(bits);
    if (isfinite(real))
        return ptx_format(writer->arena, "(%a%s)", real, type->bits == 32 ? "F" : "");
    return ptx_format(writer->arena, "cuemu_ptx_%s_of_bits(0x%" PRIx64 "U)", type->name, bits);
}

const char *ptx_number_in_c(struct ptx_writer *writer, struct ptx_number number,
                            const struct ptx_type *type)
{
    const char *const c_type = ptx_type_in_c(type);
    if (number.code)
        return ptx_format(writer->arena, "((%s)%s)", c_type, number.code);
    if (is_float(type))
        return float_in_c(writer, ptx_float_bits(number, type->bits), type);
    if (number.kind == PTX_NUMBER_SINGLE || number.kind == PTX_NUMBER_DOUBLE) {
        if (type->bits != 32 && type->bits != 64)
            return FAIL_NULL(writer->error, "a float cannot be an operand of type .%s", type->name);
        number.bits = ptx_float_bits(number, type->bits);
    }
    if (is_predicate(type))
        return number.bits ? "1" : "0";
    const uint64_t bits = type->bits < 64 ? number.bits & UINT32_MAX : number.bits;
    return ptx_format(writer->arena, "((%s)%" PRIu64 "U)", c_type, bits);
}

struct ptx_symbol *ptx_find(struct ptx_writer *writer, const char *name)
{
    struct ptx_symbol *const symbol = ptx_scope_find(&writer->scope, name);
    if (symbol)
        return symbol;
    if (writer->function)
        return FAIL_NULL(writer->error, "'%s' is not declared", name);
    return FAIL_NULL(writer->error,
                     "'%s' is neither an operand nor a register, and an asm statement can name no "
                     "other variable, function or statement's label",
                     name);
}

static bool has_offset(const struct ptx_value *value)
{
    return value->number.bits || value->number.code;
}

struct ptx_symbol *ptx_scalar_parameter(struct ptx_writer *writer, const struct ptx_value *value)
{
    struct ptx_symbol *const symbol =
        value->name ? ptx_scope_find(&writer->scope, value->name) : NULL;
    const bool is_scalar = ptx_symbol_is_in(symbol, PTX_SPACE_PARAMETER) &&
                           !symbol->declaration->is_array && !has_offset(value);
    return is_scalar ? symbol : NULL;
}

static struct ptx_symbol *select_lane(struct ptx_writer *writer, struct ptx_symbol *symbol,
                                      const char *selector)
{
    static const char letters[] = "xyzwrgba";
    const unsigned lanes = symbol->declaration->lanes;
    if (lanes == 1 && !selector)
        return symbol;
    const char *const letter =
        selector && strlen(selector) == 1 ? strchr(letters, *selector) : NULL;
    if (letter && lanes > 1 && (letter - letters) % 4 < lanes)
        return ptx_scope_lane(&writer->scope, symbol, (unsigned)(letter - letters) % 4);
    if (selector)
        return FAIL_NULL(writer->error, "'%s' has no part '.%s'", symbol->name, selector);
    return FAIL_NULL(writer->error, "'%s' is a vector, where one value is needed", symbol->name);
}

static struct ptx_symbol *fit_register(struct ptx_writer *writer, struct ptx_symbol *symbol,
                                       const struct ptx_value *value, const struct ptx_type *type)
{
    symbol = select_lane(writer, symbol, value->selector);
    if (!symbol)
        return NULL;
    const struct ptx_type *const own = symbol->declaration->type;
    if (is_predicate(own) != is_predicate(type) || own->bits < type->bits)
        return FAIL_NULL(writer->error, "'%s' is a .%s register, where a .%s is needed",
                         symbol->name, own->name, type->name);
    if (value->is_negated || value->is_indexed || (value->is_inverted && !is_predicate(own)))
        return FAIL_NULL(writer->error, "'%s' must stand alone here", symbol->name);
    return symbol;
}

static const char *offset_in_c(struct ptx_writer *writer, const struct ptx_value *value,
                               unsigned index_scale)
{
    if (!has_offset(value))
        return "";
    const int64_t scale = value->is_indexed ? index_scale : 1;
    if (value->number.code)
        return ptx_format(writer->arena, " + %s * %" PRId64, value->number.code, scale);
    const uint64_t offset = value->number.bits * (uint64_t)scale;
    return ptx_format(writer->arena, (int64_t)offset < 0 ? " - %" PRIu64 "U" : " + %" PRIu64 "U",
                      (int64_t)offset < 0 ? -offset : offset);
}

static unsigned element_bytes(const struct ptx_symbol *variable)
{
    return ptx_type_bytes(variable->declaration->type) * variable->declaration->lanes;
}

static const char *variable_address(struct ptx_writer *writer, struct ptx_symbol *symbol,
                                    const struct ptx_value *value)
{
    const struct ptx_declaration *const declaration = symbol->declaration;
    if (declaration->opaque)
        return FAIL_NULL(writer->error, "cuemu does not support the .%s '%s': use a %s object",
                         declaration->opaque, symbol->name,
                         strcmp(declaration->opaque, "surfref") ? "texture" : "surface");
    if (declaration->is_extern && declaration->space != PTX_SPACE_SHARED)
        return FAIL_NULL(writer->error,
                         "'%s' is defined in another file, and cuemu does not link "
                         "PTX files",
                         symbol->name);
    return ptx_format(writer->arena, "((char *)&%s%s)", ptx_use(writer, symbol),
                      offset_in_c(writer, value, element_bytes(symbol)));
}

/* It is worked out once, on entry, since code built with -G asks for it at every access. */
static const char *short_address_of(struct ptx_writer *writer, struct ptx_symbol *symbol)
{
    const char *const name = ptx_format(writer->arena, "%s_short", symbol->c_name);
    if (symbol->shortened_in != writer->function)
        text_addf(&writer->prologue, "const uint32_t %s = cuemu_short_address(&%s); ", name,
                  symbol->c_name);
    symbol->shortened_in = writer->function;
    return name;
}

static const char *read_address_of(struct ptx_writer *writer, struct ptx_symbol *symbol,
                                   const struct ptx_value *value, const struct ptx_type *type)
{
    const bool is_shared = ptx_symbol_is_in(symbol, PTX_SPACE_SHARED);
    const bool may_be_short = is_shared || symbol == writer->frame;
    if (symbol->kind == PTX_SYMBOL_LABEL || type->bits < (may_be_short ? 32 : 64) || is_float(type))
        return FAIL_NULL(writer->error, "the address of '%s' cannot be an operand of type .%s",
                         symbol->name, type->name);
    if (symbol->kind == PTX_SYMBOL_FUNCTION &&
        (symbol->function->is_kernel || !symbol->function->has_body))
        return FAIL_NULL(writer->error, "cuemu does not support taking the address of %s '%s'",
                         symbol->function->is_kernel ? "the kernel" : "the undefined function",
                         symbol->name);
    writer->has_short_frame |= symbol == writer->frame && type->bits == 32;
    const char *const address = symbol->kind == PTX_SYMBOL_FUNCTION
                                    ? ptx_use(writer, symbol)
                                    : variable_address(writer, symbol, value);
    if (address && is_shared)
        return ptx_format(writer->arena, "((%s)(uint32_t)(%s%s))", ptx_type_in_c(type),
                          short_address_of(writer, symbol),
                          offset_in_c(writer, value, element_bytes(symbol)));
    return address ? ptx_format(writer->arena, "((%s)(uint64_t)%s)", ptx_type_in_c(type), address)
                   : NULL;
}

const char *ptx_read(struct ptx_writer *writer, const struct ptx_value *value,
                     const struct ptx_type *type)
{
    if (!value->name)
        return ptx_number_in_c(writer, value->number, type);
    struct ptx_symbol *symbol = ptx_find(writer, value->name);
    if (!symbol)
        return *value->name == '%' ? ptx_read_special(writer, value, type) : NULL;
    if (!ptx_symbol_is_in(symbol, PTX_SPACE_REGISTER))
        return read_address_of(writer, symbol, value, type);
    symbol = fit_register(writer, symbol, value, type);
    if (!symbol)
        return NULL;
    const char *code = ptx_use(writer, symbol);
    if (value->is_inverted)
        return ptx_format(writer->arena, "(!%s)", code);
    if (has_offset(value))
        code = ptx_format(writer->arena, "((%s)(%s%s))",
                          ptx_type_in_c(ptx_type_untyped(symbol->declaration->type)), code,
                          offset_in_c(writer, value, 1));
    return ptx_convert(writer, code, ptx_stored_type(symbol->declaration), type);
}

const char *ptx_assign(struct ptx_writer *writer, const struct ptx_value *target,
                       const struct ptx_type *type, const char *code)
{
    if (target->name && strcmp(target->name, "_") == 0)
        return ptx_format(writer->arena, "(void)(%s);", code);
    struct ptx_symbol *symbol = target->name ? ptx_find(writer, target->name) : NULL;
    if (target->name && !symbol)
        return NULL;
    if (!ptx_symbol_is_in(symbol, PTX_SPACE_REGISTER) || has_offset(target) || target->is_inverted)
        return FAIL_NULL(writer->error, "a result must go to a register");
    symbol = fit_register(writer, symbol, target, type);
    if (!symbol)
        return NULL;
    symbol->is_written = true;
    const char *const typed = ptx_format(writer->arena, "(%s)(%s)", ptx_type_in_c(type), code);
    return ptx_format(writer->arena, "%s = %s;", ptx_use(writer, symbol),
                      ptx_convert(writer, typed, type, ptx_stored_type(symbol->declaration)));
}

/* 32 bits of a local address are its low ones, and the function's frame has the rest. */
static const char *short_local_address(struct ptx_writer *writer, const struct ptx_value *value)
{
    const char *const low = ptx_read(writer, value, ptx_type_find("b32"));
    return low ? ptx_format(writer->arena, "cuemu_ptx_in_frame(&%s, %s)",
                            ptx_use(writer, writer->frame), low)
               : NULL;
}

/* A small offset is added to the pointer, so that accesses through one register share its
 * conversion. */
static const char *register_address(struct ptx_writer *writer, const struct ptx_value *value,
                                    bool is_short)
{
    const bool is_near =
        value->name && !value->number.code && value->number.bits + NEAR < 2 * (uint64_t)NEAR;
    struct ptx_value base = *value;
    base.number = is_near ? (struct ptx_number){0} : value->number;
    const char *const address = ptx_read(writer, &base, ptx_type_find(is_short ? "b32" : "b64"));
    return address ? ptx_format(writer->arena, "((void *)((char *)%s(%s)%s))",
                                is_short ? "cuemu_shared_pointer" : "", address,
                                is_near ? offset_in_c(writer, value, 1) : "")
                   : NULL;
}

const char *ptx_address(struct ptx_writer *writer, const struct ptx_value *value,
                        enum ptx_space space)
{
    struct ptx_symbol *const symbol = value->name ? ptx_find(writer, value->name) : NULL;
    if (value->name && !symbol)
        return NULL;
    const bool is_variable =
        symbol && symbol->kind == PTX_SYMBOL_DATA && !ptx_symbol_is_in(symbol, PTX_SPACE_REGISTER);
    if (space == PTX_SPACE_LOCAL && !is_variable && writer->has_short_frame)
        return short_local_address(writer, value);
    if (!is_variable)
        return register_address(writer, value, space == PTX_SPACE_SHARED);
    if (space != PTX_SPACE_GENERIC && space != symbol->declaration->space)
        return FAIL_NULL(writer->error, "'%s' is not in the instruction's state space",
                         symbol->name);
    const char *const address = variable_address(writer, symbol, value);
    return address ? ptx_format(writer->arena, "((void *)%s)", address) : NULL;
}
