/* The top level of a .ptx file. */
#include "base/alloc.h"
#include "base/text.h"
#include "ptx/syntax.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024, LONGEST_TARGET = 8 };

static void parse_target(struct ptx_lexer *lexer, struct ptx_module *module)
{
    do {
        const uint32_t line = lexer->token.line;
        const char *const word = ptx_lex_take(lexer, PTX_TOKEN_NAME, "a target, such as sm_90");
        if (text_starts_with(word, "sm_") && strlen(word) <= LONGEST_TARGET) {
            module->target = word;
            module->capability = (unsigned)strtoul(word + strlen("sm_"), NULL, 10);
        } else if (strcmp(word, "debug") == 0) {
            module->is_debug = true;
        } else if (strcmp(word, "texmode_unified") != 0) {
            lexer->token.line = line;
            ptx_lex_fail(lexer, "cuemu does not support the target '%s'", word);
        }
    } while (ptx_lex_accept(lexer, ","));
}

static void parse_header(struct ptx_lexer *lexer, struct ptx_module *module)
{
    if (!ptx_lex_accept(lexer, ".version"))
        ptx_lex_fail_expecting(lexer, "'.version', with which a PTX file starts");
    ptx_lex_take(lexer, PTX_TOKEN_NUMBER, "a version, such as 8.0");
    ptx_lex_expect(lexer, ".target");
    parse_target(lexer, module);
    if (!module->capability)
        ptx_lex_fail(lexer, "the .target names no architecture, such as sm_90");
    if (!ptx_lex_accept(lexer, ".address_size") || !ptx_lex_accept(lexer, "64"))
        ptx_lex_fail(lexer, "cuemu does not support 32-bit PTX: '.address_size 64' must follow the "
                            ".target");
}

static void parse_source(struct ptx_lexer *lexer, struct ptx_module *module)
{
    struct ptx_source *const source =
        PTX_APPEND(lexer->arena, module->sources, module->source_count);
    source->number = (uint32_t)ptx_parse_count(lexer, INT32_MAX, "a file's number");
    source->path = ptx_lex_take(lexer, PTX_TOKEN_STRING, "a file's name");
    if (lexer->token.kind == PTX_TOKEN_STRING) {
        const char *const name = ptx_lex_take(lexer, PTX_TOKEN_STRING, "a file's name");
        source->path = *name == '/' ? name : ptx_format(lexer->arena, "%s/%s", source->path, name);
    }
    while (ptx_lex_accept(lexer, ","))
        ptx_parse_number(lexer);
}

/* Sections hold debug information for the GPU's own debugger. */
static void skip_section(struct ptx_lexer *lexer)
{
    ptx_lex_take(lexer, PTX_TOKEN_DOTTED, "a section's name");
    ptx_lex_expect(lexer, "{");
    while (lexer->token.kind != PTX_TOKEN_END && !ptx_lex_is(lexer, "}"))
        ptx_lex_advance(lexer);
    ptx_lex_expect(lexer, "}");
}

static void parse_alias(struct ptx_lexer *lexer, struct ptx_module *module)
{
    struct ptx_alias *const alias = PTX_APPEND(lexer->arena, module->aliases, module->alias_count);
    alias->line = lexer->token.line;
    alias->name = ptx_lex_take(lexer, PTX_TOKEN_NAME, "a function's name");
    ptx_lex_expect(lexer, ",");
    alias->function = ptx_lex_take(lexer, PTX_TOKEN_NAME, "a function's name");
    ptx_lex_expect(lexer, ";");
}

/* Returns their product. */
static uint32_t parse_extents(struct ptx_lexer *lexer, uint32_t extents[3])
{
    for (unsigned i = 0; i < 3; i++)
        extents[i] = !i || ptx_lex_accept(lexer, ",")
                         ? (uint32_t)ptx_parse_count(lexer, MOST_THREADS, "an extent")
                         : 1;
    const uint32_t product = extents[0] * extents[1] * extents[2];
    if (!product)
        ptx_lex_fail(lexer, "an extent cannot be 0");
    return product;
}

