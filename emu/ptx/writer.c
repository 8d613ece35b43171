/* Statements, labels and declarations. */
#include "ptx/writer.h"

#include "ptx/match.h"
#include "ptx/operand.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_STATEMENTS = 500000 };

const char *ptx_use(struct ptx_writer *writer, struct ptx_symbol *symbol)
{
    if (!symbol->is_used)
        *PTX_APPEND(writer->arena, writer->used, writer->used_count) = symbol;
    symbol->is_used = true;
    return symbol->c_name;
}

void ptx_need_header(struct ptx_writer *writer, const char *name)
{
    static const char folder[] = "cuemu/ptx/";
    for (size_t i = 0; i < writer->headers->count; i++)
        if (strcmp(writer->headers->items[i] + strlen(folder), name) == 0)
            return;
    words_addf(writer->headers, "%s%s", folder, name);
}

void ptx_declare_carry(struct ptx_writer *writer)
{
    struct ptx_declaration *const carry = ptx_allocate(writer->arena, sizeof *carry);
    *carry = (struct ptx_declaration){
        .name = PTX_CARRY, .space = PTX_SPACE_REGISTER, .type = ptx_type_find("u32"), .lanes = 1};
    ptx_scope_declare(&writer->scope, carry);
}

const struct ptx_type *ptx_stored_type(const struct ptx_declaration *declaration)
{
    const struct ptx_type *const type = declaration->type;
    return type->class == PTX_CLASS_SIGNED && declaration->space == PTX_SPACE_REGISTER
               ? ptx_type_untyped(type)
               : type;
}

const char *ptx_parameter_type(struct ptx_writer *writer, const struct ptx_declaration *parameter)
{
    if (!parameter->is_array)
        return ptx_type_in_c(ptx_stored_type(parameter));
    const uint64_t bytes = parameter->count * ptx_type_bytes(parameter->type);
    const char *const name = ptx_format(writer->arena, "struct cuemu_ptx_bytes_%" PRIu64 "_%u",
                                        bytes, parameter->alignment);
    if (!map_put(&writer->defined_types, hash_string(0, name), writer))
        text_addf(&writer->types,
                  "%s { uint8_t bytes[%" PRIu64 "] __attribute__((aligned(%u))); }; ", name, bytes,
                  parameter->alignment);
    return name;
}

const char *ptx_declaration_in_c(struct ptx_writer *writer, const struct ptx_symbol *symbol)
{
    const struct ptx_declaration *const declaration = symbol->declaration;
    if (declaration->space == PTX_SPACE_REGISTER || declaration->space == PTX_SPACE_PARAMETER)
        return ptx_format(writer->arena, "%s %s", ptx_parameter_type(writer, declaration),
                          symbol->c_name);
    const char *const size = !declaration->is_array ? ""
                             : declaration->count || !declaration->is_extern
                                 ? ptx_format(writer->arena, "[%" PRIu64 "]", declaration->count)
                                 : "[]";
    return ptx_format(writer->arena, "%s %s%s __attribute__((aligned(%u)))",
                      ptx_type_in_c(declaration->type), symbol->c_name, size,
                      declaration->alignment);
}

/* A branch may go forwards, so a block's labels are known from its start. */
static bool declare_labels(struct ptx_writer *writer, const struct ptx_statement *first)
{
    unsigned depth = 0;
    for (const struct ptx_statement *at = first; at; at = at->next) {
        if (at->kind == PTX_STATEMENT_CLOSE && !depth)
            break;
        depth += (at->kind == PTX_STATEMENT_OPEN) - (at->kind == PTX_STATEMENT_CLOSE);
        if (depth || !at->label)
            continue;
        struct ptx_symbol *const symbol =
            ptx_scope_add(&writer->scope, PTX_SYMBOL_LABEL, at->label);
        symbol->statement = at;
        if (writer->function && symbol->hidden && symbol->hidden->depth == symbol->depth) {
            writer->line = at->line;
            return FAIL(writer->error, "'%s' is declared twice", at->label);
        }
    }
    return true;
}

