#include "symbols/type_name.h"

#include "base/alloc.h"
#include "base/text.h"
#include "symbols/die.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 64 };

static const char *keep(char *string)
{
    const char *const kept = intern(string);
    free(string);
    return kept;
}

/* Where a declared name would stand: before the first bound, parameter list or closing bracket. */
static size_t name_position(const char *type)
{
    size_t at = 0;
    for (int nesting = 0; type[at]; at++) {
        nesting += (type[at] == '<') - (type[at] == '>');
        const bool opens_list = type[at] == '(' && type[at + 1] != '*' && type[at + 1] != '&';
        if (nesting == 0 && (type[at] == '[' || type[at] == ')' || opens_list))
            break;
    }
    return at;
}

const char *type_name_insert(const char *type, const char *text)
{
    const size_t at = name_position(type);
    const bool needs_space = at > 0 && *text && !strchr(" *&(", type[at - 1]);
    return keep(alloc_format("%.*s%s%s%s", (int)at, type, needs_space ? " " : "", text, type + at));
}

const char *type_name_pointer(const char *target, const char *mark)
{
    const char next = target[name_position(target)];
    char bracketed[8];
    snprintf(bracketed, sizeof bracketed, "(%s)", mark);
    return type_name_insert(target, next == '[' || next == '(' ? bracketed : mark);
}

const char *type_name_array(const char *element, uint64_t count)
{
    char bound[24] = "[]";
    if (count)
        snprintf(bound, sizeof bound, "[%" PRIu64 "]", count);
    return type_name_insert(element, bound);
}

uint64_t type_name_bound(Dwarf_Die *subrange)
{
    return die_number(subrange, DW_AT_count,
                      die_number(subrange, DW_AT_upper_bound, UINT64_MAX) + 1);
}

static const char *usual_spelling(const char *name)
{
    static const char *const spellings[][2] = {
        {"short int", "short"},
        {"short unsigned int", "unsigned short"},
        {"long int", "long"},
        {"long unsigned int", "unsigned long"},
        {"long long int", "long long"},
        {"long long unsigned int", "unsigned long long"},
        {"_Bool", "bool"},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcmp(name, spellings[i][0]) == 0)
            return spellings[i][1];
    return name;
}

static bool is_from_c(Dwarf_Die *die)
{
    Dwarf_Die unit;
    const int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : 0;
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11;
}

static const char *tagged_name(Dwarf_Die *die, const char *keyword)
{
    const char *const name = dwarf_diename(die);
    if (name && !is_from_c(die))
        return die_qualified_name(die);
    return keep(alloc_format("%s %s", keyword, name ? name : "{...}"));
}

static const char *qualified(const char *type, const char *qualifier)
{
    size_t at = name_position(type);
    while (at > 0 && type[at - 1] == ' ')
        at--;
    const bool is_pointer = memchr(type, '*', at) && type[at - 1] != '>';
    if (is_pointer)
        return type_name_insert(type, qualifier);
    /* GCC qualifies both an array and its element. */
    if (strncmp(type, qualifier, strlen(qualifier)) == 0 && type[strlen(qualifier)] == ' ')
        return type;
    return keep(alloc_format("%s %s", qualifier, type));
}

static const char *name_of(Dwarf_Die *die, int depth);

static const char *name_of_target(Dwarf_Die *die, int depth)
{
    Dwarf_Die target;
    return name_of(die_reference(die, DW_AT_type, &target), depth + 1);
}

static const char *array_name(Dwarf_Die *die, int depth)
{
    struct text bounds = {0};
    Dwarf_Die child;
    FOR_EACH_CHILD (child, die)
        if (dwarf_tag(&child) == DW_TAG_subrange_type)
            text_add(&bounds, type_name_array("", type_name_bound(&child)));
    return type_name_insert(name_of_target(die, depth), keep(text_take(&bounds)));
}

static const char *function_name(Dwarf_Die *die, int depth)
{
    struct text list = {0};
    Dwarf_Die child;
    FOR_EACH_CHILD (child, die)
        if (dwarf_tag(&child) == DW_TAG_formal_parameter)
            text_addf(&list, "%s%s", list.length ? ", " : "", name_of_target(&child, depth));
    const char *const bracketed = keep(alloc_format("(%s)", list.length ? list.data : "void"));
    text_free(&list);
    return type_name_insert(name_of_target(die, depth), bracketed);
}

static const char *name_of(Dwarf_Die *die, int depth)
{
    if (!die || depth > DEEPEST)
        return "void";
    switch (dwarf_tag(die)) {
    case DW_TAG_pointer_type:
        return type_name_pointer(name_of_target(die, depth), "*");
    case DW_TAG_reference_type:
        return type_name_pointer(name_of_target(die, depth), "&");
    case DW_TAG_rvalue_reference_type:
        return type_name_pointer(name_of_target(die, depth), "&&");
    case DW_TAG_const_type:
        return qualified(name_of_target(die, depth), "const");
    case DW_TAG_volatile_type:
        return qualified(name_of_target(die, depth), "volatile");
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type:
        return name_of_target(die, depth);
    case DW_TAG_array_type:
        return array_name(die, depth);
    case DW_TAG_subroutine_type:
    case DW_TAG_subprogram:
        return function_name(die, depth);
    case DW_TAG_structure_type:
        return tagged_name(die, "struct");
    case DW_TAG_class_type:
        return tagged_name(die, "class");
    case DW_TAG_union_type:
        return tagged_name(die, "union");
    case DW_TAG_enumeration_type:
        return tagged_name(die, "enum");
    case DW_TAG_typedef:
        return dwarf_diename(die) ? die_qualified_name(die) : "?";
    default:
        return dwarf_diename(die) ? usual_spelling(dwarf_diename(die)) : "?";
    }
}

const char *type_name_of_die(Dwarf_Die *die)
{
    return intern(name_of(die, 0));
}
