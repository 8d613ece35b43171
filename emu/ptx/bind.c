/* Fits an instruction's operands to those of a row, and makes the C that stands for each. */
#include "ptx/match.h"
#include "ptx/operand.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_VECTOR = 256 };

enum slot_kind { SLOT_SCALAR, SLOT_VECTOR, SLOT_ADDRESS, SLOT_PARAMETER };

/* One name of a row's operands. */
struct slot {
    enum slot_kind kind;
    struct ptx_span name, type, count;
    bool is_read, is_written, is_wide, has_selector;
};

/* What stands between two commas. */
struct pattern {
    struct slot main, coordinates, second;
    bool is_optional;
};

static bool accept(const char **at, const char *text)
{
    const bool is_next = text_starts_with(*at, text);
    *at += is_next ? strlen(text) : 0;
    *at += strspn(*at, " ");
    return is_next;
}

static struct ptx_span read_word(const char **at)
{
    const char *const start = *at;
    while (isalnum((unsigned char)**at) || **at == '_' || text_starts_with(*at, "::"))
        *at += **at == ':' ? 2 : 1;
    return (struct ptx_span){start, (size_t)(*at - start)};
}

static struct slot read_slot(const char **at)
{
    const bool is_result = accept(at, "="), is_update = accept(at, "+");
    struct slot slot = {.is_read = !is_result, .is_written = is_result || is_update};
    slot.kind = accept(at, "{") ? SLOT_VECTOR : accept(at, "<") ? SLOT_PARAMETER : SLOT_SCALAR;
    slot.name = read_word(at);
    if (slot.kind != SLOT_SCALAR)
        ++*at;
    slot.has_selector = accept(at, ".");
    if (accept(at, ":"))
        slot.type = read_word(at);
    slot.is_wide = accept(at, ".wide");
    accept(at, "*");
    slot.count = read_word(at);
    return slot;
}

static struct pattern read_pattern(const struct ptx_row *row, const char **at)
{
    struct pattern pattern = {.is_optional = accept(at, "?")};
    const bool is_address = accept(at, "[");
    pattern.main = read_slot(at);
    if (is_address) {
        pattern.main.kind = SLOT_ADDRESS;
        if (accept(at, ","))
            pattern.coordinates = read_slot(at);
        accept(at, "]");
    }
    if (accept(at, "|")) {
        pattern.second = read_slot(at);
        pattern.second.is_written = true;
        pattern.second.is_read = false;
    }
    if (!pattern.main.name.length || (!accept(at, ",") && **at))
        internal_error("the operands of the PTX row '%s' are malformed at '%s'", row->form, *at);
    return pattern;
}

static const char *text_of(const struct ptx_match *match, struct ptx_span span)
{
    return ptx_copy(match->writer->arena, span.start, span.length);
}

/* A type or a space is given by its own name, or by a group's. */
static const char *word_or_group(const struct ptx_match *match, struct ptx_span name)
{
    const struct ptx_group *const group = ptx_match_group(match, name);
    return group && !group->is_word ? ptx_group_text(match, group) : text_of(match, name);
}

static const struct ptx_type *type_of(const struct ptx_match *match, const struct slot *slot)
{
    const struct ptx_type *type = ptx_type_find(word_or_group(match, slot->type));
    type = type && slot->is_wide ? ptx_type_wide(type) : type;
    if (!type)
        internal_error("an operand of the PTX row '%s' has no type", match->row->form);
    return type;
}

static struct ptx_binding *add_binding(struct ptx_match *match, const struct slot *slot)
{
    if (match->binding_count == PTX_MOST_BINDINGS)
        internal_error("the PTX row '%s' has too many operands", match->row->form);
    struct ptx_binding *const binding = &match->bindings[match->binding_count++];
    *binding = (struct ptx_binding){.name = slot->name, .code = "0", .count = 1, .is_given = true};
    return binding;
}

static const char *local_for(const struct ptx_match *match, const struct slot *slot)
{
    return ptx_format(match->writer->arena, "cuemu_operand_%.*s", (int)slot->name.length,
                      slot->name.start);
}