/* Another asm statement with the same text may have declared the name before. */
static bool declare(struct ptx_writer *writer, const struct ptx_declaration *declaration)
{
    const enum ptx_space space = declaration->space;
    if (!writer->function && space != PTX_SPACE_REGISTER && space != PTX_SPACE_LOCAL)
        return FAIL(writer->error,
                    "cuemu supports only .reg and .local declarations in an asm "
                    "statement: declare '%s' in C++",
                    declaration->name);
    if (declaration->initial_count && writer->function)
        return FAIL(writer->error,
                    "cuemu does not support an initial value inside a function: "
                    "declare '%s' before the function",
                    declaration->name);
    struct ptx_symbol *const symbol = ptx_scope_declare(&writer->scope, declaration);
    if (writer->function && space == PTX_SPACE_LOCAL &&
        text_starts_with(declaration->name, "__local_depot"))
        writer->frame = symbol;
    return symbol || !writer->function ||
           FAIL(writer->error, "'%s' is declared twice", declaration->name);
}

static bool write_guarded(struct ptx_writer *writer, const struct ptx_instruction *instruction)
{
    if (instruction->guard) {
        const char *const guard = ptx_read(writer, instruction->guard, ptx_type_find("pred"));
        if (!guard)
            return false;
        text_addf(&writer->code, "if (%s) { ", guard);
    }
    const bool ok = ptx_form_has_opcode("call", instruction->mnemonic)
                        ? ptx_write_call(writer, instruction)
                        : ptx_write_instruction(writer, instruction);
    if (instruction->guard)
        text_add(&writer->code, "} ");
    return ok;
}

static bool write_label(struct ptx_writer *writer, const struct ptx_statement *statement)
{
    struct ptx_symbol *const symbol = ptx_scope_find(&writer->scope, statement->label);
    if (!symbol || symbol->kind != PTX_SYMBOL_LABEL || symbol->statement != statement)
        return FAIL(writer->error, "'%s' is declared twice", statement->label);
    text_addf(&writer->code, "%s: __attribute__((unused)); ", ptx_use(writer, symbol));
    return true;
}

static bool write_statement(struct ptx_writer *writer, const struct ptx_statement *statement)
{
    switch (statement->kind) {
    case PTX_STATEMENT_INSTRUCTION:
        return write_guarded(writer, &statement->instruction);
    case PTX_STATEMENT_DECLARATION:
        return declare(writer, statement->declaration);
    case PTX_STATEMENT_LABEL:
        return write_label(writer, statement);
    case PTX_STATEMENT_OPEN:
        ptx_scope_open(&writer->scope);
        return declare_labels(writer, statement->next);
    case PTX_STATEMENT_CLOSE:
        ptx_scope_close(&writer->scope);
        return true;
    default:
        return true;
    }
}

static bool check_size(struct ptx_writer *writer)
{
    if (writer->function && ++writer->statement_count > MOST_STATEMENTS)
        return FAIL(writer->error,
                    "the kernels reach more than %d statements: choose one with --kernel",
                    MOST_STATEMENTS);
    return !ptx_arena_is_full(writer->arena) || FAIL(writer->error, PTX_TOO_LARGE);
}

bool ptx_write_statements(struct ptx_writer *writer, const struct ptx_statement *first)
{
    bool ok = declare_labels(writer, first);
    for (const struct ptx_statement *at = first; ok && at; at = at->next) {
        writer->line = at->line;
        if (writer->mark_line)
            writer->mark_line(writer, at);
        ok = check_size(writer) && write_statement(writer, at);
    }
    return ok;
}

void ptx_writer_free(struct ptx_writer *writer)
{
    ptx_scope_free(&writer->scope);
    map_free(&writer->defined_types, NULL);
    text_free(&writer->types);
    text_free(&writer->code);
    ptx_arena_destroy(writer->arena);
}
