/* type_read.c - turning DWARF entries into types. */
#include "symbols/type.h"

#include "base/alloc.h"
#include "symbols/debug_info.h"
#include "symbols/die.h"
#include "symbols/type_name.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Types refer to each other in circles, but only through pointers. So a pointer's target is read
 * afterwards, and every type is complete by the time another is built from it. */
struct unresolved {
    struct type *type;
    Dwarf_Die pointer;
};

static struct map types_by_die;
static struct unresolved *unresolved;
static size_t unresolved_count;

static const struct type *read_type(Dwarf_Die *die);

static const struct type *read_target(Dwarf_Die *die)
{
    Dwarf_Die target;
    return read_type(die_reference(die, DW_AT_type, &target));
}

/* CUDA's narrow floats are structs of their bits. A program's own `half` may be anything. */
static void recognize_narrow(struct type *type, const char *name)
{
    if (!name || strncmp(name, "__", 2) != 0 || type->kind != TYPE_STRUCT)
        return;
    const struct type *const known = type_builtin(name);
    if (!known || known->kind != TYPE_NARROW || known->size != type->size)
        return;
    type->kind = TYPE_NARROW;
    type->format = known->format;
    type->is_vector = false;
}

static void read_base(struct type *type, Dwarf_Die *die)
{
    const uint64_t encoding = die_number(die, DW_AT_encoding, 0);
    type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    type->is_character = encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char;
    type->alignment = type->size ? (uint32_t)type->size : 1;
    type->format = strcmp(type->name, "__bf16") == 0 ? FLOAT_BFLOAT16 : FLOAT_HALF;
    if (encoding == DW_ATE_boolean)
        type->kind = TYPE_BOOL;
    else if (encoding == DW_ATE_float && type->size == 2)
        type->kind = TYPE_NARROW;
    else if (encoding == DW_ATE_float &&
             (type->size <= 8 || strcmp(type->name, "long double") == 0))
        type->kind = TYPE_FLOAT;
    else if (type->size <= 8 && (type->is_signed || type->is_character ||
                                 encoding == DW_ATE_unsigned || encoding == DW_ATE_UTF))
        type->kind = TYPE_INTEGER;
}

static void read_pointer(struct type *type, Dwarf_Die *die, enum type_kind kind)
{
    type->kind = kind;
    type->size = type->alignment = sizeof(void *);
    *APPEND(unresolved, unresolved_count) = (struct unresolved){type, *die};
}

static void read_alias(struct type *type, Dwarf_Die *die)
{
    const char *const name = type->name;
    *type = *read_target(die);
    type->name = name;
    type->is_const |= dwarf_tag(die) == DW_TAG_const_type;
    type->is_volatile |= dwarf_tag(die) == DW_TAG_volatile_type;
    recognize_narrow(type, dwarf_diename(die));
    Dwarf_Die peeled;
    if ((type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE) && !type->target &&
        dwarf_peel_type(die, &peeled) == 0)
        read_pointer(type, &peeled, type->kind);
}

static void read_array(struct type *type, Dwarf_Die *die)
{
    uint64_t *bounds = NULL;
    size_t count = 0;
    Dwarf_Die child;
    FOR_EACH_CHILD (child, die)
        if (dwarf_tag(&child) == DW_TAG_subrange_type)
            *APPEND(bounds, count) = type_name_bound(&child);
    const struct type *element = read_target(die);
    for (size_t i = count; i > 1; i--)
        element = type_array_of(element, bounds[i - 1]);
    *type = *type_array_of(element, count ? bounds[0] : 0);
    if (die_flag(die, DW_AT_GNU_vector) && type->size)
        type->alignment = (uint32_t)type->size;
    free(bounds);
}

static void read_enum(struct type *type, Dwarf_Die *die)
{
    struct type_enumerator *enumerators = NULL;
    size_t count = 0;
    bool has_negative = false;
    Dwarf_Die child;
    FOR_EACH_CHILD (child, die) {
        if (dwarf_tag(&child) != DW_TAG_enumerator || !dwarf_diename(&child))
            continue;
        const int64_t value = (int64_t)die_number(&child, DW_AT_const_value, 0);
        *APPEND(enumerators, count) = (struct type_enumerator){dwarf_diename(&child), value};
        has_negative |= value < 0;
    }
    type->kind = type->size >= 1 && type->size <= 8 ? TYPE_ENUM : TYPE_OPAQUE;
    type->alignment = type->size ? (uint32_t)type->size : 1;
    type->is_signed = dwarf_hasattr(die, DW_AT_type) ? read_target(die)->is_signed : has_negative;
    type->enumerators = enumerators;
    type->enumerator_count = count;
}

