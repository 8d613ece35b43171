#include "job/type_layout.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool type_scalar(const struct type *type, enum scalar *scalar)
{
    switch (type->kind) {
    case TYPE_BOOL:
        *scalar = SCALAR_BOOL;
        return true;
    case TYPE_INTEGER:
    case TYPE_ENUM:
        return scalar_integer(type->size, type->is_signed, scalar);
    case TYPE_FLOAT:
        *scalar = type->size == sizeof(float) ? SCALAR_F32 : SCALAR_F64;
        return type->size == scalar_size(*scalar);
    case TYPE_NARROW:
        return scalar_of_format(type->format, scalar);
    case TYPE_POINTER:
    case TYPE_REFERENCE:
        *scalar = SCALAR_POINTER;
        return true;
    default:
        return false;
    }
}

const struct type *type_innermost(const struct type *type, uint64_t *count)
{
    for (*count = 1; type->kind == TYPE_ARRAY; type = type->target)
        *count *= type->count;
    return type;
}

static void add_members(const struct type *type, uint64_t offset, struct type_member **members,
                        size_t *count)
{
    for (size_t i = 0; i < type->member_count; i++) {
        struct type_member member = type->members[i];
        member.offset += offset;
        if (member.name)
            *APPEND(*members, *count) = member;
        else
            add_members(member.type, member.offset, members, count);
    }
}

struct type_member *type_named_members(const struct type *type, size_t *count)
{
    struct type_member *members = NULL;
    *count = 0;
    add_members(type, 0, &members, count);
    return members;
}

/* `at` has the name and the place of the part that has this type. */
static bool add_fields(struct layout *layout, const struct type *type, struct field at);

static bool add_elements(struct layout *layout, const struct type *element, uint64_t count,
                         struct field at)
{
    for (uint64_t i = 0; element->size > 0 && i < count; i++) {
        char *name = alloc_format("%s[%" PRIu64 "]", at.name, i);
        bool ok = add_fields(layout, element,
                             (struct field){.name = name, .offset = at.offset + i * element->size});
        free(name);
        if (!ok)
            return false;
    }
    return true;
}

static bool add_member(struct layout *layout, const struct type_member *member, struct field at)
{
    char *name = alloc_format("%s%s%s", at.name, member->name && at.name[0] ? "." : "",
                              member->name ? member->name : "");
    bool ok = add_fields(layout, member->type,
                         (struct field){.name = name,
                                        .offset = at.offset + member->offset,
                                        .bit_offset = member->bit_offset,
                                        .bit_size = member->bit_size});
    free(name);
    return ok;
}

static const struct type_member *largest_member(const struct type *type)
{
    const struct type_member *largest = &type->members[0];
    for (size_t i = 1; i < type->member_count; i++)
        if (type->members[i].type->size > largest->type->size)
            largest = &type->members[i];
    return largest;
}

static bool add_fields(struct layout *layout, const struct type *type, struct field at)
{
    if (type_scalar(type, &at.scalar)) {
        at.name = intern(at.name);
        *APPEND(layout->fields, layout->field_count) = at;
        return layout->field_count <= MAX_LAYOUT_FIELDS;
    }
    if (type->kind == TYPE_ARRAY)
        return add_elements(layout, type->target, type->count, at);
    if (type->kind == TYPE_UNION && type->member_count > 0)
        return add_member(layout, largest_member(type), at);
    if (type->kind != TYPE_STRUCT && type->kind != TYPE_UNION)
        return add_elements(layout, type_builtin("unsigned char"), type->size, at);
    for (size_t i = 0; i < type->member_count; i++)
        if (!add_member(layout, &type->members[i], at))
            return false;
    return true;
}

static const char *unqualified(const char *name)
{
    static const char *const qualifiers[] = {"const ", "volatile "};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        if (strncmp(name, qualifiers[i], strlen(qualifiers[i])) == 0 && !strchr(name, '*'))
            name += strlen(qualifiers[i]);
    return intern(name);
}

bool type_layout(const struct type *type, struct layout *layout, struct error *error)
{
    if (type->size == 0 || type->kind == TYPE_VOID) {
        *layout = layout_of_scalar(SCALAR_U8);
        return true;
    }
    *layout = (struct layout){.name = unqualified(type->name), .size = type->size};
    if (add_fields(layout, type, (struct field){.name = ""}))
        return true;
    layout_free(layout);
    return FAIL(error, "%s has more than %d numbers in it; give it as (char)@FILE.bin", type->name,
                MAX_LAYOUT_FIELDS);
}