static bool is_result_of_expression(const struct ptx_match *match, const struct slot *slot)
{
    return slot->is_written && !match->result && ptx_row_is_expression(match->row);
}

static bool bind_label(struct ptx_match *match, struct ptx_binding *binding)
{
    const char *const name = binding->value ? binding->value->name : NULL;
    if (!name)
        return FAIL(match->writer->error, "a branch needs a label");
    struct ptx_symbol *const symbol = ptx_find(match->writer, name);
    if (!symbol)
        return false;
    if (symbol->kind != PTX_SYMBOL_LABEL || symbol->statement->kind != PTX_STATEMENT_LABEL)
        return FAIL(match->writer->error, "'%s' is no label", name);
    binding->code = ptx_use(match->writer, symbol);
    return true;
}

/* The cases of a switch. */
static bool bind_targets(struct ptx_match *match, struct ptx_binding *binding)
{
    const char *const name = binding->value ? binding->value->name : NULL;
    const struct ptx_symbol *const list = name ? ptx_scope_find(&match->writer->scope, name) : NULL;
    if (!list || list->kind != PTX_SYMBOL_LABEL || list->statement->kind != PTX_STATEMENT_TARGETS)
        return FAIL(match->writer->error, "the last operand must name a .branchtargets list");
    struct text cases = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < list->statement->targets.count; i++) {
        struct ptx_binding label = {.value = &list->statement->targets.elements[i], .code = ""};
        ok = bind_label(match, &label);
        text_addf(&cases, "case %zu: goto %s; ", i, label.code);
    }
    binding->code = ptx_copy(match->writer->arena, text_string(&cases), cases.length);
    text_free(&cases);
    return ok;
}

/* `value` is NULL for an operand that is left out. */
static bool bind_scalar(struct ptx_match *match, const struct slot *slot,
                        const struct ptx_value *value)
{
    struct ptx_writer *const writer = match->writer;
    struct ptx_binding *const binding = add_binding(match, slot);
    binding->value = value;
    binding->is_given = value != NULL;
    if (ptx_span_is(slot->type, "label"))
        return bind_label(match, binding);
    if (ptx_span_is(slot->type, "targets"))
        return bind_targets(match, binding);
    const struct ptx_type *const type = binding->type = type_of(match, slot);
    struct ptx_value *const plain = ptx_allocate(writer->arena, sizeof *plain);
    *plain = value ? *value : (struct ptx_value){.name = slot->is_read ? NULL : "_"};
    if (slot->has_selector) {
        plain->selector = NULL;
        plain->is_negated = false;
    }
    if (slot->is_read && !(binding->code = ptx_read(writer, plain, type)))
        return false;
    if (!slot->is_written)
        return true;
    if (is_result_of_expression(match, slot)) {
        match->result = plain;
        match->result_type = type;
        return ptx_assign(writer, plain, type, "0") != NULL;
    }
    const char *const local = local_for(match, slot);
    const char *const assignment = ptx_assign(writer, plain, type, local);
    text_addf(&match->before, slot->is_read ? "%s %s = %s; " : "%s %s; ", ptx_type_in_c(type),
              local, binding->code);
    text_addf(&match->after, " %s", assignment ?: "");
    binding->code = local;
    return assignment != NULL;
}

/* A scalar counts as a vector of one, and a vector register as its lanes. */
static struct ptx_operand as_vector(struct ptx_writer *writer, const struct ptx_operand *operand)
{
    if (operand->kind != PTX_OPERAND_SCALAR)
        return *operand;
    static const char *const letters[] = {"x", "y", "z", "w"};
    const struct ptx_value *const value = &operand->value;
    const struct ptx_symbol *const symbol =
        value->name && !value->selector ? ptx_scope_find(&writer->scope, value->name) : NULL;
    struct ptx_operand vector = {
        .count = ptx_symbol_is_in(symbol, PTX_SPACE_REGISTER) ? symbol->declaration->lanes : 1};
    vector.elements = ptx_allocate(writer->arena, vector.count * sizeof *vector.elements);
    for (size_t i = 0; i < vector.count; i++) {
        vector.elements[i] = *value;
        vector.elements[i].selector = vector.count > 1 ? letters[i] : value->selector;
    }
    return vector;
}

