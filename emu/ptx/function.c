/* A kernel or a function of a file. */
#include "ptx/operand.h"
#include "ptx/unit.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_INTRINSIC = 200 /* statements */, DEEPEST_INTRINSIC = 4 };

static void mark_line(struct ptx_writer *writer, const struct ptx_statement *statement)
{
    struct ptx_lines *const lines = &((struct ptx_unit *)writer)->lines;
    if (statement->kind == PTX_STATEMENT_PLACE)
        ptx_lines_move(lines, statement);
    else if (statement->kind == PTX_STATEMENT_INSTRUCTION)
        ptx_lines_mark(lines, statement->line, &writer->code);
}

static bool is_inlined(struct ptx_unit *unit, const struct ptx_function *function, unsigned depth);

static bool calls_only_inlined(struct ptx_unit *unit, const struct ptx_instruction *instruction,
                               unsigned depth)
{
    for (size_t i = 0; i < instruction->operand_count; i++) {
        const char *const name = instruction->operands[i].value.name;
        const struct ptx_symbol *const callee =
            name ? ptx_scope_find(&unit->writer.scope, name) : NULL;
        if (callee && callee->kind == PTX_SYMBOL_FUNCTION && callee->function->has_body)
            return is_inlined(unit, callee->function, depth + 1);
    }
    return true;
}

/* A short intrinsic counts as part of its caller's line, as it does in a build from source. */
static bool is_inlined(struct ptx_unit *unit, const struct ptx_function *function, unsigned depth)
{
    if (function->is_kernel || depth > DEEPEST_INTRINSIC)
        return false;
    unsigned count = 0, calls = 0;
    for (const struct ptx_statement *at = function->body; at; at = at->next) {
        const bool is_call = at->kind == PTX_STATEMENT_INSTRUCTION &&
                             text_starts_with(at->instruction.mnemonic, "call");
        if (++count > LONGEST_INTRINSIC ||
            (is_call &&
             (++calls > DEEPEST_INTRINSIC || !calls_only_inlined(unit, &at->instruction, depth))))
            return false;
    }
    return ptx_lines_is_intrinsic(&unit->lines, function);
}

/* Compilers name a parameter after its function and its position. */
static const char *shown_parameter(struct ptx_writer *writer, const char *name, size_t position)
{
    const char *const numbered = ptx_format(writer->arena, "param_%zu", position);
    return text_ends_with(name, numbered) ? ptx_format(writer->arena, "arg%zu", position) : name;
}

static bool check_parameter(struct ptx_writer *writer, const struct ptx_declaration *parameter)
{
    writer->line = parameter->line;
    if (parameter->opaque || parameter->range || !parameter->count ||
        (parameter->space == PTX_SPACE_REGISTER && parameter->lanes > 1))
        return FAIL(writer->error,
                    "cuemu supports only a scalar or an array of fixed size as the "
                    "parameter '%s'",
                    parameter->name);
    const char *const type = parameter->type->name;
    const bool is_plain = strchr("busf", *type) &&
                          strspn(type + 1, "0123456789") == strlen(type + 1) &&
                          parameter->type->bits <= 64;
    return !writer->function->is_kernel || (is_plain && parameter->space == PTX_SPACE_PARAMETER) ||
           FAIL(writer->error, "a kernel cannot have the parameter '%s'", parameter->name);
}

static struct ptx_symbol *declare_parameter(struct ptx_writer *writer,
                                            const struct ptx_declaration *parameter)
{
    if (!check_parameter(writer, parameter))
        return NULL;
    struct ptx_symbol *const symbol = ptx_scope_declare(&writer->scope, parameter);
    if (!symbol)
        error_set(writer->error, "'%s' is declared twice", parameter->name);
    return symbol;
}

/* It keeps PTX's name: see cuemu/ptx/parameter.h. An array is const, so that all threads may use
 * its address. */
static const char *kernel_parameter_type(struct ptx_writer *writer, const struct ptx_symbol *symbol)
{
    const struct ptx_declaration *const parameter = symbol->declaration;
    if (!parameter->is_array)
        return ptx_format(writer->arena, "cuemu_ptx_parameter_%s", parameter->type->name);
    const char *const bytes = ptx_parameter_type(writer, parameter);
    text_addf(&writer->types, "typedef const %s %s_type CUEMU_PTX_NAME(\".b8[%" PRIu64 "]\"); ",
              bytes, symbol->c_name, parameter->count * ptx_type_bytes(parameter->type));
    return ptx_format(writer->arena, "%s_type", symbol->c_name);
}

/* A function's scalar arrives as bits, and the prologue makes the variable of that. */
static void add_parameter(struct ptx_writer *writer, struct ptx_symbol *symbol, size_t position,
                          struct text *list)
{
    const struct ptx_declaration *const parameter = symbol->declaration;
    const char *const passed = ptx_passed_type_in_c(writer, parameter);
    const bool is_kernel = writer->function->is_kernel;
    symbol->is_parameter = is_kernel || strcmp(passed, ptx_parameter_type(writer, parameter)) == 0;
    text_add(list, position ? ", " : "");
    text_add(list, is_kernel ? kernel_parameter_type(writer, symbol) : passed);
    text_addf(list, " %s%s CUEMU_PTX_NAME(\"%s\")", symbol->c_name,
              symbol->is_parameter ? "" : "_bits", shown_parameter(writer, symbol->name, position));
    if (!symbol->is_parameter)
        text_addf(&writer->prologue, "%s = %s; ", ptx_use(writer, symbol),
                  ptx_convert(writer, ptx_format(writer->arena, "%s_bits", symbol->c_name),
                              ptx_passed_type(parameter), ptx_stored_type(parameter)));
}

