/* type.c - built-in and derived types, and finding the types of kernels and variables. */
#include "symbols/type.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "base/text.h"
#include "symbols/debug_info.h"
#include "symbols/die.h"
#include "symbols/type_name.h"

#include <stdlib.h>
#include <string.h>

#define SCALAR(of_kind, spelling, bytes)                                                           \
    .kind = (of_kind), .name = (spelling), .size = (bytes), .alignment = (bytes)
#define INTEGER(c_type) SCALAR(TYPE_INTEGER, #c_type, sizeof(c_type)), .is_signed = (c_type)-1 < 1

static const struct type builtins[] = {
    {.kind = TYPE_VOID, .name = "void", .alignment = 1},
    {SCALAR(TYPE_BOOL, "bool", 1)},
    {SCALAR(TYPE_BOOL, "_Bool", 1)},
    {INTEGER(char), .is_character = true},
    {INTEGER(signed char), .is_character = true},
    {INTEGER(unsigned char), .is_character = true},
    {INTEGER(int8_t), .is_character = true},
    {INTEGER(uint8_t), .is_character = true},
    {INTEGER(short)},
    {INTEGER(short int)},
    {INTEGER(unsigned short)},
    {INTEGER(short unsigned int)},
    {INTEGER(int)},
    {INTEGER(unsigned)},
    {INTEGER(unsigned int)},
    {INTEGER(long)},
    {INTEGER(long int)},
    {INTEGER(unsigned long)},
    {INTEGER(long unsigned int)},
    {INTEGER(long long)},
    {INTEGER(long long int)},
    {INTEGER(unsigned long long)},
    {INTEGER(long long unsigned int)},
    {INTEGER(int16_t)},
    {INTEGER(uint16_t)},
    {INTEGER(int32_t)},
    {INTEGER(uint32_t)},
    {INTEGER(int64_t)},
    {INTEGER(uint64_t)},
    {INTEGER(size_t)},
    {INTEGER(ptrdiff_t)},
    {INTEGER(intptr_t)},
    {INTEGER(uintptr_t)},
    {SCALAR(TYPE_FLOAT, "float", sizeof(float))},
    {SCALAR(TYPE_FLOAT, "double", sizeof(double))},
    {SCALAR(TYPE_FLOAT, "long double", sizeof(long double))},
    {SCALAR(TYPE_NARROW, "half", 2), .format = FLOAT_HALF},
    {SCALAR(TYPE_NARROW, "__half", 2), .format = FLOAT_HALF},
    {SCALAR(TYPE_NARROW, "nv_bfloat16", 2), .format = FLOAT_BFLOAT16},
    {SCALAR(TYPE_NARROW, "__nv_bfloat16", 2), .format = FLOAT_BFLOAT16},
    {SCALAR(TYPE_NARROW, "__nv_fp8_e4m3", 1), .format = FLOAT_E4M3},
    {SCALAR(TYPE_NARROW, "__nv_fp8_e5m2", 1), .format = FLOAT_E5M2},
};

static struct map assigned_types; /* by descriptor */

const struct type *type_builtin(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (strcmp(builtins[i].name, name) == 0)
            return &builtins[i];
    return NULL;
}

/* The lasting copy of a type that is made from another one. */
static const struct type *derive(struct type model)
{
    static struct map derived;
    uint64_t key = hash_number(hash_number(model.kind, (uintptr_t)model.target), model.count);
    key = hash_number(hash_string(key, model.name), model.size);
    debug_info_lock();
    struct type *type = map_get(&derived, key);
    if (!type) {
        type = alloc_zeroed(1, sizeof *type);
        *type = model;
        map_put(&derived, key, type);
    }
    debug_info_unlock();
    return type;
}

const struct type *type_pointer_to(const struct type *target)
{
    return derive(
        (struct type){SCALAR(TYPE_POINTER, type_name_pointer(target->name, "*"), sizeof(void *)),
                      .target = target});
}

const struct type *type_array_of(const struct type *element, uint64_t count)
{
    return derive((struct type){.kind = TYPE_ARRAY,
                                .name = type_name_array(element->name, count),
                                .size = element->size * count,
                                .alignment = element->alignment,
                                .is_const = element->is_const,
                                .is_volatile = element->is_volatile,
                                .target = element,
                                .count = count});
}

bool type_find_member(const struct type *type, const char *name, struct type_member *member)
{
    for (size_t i = 0; i < type->member_count; i++) {
        if (type->members[i].name && strcmp(type->members[i].name, name) == 0) {
            *member = type->members[i];
            return true;
        }
    }
    for (size_t i = 0; i < type->member_count; i++) {
        if (!type->members[i].name && type_find_member(type->members[i].type, name, member)) {
            member->offset += type->members[i].offset;
            return true;
        }
    }
    return false;
}

bool type_is_scalar(const struct type *type)
{
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_REFERENCE;
}

struct type_search {
    const char *name;
    bool needs_tag;
    Dwarf_Die found;
};