static bool check_length(struct ptx_match *match, const struct slot *slot, size_t count)
{
    if (!count || count > LONGEST_VECTOR)
        return FAIL(match->writer->error, "a vector has from 1 to %d elements", LONGEST_VECTOR);
    if (!slot->count.length)
        return true;
    const char *const name = text_of(match, slot->count);
    const long wanted =
        isdigit((unsigned char)*name)
            ? strtol(name, NULL, 10)
            : ptx_match_number(match, ptx_format(match->writer->arena, "%s.count", name));
    return (size_t)wanted == count ||
           FAIL(match->writer->error, "a vector has %zu element%s, where %ld %s needed", count,
                text_plural(count), wanted, wanted == 1 ? "is" : "are");
}

static void declare_vector(struct ptx_match *match, const struct slot *slot,
                           struct ptx_binding *binding)
{
    const char *const local = local_for(match, slot);
    const char *const whole =
        ptx_format(match->writer->arena, "${%.*s.whole}", (int)slot->name.length, slot->name.start);
    const char *const type = ptx_type_in_c(binding->type);
    binding->code = local;
    if (!strstr(match->row->code, whole)) {
        text_addf(&match->before, "%s %s[%zu]; ", type, local, binding->count);
        return;
    }
    text_addf(&match->before, "struct __attribute__((aligned(%zu))) { %s lanes[%zu]; } %s; ",
              binding->count * ptx_type_bytes(binding->type), type, binding->count, local);
    binding->code = ptx_format(match->writer->arena, "%s.lanes", local);
}

static bool bind_vector(struct ptx_match *match, const struct slot *slot,
                        const struct ptx_operand *operand)
{
    struct ptx_writer *const writer = match->writer;
    const struct ptx_operand vector = as_vector(writer, operand);
    if (!check_length(match, slot, vector.count))
        return false;
    struct ptx_binding *const binding = add_binding(match, slot);
    binding->type = type_of(match, slot);
    binding->count = vector.count;
    declare_vector(match, slot, binding);
    for (size_t i = 0; i < vector.count; i++) {
        const struct ptx_value *const value = &vector.elements[i];
        const char *const lane = ptx_format(writer->arena, "%s[%zu]", binding->code, i);
        const bool is_sink = value->name && strcmp(value->name, "_") == 0;
        const char *const input =
            !slot->is_read || is_sink ? "0" : ptx_read(writer, value, binding->type);
        const char *const output =
            !slot->is_written || is_sink ? "" : ptx_assign(writer, value, binding->type, lane);
        if (!input || !output)
            return false;
        if (slot->is_read)
            text_addf(&match->before, "%s = %s; ", lane, input);
        text_add(&match->after, output);
    }
    return true;
}

static bool bind_address(struct ptx_match *match, const struct pattern *pattern,
                         const struct ptx_operand *operand)
{
    const struct slot *const slot = &pattern->main;
    const struct ptx_span space = slot->type.length ? slot->type : (struct ptx_span){"space", 5};
    struct ptx_binding *const binding = add_binding(match, slot);
    binding->value = &operand->value;
    binding->code =
        ptx_address(match->writer, &operand->value, ptx_space_find(word_or_group(match, space)));
    if (!binding->code)
        return false;
    if (!pattern->coordinates.name.length)
        return !operand->count || FAIL(match->writer->error, "this address takes no coordinates");
    return bind_vector(match, &pattern->coordinates, operand);
}