/* DWARF 2 gives the offset as an expression. */
static uint64_t member_offset(Dwarf_Die *die)
{
    Dwarf_Attribute location;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (dwarf_getlocation(dwarf_attr(die, DW_AT_data_member_location, &location), &operations,
                          &count) == 0 &&
        count == 1 && operations[0].atom == DW_OP_plus_uconst)
        return operations[0].number;
    return die_number(die, DW_AT_data_member_location, 0);
}

static struct type_member read_member(Dwarf_Die *die)
{
    struct type_member member = {.name = dwarf_diename(die),
                                 .type = read_target(die),
                                 .bit_size = (unsigned)die_number(die, DW_AT_bit_size, 0),
                                 .is_base = dwarf_tag(die) == DW_TAG_inheritance};
    uint64_t bit = member_offset(die) * CHAR_BIT + die_number(die, DW_AT_data_bit_offset, 0);
    /* The older form counts from the high end of the storage unit. */
    if (dwarf_hasattr(die, DW_AT_bit_offset))
        bit += die_number(die, DW_AT_byte_size, member.type->size) * CHAR_BIT -
               die_number(die, DW_AT_bit_offset, 0) - member.bit_size;
    member.offset = bit / CHAR_BIT;
    member.bit_offset = bit % CHAR_BIT;
    return member;
}

/* A virtual base has no fixed offset, and a static member is no part of the object. */
static bool is_stored_member(Dwarf_Die *die)
{
    if (dwarf_tag(die) == DW_TAG_inheritance)
        return die_number(die, DW_AT_virtuality, DW_VIRTUALITY_none) == DW_VIRTUALITY_none;
    return dwarf_tag(die) == DW_TAG_member && !die_flag(die, DW_AT_declaration);
}

static bool fits(const struct type *type, const struct type_member *member)
{
    const uint64_t size = member->bit_size
                              ? (member->bit_offset + member->bit_size + CHAR_BIT - 1) / CHAR_BIT
                              : member->type->size;
    return member->offset <= type->size && size <= type->size - member->offset &&
           member->bit_size <= 64;
}

/* DWARF does not say that a struct is packed, but its layout does. */
static uint32_t natural_alignment(const struct type *type)
{
    uint32_t alignment = 1;
    for (size_t i = 0; i < type->member_count; i++) {
        const struct type_member *const member = &type->members[i];
        if (!member->bit_size && member->offset % member->type->alignment != 0)
            return 1;
        if (member->type->alignment > alignment)
            alignment = member->type->alignment;
    }
    return type->size % alignment == 0 ? alignment : 1;
}

static bool looks_like_vector(const struct type *type)
{
    static const char *const names[] = {"x", "y", "z", "w"};
    if (type->kind != TYPE_STRUCT || !type->member_count || type->member_count > COUNT_OF(names))
        return false;
    const struct type *const first = type->members[0].type;
    for (size_t i = 0; i < type->member_count; i++) {
        const struct type_member *const member = &type->members[i];
        if (!member->name || strcmp(member->name, names[i]) != 0 || member->bit_size ||
            member->type->name != first->name || member->offset != i * first->size)
            return false;
    }
    return type_is_scalar(first) && first->kind != TYPE_POINTER && first->kind != TYPE_REFERENCE &&
           type->size == type->member_count * first->size;
}

static bool takes_own_class(Dwarf_Die *method, Dwarf_Die *record)
{
    Dwarf_Die *parameters, type;
    const size_t count = die_parameters(method, &parameters);
    const bool takes = count == 2 && die_reference(&parameters[1], DW_AT_type, &type) &&
                       (dwarf_tag(&type) == DW_TAG_reference_type ||
                        dwarf_tag(&type) == DW_TAG_rvalue_reference_type) &&
                       die_reference(&type, DW_AT_type, &type) &&
                       dwarf_peel_type(&type, &type) == 0 && type.addr == record->addr;
    free(parameters);
    return takes;
}

