#include "repl/engine/globals.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "base/text.h"
#include "base/words.h"
#include "symbols/debug_info.h"
#include "symbols/die.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 64 };

struct search {
    const char *name;      /* without a leading "::" */
    const char *last_part; /* of the name */
    const char *function;  /* in full; "" to search from file scope */
    struct words bases;    /* of the function's class, each with "::" */
    uintptr_t bias;
    struct global best;
    size_t best_nearness;
};

/* The length of `text` without the end that `name` spells. */
static size_t length_before(const char *text, const char *name)
{
    size_t length = strlen(text);
    for (size_t left = strlen(name); left > 0 && length > 0;) {
        if (name[left - 1] == ' ' || text[--length] != ' ')
            left--;
    }
    return length;
}

/* 0 if it is out of sight, and else the higher the more of the function's scopes it shares. */
static size_t nearness_of(const struct search *search, const char *qualified)
{
    const size_t length = length_before(qualified, search->name);
    if (strncmp(qualified, search->function, length) == 0)
        return 2 * length + 1;
    for (size_t i = 0; i < search->bases.count; i++)
        if (strlen(search->bases.items[i]) == length &&
            strncmp(qualified, search->bases.items[i], length) == 0)
            return 2 * (size_t)(strrchr(search->function, ':') + 1 - search->function);
    return 0;
}

static bool is_same_constant(const struct local *a, const struct local *b)
{
    return a->kind == LOCAL_CONSTANT && b->kind == LOCAL_CONSTANT &&
           a->type->size == b->type->size && memcmp(a->constant, b->constant, a->type->size) == 0;
}

static void consider(struct search *search, struct local local, const char *qualified,
                     size_t nearness)
{
    struct global *best = &search->best;
    if (!best->name || nearness > search->best_nearness) {
        free((void *)best->local.constant);
        *best = (struct global){.local = local, .name = qualified, .is_in_sight = nearness > 0};
        search->best_nearness = nearness;
        return;
    }
    if (nearness == search->best_nearness && !is_same_constant(&best->local, &local))
        best->rival = qualified == best->name ? "another instance of its template" : qualified;
    free((void *)local.constant);
}

static bool is_constant(const struct type *type)
{
    while (!type->is_const && type->kind == TYPE_ARRAY)
        type = type->target;
    return type->is_const;
}

static bool read_value(const struct search *search, Dwarf_Die *die, struct local *local)
{
    uint64_t address;
    if (scopes_read_constant(die, local))
        return true;
    if (!die_static_address(die, &address))
        return false;
    /* One that the compiler kept, though device code uses only its value. */
    if (address && is_constant(local->type)) {
        local->kind = LOCAL_CONSTANT;
        local->constant = memcpy(alloc_zeroed(local->type->size + 1, 1),
                                 (const void *)(address + search->bias), local->type->size);
    }
    return true;
}

/* A plain enum's names are in the scope around it too. */
static const char *name_outside_enum(Dwarf_Die *enumeration, const char *qualified)
{
    const char *own = dwarf_diename(enumeration), *last = strrchr(qualified, ':');
    if (!own || !last || die_flag(enumeration, DW_AT_enum_class))
        return qualified;
    char *outside =
        alloc_format("%.*s%s", (int)(last - 1 - strlen(own) - qualified), qualified, last + 1);
    const char *kept = intern(outside);
    free(outside);
    return kept;
}

