/* Finds the row for an instruction or a special register, or says why there is none. */
#include "base/spelling.h"
#include "ptx/match.h"
#include "ptx/operand.h"
#include "ptx/table.h"

#include <string.h>

/* Runs the statement for each row, with `table` and `row` set. */
#define FOR_EACH_ROW(table, row)                                                                   \
    for (const struct ptx_table *const *(table) = ptx_tables; *(table); (table)++)                 \
        for (const struct ptx_row *(row) = (*(table))->rows;                                       \
             (row) < (*(table))->rows + (*(table))->count; (row)++)

static bool is_modifier_known(const char *mnemonic, struct ptx_span modifier)
{
    FOR_EACH_ROW (table, row)
        if (ptx_form_has_opcode(row->form, mnemonic) && ptx_form_has_modifier(row->form, modifier))
            return true;
    return false;
}

static bool refuse_opcode(struct ptx_writer *writer, const char *mnemonic)
{
    struct spelling spelling = {.word = ptx_copy(writer->arena, mnemonic, strcspn(mnemonic, "."))};
    FOR_EACH_ROW (table, row)
        if (strlen(spelling.word) > 3 && (*row->form == '%') == (*mnemonic == '%'))
            spelling_consider(&spelling,
                              ptx_copy(writer->arena, row->form, strcspn(row->form, " ")));
    if (*mnemonic == '%')
        return FAIL(writer->error,
                    "'%s' is not declared, and is no special register that cuemu "
                    "supports%s",
                    mnemonic, spelling_suggestion(&spelling));
    return FAIL(writer->error, "cuemu does not support the instruction '%s'%s", mnemonic,
                spelling_suggestion(&spelling));
}

static bool refuse_form(struct ptx_writer *writer, const char *mnemonic)
{
    struct ptx_span rest = {mnemonic, strlen(mnemonic)};
    ptx_span_split(&rest, '.');
    while (rest.length) {
        const struct ptx_span modifier = ptx_span_split(&rest, '.');
        if (!is_modifier_known(mnemonic, modifier))
            return FAIL(writer->error, "cuemu does not support the modifier '.%.*s' in '%s'",
                        (int)modifier.length, modifier.start, mnemonic);
    }
    return FAIL(writer->error,
                "cuemu does not support '%s': a modifier is missing, or these do not go together",
                mnemonic);
}

static void free_match(struct ptx_match *match)
{
    text_free(&match->before);
    text_free(&match->after);
}

/* Of the rows whose form fits, the one that got furthest with the operands has the best message. */
static bool find_row(struct ptx_writer *writer, const struct ptx_instruction *instruction,
                     struct ptx_match *match)
{
    const char *const mnemonic = instruction->mnemonic, *complaint = NULL;
    bool has_opcode = false;
    size_t furthest = 0;
    FOR_EACH_ROW (table, row) {
        if (!ptx_form_has_opcode(row->form, mnemonic))
            continue;
        has_opcode = true;
        *match = (struct ptx_match){.writer = writer, .row = row, .instruction = instruction};
        if (!ptx_match_form(match))
            continue;
        const bool has_operands = ptx_match_operands(match);
        if (has_operands && (!row->refine || row->refine(match, writer->error))) {
            ptx_need_header(writer, (*table)->header);
            return true;
        }
        if (match->binding_count + has_operands >= furthest) {
            furthest = match->binding_count + has_operands;
            complaint = ptx_format(writer->arena, "%s", writer->error->message);
        }
        free_match(match);
    }
    if (complaint)
        return FAIL(writer->error, "in '%s': %s", mnemonic, complaint);
    return has_opcode ? refuse_form(writer, mnemonic) : refuse_opcode(writer, mnemonic);
}

/* A file says what it is for. An asm statement is checked against the launch's capability. */
static bool require_capability(struct ptx_writer *writer, const struct ptx_match *match)
{
    const unsigned needed = match->row->capability;
    const char *const mnemonic = match->instruction->mnemonic;
    if (needed && !writer->function)
        text_addf(&writer->code, "cuemu_rt_require(cuemu_rt_here(), %u, \"%s\"); ", needed,
                  mnemonic);
    return !writer->function || needed <= writer->capability ||
           FAIL(writer->error, "'%s' needs a .target of sm_%u or later", mnemonic, needed);
}

const char *ptx_read_special(struct ptx_writer *writer, const struct ptx_value *value,
                             const struct ptx_type *type)
{
    struct ptx_operand sink = {.value.name = "_"};
    const struct ptx_instruction instruction = {
        .mnemonic = value->selector
                        ? ptx_format(writer->arena, "%s.%s", value->name, value->selector)
                        : value->name,
        .operands = &sink,
        .operand_count = 1};
    struct ptx_match match;
    if (!find_row(writer, &instruction, &match))
        return NULL;
    const char *const code =
        ptx_format(writer->arena, "((%s)%s(%s))", ptx_type_in_c(match.result_type),
                   value->is_inverted ? "!" : "", ptx_match_expand(&match));
    free_match(&match);
    return require_capability(writer, &match) ? ptx_convert(writer, code, match.result_type, type)
                                              : NULL;
}

bool ptx_write_instruction(struct ptx_writer *writer, const struct ptx_instruction *instruction)
{
    struct ptx_match match;
    if (*instruction->mnemonic == '%')
        return FAIL(writer->error, "expected an instruction, and found '%s'",
                    instruction->mnemonic);
    if (!find_row(writer, instruction, &match))
        return false;
    const bool ok = require_capability(writer, &match);
    const char *code = ptx_match_expand(&match);
    if (match.result)
        code = ptx_assign(writer, match.result, match.result_type, code);
    const bool is_block = !match.result || match.before.length;
    text_addf(&writer->code, is_block ? "{ %s%s%s%s } " : "%s%s%s%s ", text_string(&match.before),
              code, !match.result && ptx_row_is_expression(match.row) ? ";" : "",
              text_string(&match.after));
    free_match(&match);
    return ok;
}