static bool declare_result(struct ptx_writer *writer, const struct ptx_signature *signature)
{
    writer->return_statement = "return";
    if (!signature->result_count)
        return true;
    if (signature->result_count > 1)
        return FAIL(writer->error, "cuemu does not support a function with several results");
    const struct ptx_declaration *const result = signature->results;
    struct ptx_symbol *const symbol = declare_parameter(writer, result);
    if (!symbol)
        return false;
    const char *const name = ptx_use(writer, symbol);
    writer->return_statement =
        ptx_format(writer->arena, "return %s",
                   result->is_array ? name
                                    : ptx_convert(writer, name, ptx_stored_type(result),
                                                  ptx_passed_type(result)));
    return true;
}

static void add_qualifiers(struct ptx_unit *unit, const struct ptx_function *function,
                           struct text *heading)
{
    const char *const shown = ptx_shown_name(unit, function->name);
    if (!function->is_kernel) {
        text_addf(heading, "%s __device__ CUEMU_PTX_NAME(\"%s\")",
                  is_inlined(unit, function, 0) ? "CUEMU_INLINE" : "static inline", shown);
        return;
    }
    text_addf(heading, "__global__ CUEMU_PTX_NAME(\"%s\", \"%s\")", shown, function->name);
    if (function->most_threads || function->most_blocks)
        text_addf(heading, " __launch_bounds__(%u, 0, %u)", function->most_threads,
                  function->most_blocks);
    if (function->cluster[0])
        text_addf(heading, " __cluster_dims__(%u, %u, %u)", function->cluster[0],
                  function->cluster[1], function->cluster[2]);
    else if (function->needs_cluster)
        text_add(heading, " __cluster_dims__()");
}

static bool add_heading(struct ptx_unit *unit, const struct ptx_symbol *symbol,
                        struct text *heading)
{
    struct ptx_writer *const writer = &unit->writer;
    const struct ptx_signature *const signature = &symbol->function->signature;
    add_qualifiers(unit, symbol->function, heading);
    if (!declare_result(writer, signature))
        return false;
    text_addf(heading, " %s %s(%s", ptx_result_type(writer, signature), symbol->c_name,
              signature->parameter_count ? "" : "void");
    for (size_t i = 0; i < signature->parameter_count; i++) {
        struct ptx_symbol *const parameter = declare_parameter(writer, &signature->parameters[i]);
        if (!parameter)
            return false;
        add_parameter(writer, parameter, i, heading);
    }
    text_add(heading, ")");
    const uint32_t *const block = symbol->function->block;
    if (block[0] && symbol->function->is_kernel) {
        ptx_need_header(writer, "control.h");
        text_addf(&writer->prologue, "CUEMU_PTX_REQUIRE_BLOCK(%u, %u, %u); ", block[0], block[1],
                  block[2]);
    }
    return true;
}

static void add_locals(struct ptx_writer *writer, size_t first_used, struct text *code)
{
    for (size_t i = first_used; i < writer->used_count; i++) {
        const struct ptx_symbol *const symbol = writer->used[i];
        if (symbol->kind == PTX_SYMBOL_DATA && !symbol->is_parameter && !ptx_is_static(symbol))
            text_addf(code, "%s CUEMU_PTX_NAME(\"%s\"); ", ptx_declaration_in_c(writer, symbol),
                      symbol->name);
    }
}

static bool add_definition(struct ptx_unit *unit, const struct ptx_symbol *symbol,
                           struct text *heading)
{
    struct ptx_writer *const writer = &unit->writer;
    const struct ptx_function *const function = symbol->function;
    const size_t first_used = writer->used_count;
    if (!add_heading(unit, symbol, heading))
        return false;
    ptx_lines_enter(&unit->lines, function);
    ptx_lines_mark(&unit->lines, function->line, &unit->declarations);
    text_addf(&unit->declarations, "%s;", text_string(heading));
    ptx_lines_enter(&unit->lines, function);
    ptx_lines_mark(&unit->lines, function->line, &unit->functions);
    ptx_scope_open(&writer->scope);
    if (!ptx_write_statements(writer, function->body))
        return false;
    ptx_scope_close(&writer->scope);
    ptx_lines_mark(&unit->lines, function->last_line, &writer->code);
    text_addf(&unit->functions, "%s { ", text_string(heading));
    add_locals(writer, first_used, &unit->functions);
    text_addf(&unit->functions, "%s%s%s; }", text_string(&writer->prologue),
              text_string(&writer->code), writer->return_statement);
    return true;
}

bool ptx_write_function(struct ptx_unit *unit, const struct ptx_symbol *symbol)
{
    struct ptx_writer *const writer = &unit->writer;
    struct text heading = {0};
    writer->function = symbol->function;
    writer->line = symbol->function->line;
    writer->mark_line = mark_line;
    writer->frame = NULL;
    writer->has_short_frame = false;
    ptx_scope_open(&writer->scope);
    ptx_declare_carry(writer);
    const bool ok = add_definition(unit, symbol, &heading);
    ptx_scope_close(&writer->scope);
    text_free(&writer->code);
    text_free(&heading);
    text_free(&writer->prologue);
    return ok;
}
