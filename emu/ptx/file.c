#include "ptx/file.h"

#include "ptx/demangle.h"
#include "ptx/operand.h"
#include "ptx/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *ptx_shown_name(struct ptx_unit *unit, const char *symbol)
{
    char *const name = demangle_name(symbol);
    const char *const shown = ptx_escape(unit->writer.arena, name);
    free(name);
    return shown;
}

static bool declare_function(struct ptx_writer *writer, const struct ptx_function *function)
{
    struct ptx_symbol *symbol = ptx_scope_find(&writer->scope, function->name);
    writer->line = function->line;
    if (symbol && symbol->function->has_body && function->has_body)
        return FAIL(writer->error, "'%s' is defined twice", function->name);
    symbol = symbol ?: ptx_scope_add(&writer->scope, PTX_SYMBOL_FUNCTION, function->name);
    if (!symbol->function || function->has_body)
        symbol->function = function;
    /* Kernels of several files may meet in one library. */
    if (function->is_kernel)
        symbol->c_name = ptx_format(writer->arena, "cuemu_kernel_%016llx",
                                    (unsigned long long)hash_string(0, function->name));
    return true;
}

static bool declare_variable(struct ptx_writer *writer, const struct ptx_declaration *variable)
{
    struct ptx_symbol *const symbol = ptx_scope_find(&writer->scope, variable->name);
    writer->line = variable->line;
    if (!symbol)
        ptx_scope_declare(&writer->scope, variable);
    else if (symbol->kind != PTX_SYMBOL_DATA ||
             !(symbol->declaration->is_extern || variable->is_extern))
        return FAIL(writer->error, "'%s' is defined twice", variable->name);
    else if (!variable->is_extern)
        symbol->declaration = variable;
    return true;
}

static bool declare_alias(struct ptx_writer *writer, const struct ptx_alias *alias)
{
    struct ptx_symbol *const function = ptx_scope_find(&writer->scope, alias->function);
    writer->line = alias->line;
    if (!function || function->kind != PTX_SYMBOL_FUNCTION)
        return FAIL(writer->error, "'%s' is no function", alias->function);
    map_put(&writer->scope.by_name, hash_string(0, alias->name), function);
    return true;
}

static bool declare_module(struct ptx_writer *writer, const struct ptx_module *module)
{
    bool ok = true;
    for (size_t i = 0; ok && i < module->function_count; i++)
        ok = declare_function(writer, &module->functions[i]);
    for (size_t i = 0; ok && i < module->variable_count; i++)
        ok = declare_variable(writer, &module->variables[i]);
    for (size_t i = 0; ok && i < module->alias_count; i++)
        ok = declare_alias(writer, &module->aliases[i]);
    return ok;
}

/* The host may use a variable that no kernel does. One that names code is left until it is reached.
 */
static bool is_for_host(const struct ptx_declaration *variable)
{
    for (size_t i = 0; i < variable->initial_count; i++)
        if (variable->initials[i].name)
            return false;
    return variable->space != PTX_SPACE_SHARED && !variable->is_extern && !variable->opaque &&
           !variable->range && *variable->name != '$' && !text_starts_with(variable->name, "__");
}

static void use_roots(struct ptx_writer *writer, const struct ptx_file *file,
                      const struct ptx_module *module)
{
    for (size_t i = 0; i < module->function_count; i++) {
        const struct ptx_function *const function = &module->functions[i];
        if (function->is_kernel && function->has_body &&
            (!file->wants_kernel || file->wants_kernel(function->name, file->context)))
            ptx_use(writer, ptx_scope_find(&writer->scope, function->name));
    }
    for (size_t i = 0; writer->used_count && i < module->variable_count; i++)
        if (is_for_host(&module->variables[i]))
            ptx_use(writer, ptx_scope_find(&writer->scope, module->variables[i].name));
}

/* Without such an address, ld.global cannot be given one by mistake. */
static bool makes_window_addresses(const struct ptx_module *module)
{
    for (size_t i = 0; i < module->function_count; i++) {
        for (const struct ptx_statement *at = module->functions[i].body; at; at = at->next) {
            const char *const mnemonic =
                at->kind == PTX_STATEMENT_INSTRUCTION ? at->instruction.mnemonic : "";
            if (text_starts_with(mnemonic, "cvta.shared") ||
                text_starts_with(mnemonic, "cvta.local"))
                return true;
        }
    }
    return false;
}

/* Writing one symbol adds those that it uses to the list. */
static bool write_used(struct ptx_unit *unit)
{
    bool ok = true;
    for (size_t i = 0; ok && i < unit->writer.used_count; i++) {
        const struct ptx_symbol *const symbol = unit->writer.used[i];
        if (symbol->kind == PTX_SYMBOL_FUNCTION)
            ok = ptx_write_function(unit, symbol);
        else if (ptx_is_static(symbol))
            ok = ptx_write_variable(unit, symbol);
    }
    return ok;
}

static void assemble(const struct ptx_unit *unit, struct text *source)
{
    text_add(source, "#include <cuemu/kernel.h>\n");
    for (size_t i = 0; i < unit->writer.headers->count; i++)
        text_addf(source, "#include <%s>\n", unit->writer.headers->items[i]);
    text_addf(source, "%s%s%s%s\n", text_string(&unit->writer.types),
              text_string(&unit->declarations), text_string(&unit->variables),
              text_string(&unit->functions));
}

static bool translate_module(struct ptx_unit *unit, const struct ptx_file *file,
                             const struct ptx_module *module, struct text *source)
{
    struct ptx_writer *const writer = &unit->writer;
    writer->capability = module->capability;
    writer->trusts_spaces = !makes_window_addresses(module);
    ptx_need_header(writer, "parameter.h");
    if (!declare_module(writer, module))
        return false;
    use_roots(writer, file, module);
    ptx_lines_start(&unit->lines, writer->arena, module, file->path);
    const bool ok = write_used(unit);
    if (ok)
        assemble(unit, source);
    ptx_lines_free(&unit->lines);
    text_free(&unit->declarations);
    text_free(&unit->variables);
    text_free(&unit->functions);
    return ok;
}

bool ptx_translate_file(const struct ptx_file *file, struct ptx_translation *translation,
                        struct error *error)
{
    struct words headers = {0};
    struct ptx_arena *const arena = ptx_arena_create();
    struct ptx_unit unit = {
        .writer = {.arena = arena, .scope.arena = arena, .error = error, .headers = &headers}};
    struct ptx_lexer lexer = {
        .arena = arena, .at = file->text, .end = file->text + file->length, .error = error};
    struct ptx_module module = {0};
    ptx_lex_start(&lexer);
    ptx_parse_module(&lexer, &module);
    const bool ok = !lexer.failed && translate_module(&unit, file, &module, &translation->source);
    if (ok) {
        snprintf(translation->target, sizeof translation->target, "%s", module.target);
        translation->is_debug = module.is_debug;
    } else {
        error_set(error, "%s:%u: %s", file->path,
                  lexer.failed ? lexer.failed_line : unit.writer.line, error->message);
    }
    words_free(&headers);
    ptx_writer_free(&unit.writer);
    return ok;
}