static bool accept_tuning(struct ptx_lexer *lexer)
{
    static const char *const with_number[] = {".minnctapersm", ".maxnctapersm", ".maxnreg",
                                              ".abi_preserve", ".abi_preserve_control"};
    for (size_t i = 0; i < COUNT_OF(with_number); i++) {
        if (ptx_lex_accept(lexer, with_number[i])) {
            ptx_parse_count(lexer, UINT32_MAX, with_number[i]);
            return true;
        }
    }
    return ptx_lex_accept(lexer, ".noreturn");
}

static void parse_function_directive(struct ptx_lexer *lexer, struct ptx_function *function)
{
    uint32_t most[3];
    if (ptx_lex_accept(lexer, ".maxntid"))
        function->most_threads = parse_extents(lexer, most);
    else if (ptx_lex_accept(lexer, ".reqntid"))
        function->most_threads = parse_extents(lexer, function->block);
    else if (ptx_lex_accept(lexer, ".reqnctapercluster"))
        parse_extents(lexer, function->cluster);
    else if (ptx_lex_accept(lexer, ".maxclusterrank"))
        function->most_blocks = (uint32_t)ptx_parse_count(lexer, UINT32_MAX, ".maxclusterrank");
    else if (ptx_lex_accept(lexer, ".explicitcluster"))
        function->needs_cluster = true;
    else if (ptx_lex_accept(lexer, ".pragma"))
        ptx_parse_pragma(lexer);
    else if (!accept_tuning(lexer))
        ptx_lex_fail(lexer, "cuemu does not support the directive '%.*s' on a function",
                     (int)lexer->token.length, lexer->token.start);
}

static struct ptx_function parse_function(struct ptx_lexer *lexer)
{
    struct ptx_function function = {.line = lexer->token.line,
                                    .is_kernel = ptx_lex_is(lexer, ".entry")};
    ptx_lex_advance(lexer);
    function.name = ptx_parse_signature(lexer, &function.signature);
    if (function.is_kernel && function.signature.result_count)
        ptx_lex_fail(lexer, "a kernel cannot return a value");
    while (lexer->token.kind == PTX_TOKEN_DOTTED)
        parse_function_directive(lexer, &function);
    function.has_body = !ptx_lex_accept(lexer, ";");
    if (function.has_body) {
        ptx_lex_expect(lexer, "{");
        function.body = ptx_parse_statements(lexer);
        function.last_line = lexer->token.line;
        ptx_lex_expect(lexer, "}");
    }
    return function;
}

static void parse_definition(struct ptx_lexer *lexer, struct ptx_module *module)
{
    const bool is_extern = ptx_lex_accept(lexer, ".extern");
    (void)(ptx_lex_accept(lexer, ".visible") || ptx_lex_accept(lexer, ".weak") ||
           ptx_lex_accept(lexer, ".common"));
    if (ptx_lex_is(lexer, ".entry") || ptx_lex_is(lexer, ".func")) {
        *PTX_APPEND(lexer->arena, module->functions, module->function_count) =
            parse_function(lexer);
        return;
    }
    if (lexer->token.kind != PTX_TOKEN_DOTTED)
        ptx_lex_fail_expecting(lexer, "a function or a variable");
    if (ptx_lex_is(lexer, ".reg") || ptx_lex_is(lexer, ".local") || ptx_lex_is(lexer, ".param"))
        ptx_lex_fail(lexer, "'%.*s' belongs inside a function", (int)lexer->token.length,
                     lexer->token.start);
    struct ptx_declaration specifiers = ptx_parse_specifiers(lexer);
    specifiers.is_extern = is_extern;
    do
        *PTX_APPEND(lexer->arena, module->variables, module->variable_count) =
            ptx_parse_declarator(lexer, &specifiers);
    while (ptx_lex_accept(lexer, ","));
    ptx_lex_expect(lexer, ";");
}

void ptx_parse_module(struct ptx_lexer *lexer, struct ptx_module *module)
{
    parse_header(lexer, module);
    while (lexer->token.kind != PTX_TOKEN_END) {
        if (ptx_lex_accept(lexer, ".file"))
            parse_source(lexer, module);
        else if (ptx_lex_accept(lexer, ".section"))
            skip_section(lexer);
        else if (ptx_lex_accept(lexer, ".pragma"))
            ptx_parse_pragma(lexer);
        else if (ptx_lex_accept(lexer, ".alias"))
            parse_alias(lexer, module);
        else
            parse_definition(lexer, module);
    }
}