static bool is_wanted_type(void *context, Dwarf_Die *die)
{
    struct type_search *const search = context;
    const int tag = dwarf_tag(die);
    const bool is_tagged = tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
                           tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
    const char *const name =
        is_tagged || (tag == DW_TAG_typedef && !search->needs_tag) ? dwarf_diename(die) : NULL;
    if (!name || dwarf_hasattr(die, DW_AT_declaration) || !cxx_name_ends_in(search->name, name) ||
        !cxx_name_ends_in(die_qualified_name(die), search->name))
        return false;
    search->found = *die;
    return true;
}

const struct type *type_find(uintptr_t pc, const char *name)
{
    static const char *const keywords[] = {"struct ", "class ", "union ", "enum "};
    const struct type *type = type_builtin(name);
    struct type_search search = {.name = name};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strncmp(name, keywords[i], strlen(keywords[i])) == 0)
            search = (struct type_search){.name = name + strlen(keywords[i]), .needs_tag = true};
    Dwarf_Die unit;
    uintptr_t bias = 0;
    debug_info_lock();
    if (!type && debug_info_unit(pc, &unit, &bias) && die_walk(&unit, is_wanted_type, &search))
        type = type_from_die(&search.found);
    debug_info_unlock();
    return type;
}

bool type_is_ptx(const struct type *type)
{
    return type->name[0] == '.';
}

void type_assign(const void *descriptor, const struct type *type)
{
    debug_info_lock();
    map_put(&assigned_types, (uintptr_t)descriptor, (void *)type);
    debug_info_unlock();
}

static const struct type *assigned_type(const void *descriptor)
{
    debug_info_lock();
    const struct type *const type = map_get(&assigned_types, (uintptr_t)descriptor);
    debug_info_unlock();
    return type;
}

const struct type *type_of_parameter(const struct kernel *kernel, unsigned index)
{
    if (index >= kernel->info->parameter_count)
        return NULL;
    const struct type *type = assigned_type(&kernel->info->parameters[index]);
    if (type)
        return type;
    Dwarf_Die function, *parameters = NULL;
    debug_info_lock();
    if (debug_info_function((uintptr_t)kernel->info->entry, &function) &&
        die_parameters(&function, &parameters) == kernel->info->parameter_count)
        type = type_of_die(&parameters[index]);
    debug_info_unlock();
    free(parameters);
    return type;
}

static bool agrees(const struct type *type, const struct cuemu_variable *variable)
{
    const struct type *element = type;
    while (element->kind == TYPE_ARRAY)
        element = element->target;
    return type->size == variable->size && element->size == variable->element_size;
}

static const struct type *guess_type(const struct cuemu_variable *variable)
{
    const char *const name = variable->element_type ? variable->element_type : "?";
    const uint64_t size = variable->element_size ? variable->element_size : 1;
    const struct type *type = type_builtin(name);
    if (!type || type->size != size)
        type = derive(
            (struct type){.kind = TYPE_OPAQUE, .name = intern(name), .size = size, .alignment = 1});
    if (variable->size == size)
        return type;
    if (variable->row_length)
        type = type_array_of(type, variable->row_length);
    return type_array_of(type, variable->size / type->size);
}

/* Instances of one template can differ in nothing but the element's name. */
static bool has_element_named(const struct type *type, const char *name)
{
    while (type->kind == TYPE_ARRAY)
        type = type->target;
    const struct type *const builtin = name ? type_builtin(name) : NULL;
    if (builtin)
        return builtin->kind == type->kind && builtin->is_signed == type->is_signed;
    return name && strstr(type->name, name);
}

const struct type *type_of_variable(const struct cuemu_variable *variable)
{
    const struct type *const assigned = assigned_type(variable);
    if (assigned)
        return assigned;
    /* A plain library's descriptors are on the heap; its images are in the file. */
    const void *const inside = variable->image ? variable->image : variable;
    Dwarf_Die *dies = NULL;
    const size_t count =
        debug_info_variables((uintptr_t)inside, variable->name, variable->line, &dies);
    const struct type *best = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct type *const type = type_of_die(&dies[i]);
        if (agrees(type, variable) && (!best || has_element_named(type, variable->element_type)))
            best = type;
    }
    free(dies);
    return best ? best : guess_type(variable);
}

const char *type_declaration(const struct type *type, const char *name)
{
    return type_name_insert(type->name, name ? name : "");
}

const char *type_kernel_signature(const struct kernel *kernel)
{
    const struct cuemu_kernel *const info = kernel->info;
    struct text text = {0};
    text_addf(&text, "%s(", info->name);
    for (unsigned i = 0; i < info->parameter_count; i++) {
        const struct type *const type = type_of_parameter(kernel, i);
        const char *const name = info->parameters[i].name ? info->parameters[i].name : "";
        text_addf(&text, "%s%s", i ? ", " : "", type ? type_declaration(type, name) : name);
    }
    text_add(&text, ")");
    const char *const signature = intern(text.data);
    text_free(&text);
    return signature;
}
