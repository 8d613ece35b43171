/* match.h - one instruction held against one row: see row.h for the patterns.
 *
 * form.c fits the modifiers, bind.c the operands, and expand.c fills in the row's code.
 */
#ifndef CUEMU_PTX_MATCH_H
#define CUEMU_PTX_MATCH_H

#include "ptx/row.h"
#include "ptx/writer.h"

enum { PTX_MOST_GROUPS = 24, PTX_MOST_BINDINGS = 24, PTX_MOST_DEFINITIONS = 24 };

struct ptx_span {
    const char *start;
    size_t length;
};

struct ptx_group {
    struct ptx_span name, alternatives;
    bool is_optional, has_default, is_word;
    struct ptx_span given; /* empty if the instruction has none of its modifiers */
    int index;
};

struct ptx_binding {
    struct ptx_span name;
    const char *code;              /* what the row's code gets for it */
    const struct ptx_value *value; /* NULL if it is left out, or a vector */
    const struct ptx_type *type;
    size_t count;
    bool is_given;
};

struct ptx_match {
    struct ptx_writer *writer;
    const struct ptx_row *row;
    const struct ptx_instruction *instruction;
    struct ptx_group groups[PTX_MOST_GROUPS];
    struct ptx_binding bindings[PTX_MOST_BINDINGS];
    struct ptx_definition {
        const char *name, *text;
    } definitions[PTX_MOST_DEFINITIONS];
    size_t group_count, binding_count, definition_count;
    struct text before, after;      /* C that declares the operands' locals, and hands results on */
    const struct ptx_value *result; /* where the code goes, if it is an expression */
    const struct ptx_type *result_type;
};

bool ptx_span_is(struct ptx_span span, const char *text);
bool ptx_span_equals(struct ptx_span a, struct ptx_span b);

/* Takes the part of *rest that comes before the separator. */
struct ptx_span ptx_span_split(struct ptx_span *rest, char separator);

bool ptx_form_has_opcode(const char *form, const char *mnemonic);
bool ptx_form_has_modifier(const char *form, struct ptx_span modifier);

/* Fills in the groups. The row has the instruction's opcode. */
bool ptx_match_form(struct ptx_match *match);
const struct ptx_group *ptx_match_group(const struct ptx_match *match, struct ptx_span name);

/* Its modifier, or its default, or "none". */
const char *ptx_group_text(const struct ptx_match *match, const struct ptx_group *group);

/* Fills in the bindings, or writer->error. */
bool ptx_match_operands(struct ptx_match *match);
const struct ptx_binding *ptx_match_binding(const struct ptx_match *match, struct ptx_span name);

bool ptx_row_is_expression(const struct ptx_row *row);
const char *ptx_match_expand(struct ptx_match *match);

#endif