/* Anything virtual, or a destructor or a copy or move constructor that the user wrote. */
static bool makes_copying_own(Dwarf_Die *child, Dwarf_Die *record)
{
    const char *const name = dwarf_diename(child), *const class = dwarf_diename(record);
    if (die_number(child, DW_AT_virtuality, DW_VIRTUALITY_none) != DW_VIRTUALITY_none)
        return true;
    if (dwarf_tag(child) != DW_TAG_subprogram || !name || !class ||
        die_flag(child, DW_AT_artificial) || die_flag(child, DW_AT_deleted) ||
        die_number(child, DW_AT_defaulted, DW_DEFAULTED_no) == DW_DEFAULTED_in_class)
        return false;
    const size_t length = strcspn(class, "<");
    return name[0] == '~' || (strlen(name) == length && strncmp(name, class, length) == 0 &&
                              takes_own_class(child, record));
}

static bool holds_own_copying(const struct type *type)
{
    return type->kind == TYPE_ARRAY ? holds_own_copying(type->target) : type->has_own_copying;
}

static void read_record(struct type *type, Dwarf_Die *die, enum type_kind kind)
{
    if (dwarf_hasattr(die, DW_AT_declaration))
        return;
    struct type_member *members = NULL;
    size_t count = 0;
    Dwarf_Die child;
    FOR_EACH_CHILD (child, die) {
        type->has_own_copying |= makes_copying_own(&child, die);
        if (!is_stored_member(&child))
            continue;
        const struct type_member member = read_member(&child);
        type->has_own_copying |= holds_own_copying(member.type);
        if (fits(type, &member) && member.type != type)
            *APPEND(members, count) = member;
    }
    type->kind = kind;
    type->members = members;
    type->member_count = count;
    type->alignment = natural_alignment(type);
    type->is_vector = looks_like_vector(type);
    recognize_narrow(type, dwarf_diename(die));
}

static void fill(struct type *type, Dwarf_Die *die)
{
    switch (dwarf_tag(die)) {
    case DW_TAG_base_type:
        return read_base(type, die);
    case DW_TAG_pointer_type:
    case DW_TAG_unspecified_type: /* decltype(nullptr) */
        return read_pointer(type, die, TYPE_POINTER);
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return read_pointer(type, die, TYPE_REFERENCE);
    case DW_TAG_typedef:
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type:
        return read_alias(type, die);
    case DW_TAG_array_type:
        return read_array(type, die);
    case DW_TAG_enumeration_type:
        return read_enum(type, die);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
        return read_record(type, die, TYPE_STRUCT);
    case DW_TAG_union_type:
        return read_record(type, die, TYPE_UNION);
    case DW_TAG_subroutine_type:
    case DW_TAG_subprogram:
        type->kind = TYPE_FUNCTION;
        type->target = read_target(die);
        return;
    default:
        return;
    }
}

static const struct type *read_type(Dwarf_Die *die)
{
    if (!die)
        return type_builtin("void");
    struct type *type = map_get(&types_by_die, (uintptr_t)die->addr);
    if (type)
        return type;
    type = alloc_zeroed(1, sizeof *type);
    *type = (struct type){.kind = TYPE_OPAQUE,
                          .name = type_name_of_die(die),
                          .size = die_number(die, DW_AT_byte_size, 0),
                          .alignment = 1};
    map_put(&types_by_die, (uintptr_t)die->addr, type);
    fill(type, die);
    const uint32_t alignment = (uint32_t)die_number(die, DW_AT_alignment, 0);
    if (alignment)
        type->alignment = alignment;
    return type;
}

const struct type *type_from_die(Dwarf_Die *die)
{
    debug_info_lock();
    const struct type *const type = read_type(die);
    while (unresolved_count) {
        struct unresolved next = unresolved[--unresolved_count];
        next.type->target = read_target(&next.pointer);
    }
    debug_info_unlock();
    return type;
}

const struct type *type_of_die(Dwarf_Die *die)
{
    Dwarf_Die target;
    debug_info_lock();
    const struct type *const type = type_from_die(die_reference(die, DW_AT_type, &target));
    debug_info_unlock();
    return type;
}