static bool is_class(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* A `using` may excuse a namespace that is left out, but never a class. */
static bool is_member(Dwarf_Die *die)
{
    Dwarf_Die parent;
    return die_parent(die, &parent) && is_class(dwarf_tag(&parent));
}

static void consider_entry(struct search *search, Dwarf_Die *die, Dwarf_Die *parent, bool is_local)
{
    const char *own = dwarf_diename(die);
    if (!own || strcmp(own, search->last_part) != 0)
        return;
    const bool is_enumerator = dwarf_tag(die) == DW_TAG_enumerator;
    const char *qualified = die_qualified_name(die);
    if (is_enumerator && cxx_name_ends_in(name_outside_enum(parent, qualified), search->name))
        qualified = name_outside_enum(parent, qualified);
    struct local local = {.name = own,
                          .type = is_enumerator ? type_from_die(parent) : type_of_die(die),
                          .kind = LOCAL_STATIC,
                          .line = die_declaration(die).line};
    if (!cxx_name_ends_in(qualified, search->name))
        return;
    const size_t nearness = is_local ? SIZE_MAX : nearness_of(search, qualified);
    const bool lacks_class =
        !nearness && search->name == search->last_part && is_member(is_enumerator ? parent : die);
    if (!lacks_class && read_value(search, die, &local))
        consider(search, local, qualified, nearness);
}

static bool is_library_namespace(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    return name && (strcmp(name, "std") == 0 || text_starts_with(name, "__"));
}

/* A function's variables are its scope's business, so in a function only its types are searched. */
static void search_in(struct search *search, Dwarf_Die *parent, bool is_local, int depth)
{
    Dwarf_Die die;
    FOR_EACH_CHILD (die, parent) {
        const int tag = dwarf_tag(&die);
        const bool is_open = tag == DW_TAG_enumeration_type || tag == DW_TAG_lexical_block ||
                             (!is_local && is_class(tag)) ||
                             (tag == DW_TAG_namespace && !is_library_namespace(&die));
        const bool has_value = tag == DW_TAG_variable || tag == DW_TAG_template_value_parameter ||
                               (tag == DW_TAG_member && die_flag(&die, DW_AT_declaration));
        if (is_open && depth < MAX_NESTING)
            search_in(search, &die, is_local, depth + 1);
        else if (tag == DW_TAG_enumerator || (has_value && !is_local))
            consider_entry(search, &die, parent, is_local);
    }
}

static void add_bases(struct words *bases, Dwarf_Die *class, int depth)
{
    Dwarf_Die die, base;
    FOR_EACH_CHILD (die, class) {
        if (dwarf_tag(&die) != DW_TAG_inheritance || !die_reference(&die, DW_AT_type, &base) ||
            dwarf_peel_type(&base, &base) != 0 || !dwarf_diename(&base) || depth > MAX_NESTING)
            continue;
        words_addf(bases, "%s::", die_qualified_name(&base));
        add_bases(bases, &base, depth + 1);
    }
}

static void search_from(struct search *search, Dwarf_Die *function)
{
    Dwarf_Die origin, parent;
    search->function = die_qualified_name(function) ?: "";
    if (die_parent(function, &parent) && strchr(search->function, ':'))
        add_bases(&search->bases, &parent, 0);
    search_in(search, function, true, 0);
    if (die_reference(function, DW_AT_abstract_origin, &origin))
        search_in(search, &origin, true, 0);
}

static struct global search_unit(uintptr_t pc, const struct scope *scope, const char *name)
{
    const bool is_from_file_scope = text_starts_with(name, "::");
    const char *colon = strrchr(name, ':');
    struct search search = {.name = is_from_file_scope ? name + 2 : name,
                            .last_part = colon ? colon + 1 : name,
                            .function = ""};
    Dwarf_Die unit, function;
    if (!debug_info_unit(pc, &unit, &search.bias))
        return search.best;
    if (scope)
        function = scope->function;
    if (!is_from_file_scope && (scope || debug_info_function(pc, &function)))
        search_from(&search, &function);
    search_in(&search, &unit, false, 0);
    words_free(&search.bases);
    return search.best;
}

const struct global *globals_find(uintptr_t pc, const struct scope *scope, const char *name)
{
    static struct map known;
    const uint64_t key = hash_string(scope ? (uintptr_t)scope->function.addr : pc, name);
    struct global *global = map_get(&known, key);
    if (!global) {
        global = alloc_zeroed(1, sizeof *global);
        debug_info_lock();
        *global = search_unit(pc, scope, name);
        debug_info_unlock();
        map_put(&known, key, global);
    }
    return global->name ? global : NULL;
}
