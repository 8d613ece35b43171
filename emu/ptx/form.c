/* Fits an instruction's modifiers to the groups of a row's form. */
#include "ptx/match.h"
#include "ptx/table.h"

#include <ctype.h>
#include <string.h>

/* Modifiers of one of these classes keep their order. */
enum order_class { ORDER_FREE, ORDER_TYPE, ORDER_SPACE, ORDER_LAYOUT, ORDER_CLASS_COUNT };

bool ptx_span_equals(struct ptx_span a, struct ptx_span b)
{
    return a.length == b.length && (!a.length || memcmp(a.start, b.start, a.length) == 0);
}

static struct ptx_span span_of(const char *text)
{
    return (struct ptx_span){text, strlen(text)};
}

bool ptx_span_is(struct ptx_span span, const char *text)
{
    return ptx_span_equals(span, span_of(text));
}

struct ptx_span ptx_span_split(struct ptx_span *rest, char separator)
{
    const char *const at = memchr(rest->start, separator, rest->length);
    const struct ptx_span first = {rest->start, at ? (size_t)(at - rest->start) : rest->length};
    const size_t taken = first.length + (at != NULL);
    *rest = (struct ptx_span){rest->start + taken, rest->length - taken};
    return first;
}

static bool fits_pattern(struct ptx_span pattern, struct ptx_span modifier)
{
    size_t at = 0;
    for (size_t i = 0; i < pattern.length; i++) {
        const size_t start = at;
        if (pattern.start[i] != '#')
            at += at < modifier.length && modifier.start[at] == pattern.start[i];
        else
            while (at < modifier.length && at - start < 4 &&
                   isdigit((unsigned char)modifier.start[at]))
                at++;
        if (at == start)
            return false;
    }
    return at == modifier.length;
}

/* *index counts the alternatives that come before the one that fits. */
static bool find_alternative(struct ptx_span alternatives, struct ptx_span modifier, int *index)
{
    while (alternatives.length) {
        const struct ptx_span one = ptx_span_split(&alternatives, '|');
        if (*one.start == '@') {
            if (find_alternative(span_of(ptx_set(one.start + 1, one.length - 1)), modifier, index))
                return true;
        } else if (fits_pattern(one, modifier)) {
            return true;
        } else {
            ++*index;
        }
    }
    return false;
}

static bool read_group(struct ptx_span *form, struct ptx_group *group)
{
    struct ptx_span text = {0};
    while (form->length && !text.length)
        text = ptx_span_split(form, ' ');
    if (!text.length)
        return false;
    *group = (struct ptx_group){.is_optional = strchr("?~", *text.start),
                                .has_default = *text.start == '~'};
    text = (struct ptx_span){text.start + group->is_optional, text.length - group->is_optional};
    group->name = ptx_span_split(&text, '=');
    group->is_word = !text.length;
    group->alternatives = group->is_word ? group->name : text;
    group->index = group->has_default ? 0 : -1;
    return true;
}

static struct ptx_span after_opcode(const char *text, const char *separators)
{
    const size_t length = strcspn(text, separators);
    return span_of(text + length + (text[length] != '\0'));
}

bool ptx_form_has_opcode(const char *form, const char *mnemonic)
{
    size_t at = 0;
    while (form[at] && form[at] != ' ' && form[at] == mnemonic[at])
        at++;
    return (!form[at] || form[at] == ' ') && (!mnemonic[at] || mnemonic[at] == '.');
}

bool ptx_form_has_modifier(const char *form, struct ptx_span modifier)
{
    struct ptx_group group;
    for (struct ptx_span rest = after_opcode(form, " "); read_group(&rest, &group);)
        if (find_alternative(group.alternatives, modifier, &(int){0}))
            return true;
    return false;
}

static enum order_class order_class_of(struct ptx_span modifier)
{
    char word[sizeof "shared::cluster"] = "";
    if (modifier.length < sizeof word)
        memcpy(word, modifier.start, modifier.length);
    if (ptx_type_find(word))
        return ORDER_TYPE;
    if (ptx_space_find(word) != PTX_SPACE_GENERIC)
        return ORDER_SPACE;
    return strcmp(word, "row") == 0 || strcmp(word, "col") == 0 ? ORDER_LAYOUT : ORDER_FREE;
}

/* *first is the first group that the modifier's class may still use. */
static bool place_modifier(struct ptx_match *match, struct ptx_span modifier, size_t *first)
{
    for (size_t i = *first; i < match->group_count; i++) {
        struct ptx_group *const group = &match->groups[i];
        int index = 0;
        if (!group->given.length && find_alternative(group->alternatives, modifier, &index)) {
            group->given = modifier;
            group->index = index;
            *first = i + 1;
            return true;
        }
    }
    return false;
}

bool ptx_match_form(struct ptx_match *match)
{
    struct ptx_span form = after_opcode(match->row->form, " ");
    for (match->group_count = 0; read_group(&form, &match->groups[match->group_count]);)
        if (++match->group_count == PTX_MOST_GROUPS)
            internal_error("the PTX row '%s' has too many groups", match->row->form);
    size_t first[ORDER_CLASS_COUNT] = {0};
    for (struct ptx_span rest = after_opcode(match->instruction->mnemonic, "."); rest.length;) {
        const struct ptx_span modifier = ptx_span_split(&rest, '.');
        first[ORDER_FREE] = 0;
        if (!place_modifier(match, modifier, &first[order_class_of(modifier)]))
            return false;
    }
    for (size_t i = 0; i < match->group_count; i++)
        if (!match->groups[i].is_optional && !match->groups[i].given.length)
            return false;
    return true;
}

static bool is_named(const struct ptx_group *group, struct ptx_span name)
{
    size_t at = 0;
    for (size_t i = 0; i < group->name.length; i++, at++) {
        const bool is_colon = group->name.start[i] == ':';
        if (at == name.length || name.start[at] != (is_colon ? '_' : group->name.start[i]))
            return false;
        i += is_colon;
    }
    return at == name.length;
}

const struct ptx_group *ptx_match_group(const struct ptx_match *match, struct ptx_span name)
{
    for (size_t i = 0; i < match->group_count; i++)
        if (is_named(&match->groups[i], name))
            return &match->groups[i];
    return NULL;
}

static struct ptx_span first_alternative(struct ptx_span alternatives)
{
    const struct ptx_span one = ptx_span_split(&alternatives, '|');
    return *one.start == '@' ? first_alternative(span_of(ptx_set(one.start + 1, one.length - 1)))
                             : one;
}

const char *ptx_group_text(const struct ptx_match *match, const struct ptx_group *group)
{
    if (!group->given.length && !group->has_default)
        return "none";
    const struct ptx_span text =
        group->given.length ? group->given : first_alternative(group->alternatives);
    return ptx_copy(match->writer->arena, text.start, text.length);
}
