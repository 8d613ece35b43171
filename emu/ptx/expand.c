/* Fills in the $names of a row's code. */
#include "ptx/match.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *number(const struct ptx_match *match, long value)
{
    return ptx_format(match->writer->arena, "%ld", value);
}

static const char *type_property(const struct ptx_match *match, const struct ptx_type *type,
                                 struct ptx_span property)
{
    if (!type)
        return NULL;
    return ptx_span_is(property, "c")        ? ptx_type_in_c(type)
           : ptx_span_is(property, "bits")   ? number(match, type->bits)
           : ptx_span_is(property, "bytes")  ? number(match, ptx_type_bytes(type))
           : ptx_span_is(property, "signed") ? number(match, type->class == PTX_CLASS_SIGNED)
                                             : NULL;
}

static const char *binding_property(const struct ptx_match *match,
                                    const struct ptx_binding *binding, struct ptx_span property)
{
    const struct ptx_value *const value = binding->value;
    if (!property.length)
        return binding->code;
    if (ptx_span_is(property, "given"))
        return number(match, binding->is_given);
    if (ptx_span_is(property, "count"))
        return number(match, (long)binding->count);
    if (ptx_span_is(property, "whole"))
        return ptx_copy(match->writer->arena, binding->code, strcspn(binding->code, "."));
    if (ptx_span_is(property, "selector"))
        return value && value->selector ? value->selector : "none";
    if (ptx_span_is(property, "negated"))
        return number(match, value && value->is_negated);
    return type_property(match, binding->type, property);
}

static const char *as_identifier(const struct ptx_match *match, const char *text, bool is_upper)
{
    char *const identifier = ptx_copy(match->writer->arena, text, strlen(text));
    char *to = identifier;
    for (const char *at = text; *at; at += *at == ':' ? 2 : 1)
        *to++ = (char)(*at == ':' ? '_' : is_upper ? toupper((unsigned char)*at) : *at);
    *to = '\0';
    return identifier;
}

static const char *group_property(const struct ptx_match *match, const struct ptx_group *group,
                                  struct ptx_span property)
{
    const char *const text = ptx_group_text(match, group);
    if (ptx_span_is(property, "given") || (!property.length && group->is_word))
        return number(match, group->given.length > 0);
    if (!property.length || ptx_span_is(property, "upper"))
        return as_identifier(match, text, property.length > 0);
    if (ptx_span_is(property, "index"))
        return number(match, group->index);
    if (ptx_span_is(property, "count")) {
        const char *const digits = strpbrk(text, "0123456789");
        return number(match, digits ? strtol(digits, NULL, 10) : 1);
    }
    if (property.length == 1 && strchr("mnk", *property.start)) {
        const char *const letter = strchr(text, *property.start);
        return letter ? number(match, strtol(letter + 1, NULL, 10)) : NULL;
    }
    return type_property(match, ptx_type_find(text), property);
}

static const char *use_carry(struct ptx_writer *writer)
{
    struct ptx_symbol *const carry = ptx_scope_find(&writer->scope, PTX_CARRY);
    carry->is_written = true;
    return ptx_use(writer, carry);
}

static const char *builtin(const struct ptx_match *match, struct ptx_span name)
{
    struct ptx_writer *const writer = match->writer;
    if (ptx_span_is(name, "site"))
        return "cuemu_rt_here()";
    if (ptx_span_is(name, "mnemonic"))
        return ptx_format(writer->arena, "\"%s\"", match->instruction->mnemonic);
    return ptx_span_is(name, "carry") ? use_carry(writer) : NULL;
}

static const char *look_up(const struct ptx_match *match, struct ptx_span reference)
{
    for (size_t i = match->definition_count; i--;)
        if (ptx_span_is(reference, match->definitions[i].name))
            return match->definitions[i].text;
    struct ptx_span property = reference;
    const struct ptx_span name = ptx_span_split(&property, '.');
    const struct ptx_binding *const binding = ptx_match_binding(match, name);
    const struct ptx_group *const group = ptx_match_group(match, name);
    const char *const text = binding ? binding_property(match, binding, property)
                             : group ? group_property(match, group, property)
                                     : builtin(match, reference);
    if (!text)
        internal_error("the PTX row '%s' has no '$%.*s'", match->row->form, (int)reference.length,
                       reference.start);
    return text;
}

const char *ptx_match_text(struct ptx_match *match, const char *name)
{
    return look_up(match, (struct ptx_span){name, strlen(name)});
}

long ptx_match_number(struct ptx_match *match, const char *name)
{
    return strtol(ptx_match_text(match, name), NULL, 10);
}

bool ptx_match_constant(const struct ptx_match *match, const char *operand, int64_t *value)
{
    const struct ptx_binding *const binding =
        ptx_match_binding(match, (struct ptx_span){operand, strlen(operand)});
    if (!binding || !binding->value || binding->value->name || binding->value->number.code)
        return false;
    *value = (int64_t)binding->value->number.bits;
    return true;
}

void ptx_match_define(struct ptx_match *match, const char *name, const char *format, ...)
{
    if (match->definition_count == PTX_MOST_DEFINITIONS)
        internal_error("the PTX row '%s' defines too many names", match->row->form);
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&text, format, arguments);
    va_end(arguments);
    struct ptx_arena *const arena = match->writer->arena;
    match->definitions[match->definition_count++] = (struct ptx_definition){
        ptx_copy(arena, name, strlen(name)), ptx_copy(arena, text_string(&text), text.length)};
    text_free(&text);
}

bool ptx_row_is_expression(const struct ptx_row *row)
{
    const size_t length = strlen(row->code);
    if (!length || row->code[length - 1] != '}')
        return length && row->code[length - 1] != ';';
    const char *const open = strrchr(row->code, '{');
    return open > row->code && open[-1] == '$' && strchr(open, '}') == row->code + length - 1 &&
           strchr(row->operands, '=') && !strchr(row->code, ';');
}

const char *ptx_match_expand(struct ptx_match *match)
{
    struct text code = {0};
    const char *at = match->row->code;
    for (const char *dollar; (dollar = strchr(at, '$'));) {
        text_add_bytes(&code, at, (size_t)(dollar - at));
        const bool is_braced = dollar[1] == '{';
        const char *const start = dollar + 1 + is_braced;
        for (at = start; isalnum((unsigned char)*at) || *at == '_' || (is_braced && *at == '.');)
            at++;
        text_add(&code, look_up(match, (struct ptx_span){start, (size_t)(at - start)}));
        at += is_braced;
    }
    const char *const expanded = ptx_format(match->writer->arena, "%s%s", text_string(&code), at);
    text_free(&code);
    return expanded;
}