static bool bind_parameter(struct ptx_match *match, const struct slot *slot,
                           const struct ptx_operand *operand)
{
    struct ptx_writer *const writer = match->writer;
    struct ptx_symbol *const symbol = ptx_scalar_parameter(writer, &operand->value);
    const struct ptx_type *const type = type_of(match, slot);
    if (!symbol || symbol->declaration->type->bits < type->bits)
        return FAIL(writer->error, "it is no scalar parameter");
    const struct ptx_type *const own = ptx_stored_type(symbol->declaration);
    const char *const name = ptx_use(writer, symbol);
    struct ptx_binding *const binding = add_binding(match, slot);
    binding->code =
        slot->is_written ? local_for(match, slot) : ptx_convert(writer, name, own, type);
    if (slot->is_written) {
        text_addf(&match->before, "%s %s; ", ptx_type_in_c(type), binding->code);
        text_addf(&match->after, " %s = %s;", name, ptx_convert(writer, binding->code, type, own));
    }
    return true;
}

static bool bind_main(struct ptx_match *match, const struct pattern *pattern,
                      const struct ptx_operand *operand)
{
    const struct slot *const slot = &pattern->main;
    const bool is_address = operand->kind == PTX_OPERAND_ADDRESS ||
                            (operand->kind == PTX_OPERAND_SCALAR && operand->value.is_indexed &&
                             slot->kind == SLOT_ADDRESS);
    if (is_address != (slot->kind == SLOT_ADDRESS || slot->kind == SLOT_PARAMETER))
        return FAIL(match->writer->error,
                    is_address ? "it takes no address here" : "an address needs square brackets");
    if (slot->kind == SLOT_ADDRESS)
        return bind_address(match, pattern, operand);
    if (slot->kind == SLOT_PARAMETER)
        return bind_parameter(match, slot, operand);
    if (slot->kind == SLOT_VECTOR)
        return bind_vector(match, slot, operand);
    if (operand->kind == PTX_OPERAND_SCALAR || operand->count == 1)
        return bind_scalar(match, slot, operand->count ? operand->elements : &operand->value);
    return FAIL(match->writer->error, "it takes one value where a vector stands");
}

static bool bind_pattern(struct ptx_match *match, const struct pattern *pattern,
                         const struct ptx_operand *operand)
{
    if (!operand && pattern->main.kind != SLOT_SCALAR) {
        struct ptx_binding *const binding = add_binding(match, &pattern->main);
        binding->is_given = false;
        binding->count = 0;
    } else if (!(operand ? bind_main(match, pattern, operand)
                         : bind_scalar(match, &pattern->main, NULL))) {
        return false;
    }
    const struct ptx_value *const second = operand ? operand->second : NULL;
    if (pattern->second.name.length)
        return bind_scalar(match, &pattern->second, second);
    return !second || FAIL(match->writer->error, "it has no second result");
}

static bool fail_count(const struct ptx_match *match, size_t least, size_t most)
{
    const size_t given = match->instruction->operand_count;
    if (least == most)
        return FAIL(match->writer->error, "it takes %zu operand%s, and has %zu", most,
                    text_plural(most), given);
    return FAIL(match->writer->error, "it takes %zu to %zu operands, and has %zu", least, most,
                given);
}

bool ptx_match_operands(struct ptx_match *match)
{
    const struct ptx_instruction *const instruction = match->instruction;
    size_t least = 0, most = 0;
    for (const char *at = match->row->operands; *at; most++)
        least += !read_pattern(match->row, &at).is_optional;
    if (instruction->operand_count < least || instruction->operand_count > most)
        return fail_count(match, least, most);
    size_t spare = instruction->operand_count - least;
    const struct ptx_operand *next = instruction->operands;
    for (const char *at = match->row->operands; *at;) {
        const struct pattern pattern = read_pattern(match->row, &at);
        const bool is_given = !pattern.is_optional || spare > 0;
        spare -= pattern.is_optional && is_given;
        if (!bind_pattern(match, &pattern, is_given ? next++ : NULL))
            return false;
    }
    return true;
}

const struct ptx_binding *ptx_match_binding(const struct ptx_match *match, struct ptx_span name)
{
    for (size_t i = 0; i < match->binding_count; i++)
        if (ptx_span_equals(match->bindings[i].name, name))
            return &match->bindings[i];
    return NULL;
}
