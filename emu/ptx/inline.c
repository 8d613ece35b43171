#include "ptx/inline.h"

#include "base/alloc.h"
#include "ptx/operand.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct ptx_inline {
    struct ptx_writer writer;
};

struct ptx_inline *ptx_inline_create(struct words *headers)
{
    struct ptx_inline *const unit = alloc_zeroed(1, sizeof *unit);
    struct ptx_arena *const arena = ptx_arena_create();
    unit->writer = (struct ptx_writer){.arena = arena, .scope.arena = arena, .headers = headers};
    ptx_declare_carry(&unit->writer);
    return unit;
}

void ptx_inline_destroy(struct ptx_inline *unit)
{
    ptx_writer_free(&unit->writer);
    free(unit);
}

static const struct ptx_type *type_for(char constraint)
{
    static const char letters[] = "hrlqfdn";
    static const char *const names[] = {"b16", "b32", "b64", "b128", "f32", "f64", "s64"};
    const char *const letter = constraint ? strchr(letters, constraint) : NULL;
    return letter ? ptx_type_find(names[letter - letters]) : NULL;
}

const char *ptx_inline_type(char constraint)
{
    const struct ptx_type *const type = type_for(constraint);
    return type ? ptx_type_in_c(type) : NULL;
}

static void declare_operand(struct ptx_writer *writer, size_t number, char constraint)
{
    struct ptx_declaration *const declaration = ptx_allocate(writer->arena, sizeof *declaration);
    *declaration = (struct ptx_declaration){.name = ptx_format(writer->arena, "%%%zu", number),
                                            .space = PTX_SPACE_REGISTER,
                                            .type = type_for(constraint),
                                            .lanes = 1};
    struct ptx_symbol *const symbol =
        ptx_scope_add(&writer->scope, PTX_SYMBOL_DATA, declaration->name);
    symbol->declaration = declaration;
    symbol->c_name = ptx_format(writer->arena, PTX_OPERAND "%zu", number);
    symbol->is_parameter = true;
    symbol->depth = 0;
}

/* nvcc pastes constants into the text, so one may be part of a word. */
static bool substitute(const char *text, const struct ptx_inline_operand *operands, size_t count,
                       struct text *pasted, struct error *error)
{
    for (const char *at = text; *at;) {
        if (*at != '%' || !isdigit((unsigned char)at[1])) {
            at += text_starts_with(at, "%%");
            text_add_bytes(pasted, at++, 1);
            continue;
        }
        char *end;
        const size_t number = strtoul(at + 1, &end, 10);
        const bool is_in_word = isalpha((unsigned char)*end) || (at > text && at[-1] == ':');
        at = end;
        if (number >= count)
            text_addf(pasted, "%%no_operand_%zu", number);
        else if (operands[number].literal)
            text_add(pasted, operands[number].literal);
        else if (operands[number].constraint != 'n')
            text_addf(pasted, "%%%zu", number);
        else if (is_in_word)
            return FAIL(error,
                        "cuemu supports the operand %%%zu inside a word only if it is a "
                        "plain number",
                        number);
        else
            text_addf(pasted, "`" PTX_OPERAND "%zu`", number);
    }
    return true;
}

static bool is_kept(const struct ptx_writer *writer, const struct ptx_symbol *symbol,
                    unsigned first_own_block)
{
    return ptx_symbol_is_in(symbol, PTX_SPACE_REGISTER) && !symbol->is_parameter &&
           symbol->declaration->type->bits <= 64 &&
           (symbol->block < first_own_block || ptx_scope_is_open(&writer->scope, symbol));
}

static void add_kept(struct ptx_writer *writer, const struct ptx_symbol *symbol,
                     struct text *before, struct text *after)
{
    const struct ptx_type *const own = ptx_stored_type(symbol->declaration);
    const struct ptx_type *const bits = ptx_type_find("b64");
    const unsigned key = (unsigned)hash_string(0, symbol->c_name);
    text_addf(before, "%s = %s; ", symbol->c_name,
              ptx_convert(writer, ptx_format(writer->arena, "cuemu_rt_kept(%uU)", key), bits, own));
    if (symbol->is_written)
        text_addf(after, "cuemu_rt_keep(%uU, %s); ", key,
                  ptx_convert(writer, symbol->c_name, own, bits));
}

/* C wants a block's own labels before all else. */
static bool assemble(struct ptx_writer *writer, unsigned first_own_symbol, unsigned first_own_block,
                     struct text *code)
{
    struct text labels = {0}, before = {0}, after = {0};
    bool ok = true;
    for (size_t i = 0; i < writer->used_count; i++) {
        const struct ptx_symbol *const symbol = writer->used[i];
        const bool is_stored = is_kept(writer, symbol, first_own_block);
        if (symbol->kind == PTX_SYMBOL_LABEL)
            text_addf(&labels, "__label__ %s; ", symbol->c_name);
        else if (!symbol->is_parameter)
            text_addf(&before, "%s __attribute__((unused)); ",
                      ptx_declaration_in_c(writer, symbol));
        if (is_stored)
            add_kept(writer, symbol, &before, &after);
        if (!is_stored && symbol->number < first_own_symbol)
            ok = FAIL(writer->error, "cuemu does not support using '%s' in several asm statements",
                      symbol->name);
    }
    text_addf(code, "{ %s%s%s%s}", text_string(&labels), text_string(&before),
              text_string(&writer->code), text_string(&after));
    text_free(&labels);
    text_free(&before);
    text_free(&after);
    return ok;
}

static void forget_uses(struct ptx_writer *writer)
{
    for (size_t i = 0; i < writer->used_count; i++)
        writer->used[i]->is_used = writer->used[i]->is_written = false;
    writer->used = NULL;
    writer->used_count = 0;
    text_free(&writer->code);
}

/* A statement that is refused still opens and closes its blocks. */
static void balance_blocks(struct ptx_writer *writer, size_t depth,
                           const struct ptx_statement *first)
{
    for (const struct ptx_statement *at = first; at; at = at->next)
        depth +=
            (size_t)((at->kind == PTX_STATEMENT_OPEN) - (at->kind == PTX_STATEMENT_CLOSE && depth));
    while (writer->scope.depth > depth)
        ptx_scope_close(&writer->scope);
}

bool ptx_inline_translate(struct ptx_inline *unit, const char *text,
                          const struct ptx_inline_operand *operands, size_t count,
                          struct text *code, struct error *error)
{
    struct ptx_writer *const writer = &unit->writer;
    const unsigned first_symbol = writer->scope.symbol_count + 1;
    const unsigned first_block = writer->scope.block_count + 1;
    const size_t depth = writer->scope.depth;
    writer->error = error;
    struct text pasted = {0};
    bool ok = substitute(text, operands, count, &pasted, error);
    struct ptx_lexer lexer = {.arena = writer->arena,
                              .at = text_string(&pasted),
                              .end = text_string(&pasted) + (ok ? pasted.length : 0),
                              .is_inline = true,
                              .error = error};
    ptx_lex_start(&lexer);
    const struct ptx_statement *const statements = ptx_parse_statements(&lexer);
    for (size_t i = 0; i < count; i++)
        declare_operand(writer, i, operands[i].constraint);
    ok = ok && !lexer.failed && ptx_write_statements(writer, statements) &&
         assemble(writer, first_symbol, first_block, code);
    if (ok)
        ptx_need_header(writer, "base.h");
    else
        balance_blocks(writer, depth, lexer.failed ? NULL : statements);
    forget_uses(writer);
    text_free(&pasted);
    return ok;
}
