/* value.c - getting at a value's bytes, which are read no sooner than they are needed. */
#include "repl/expr/syntax.h"

#include "symbols/value.h"

#include <stdlib.h>
#include <string.h>

struct value value_of_integer(const struct type *type, uint64_t number)
{
    struct value value = {.type = type};
    memcpy(value.bytes, &number, sizeof number);
    return value;
}

struct value value_at(const struct type *type, uint64_t address)
{
    return (struct value){.type = type, .home = VALUE_IN_MEMORY, .address = address};
}

static bool fetch_bytes(const struct value *value, const struct environment *environment, void *to,
                        bool *written, size_t size, struct error *error)
{
    if (value->home == VALUE_IN_MEMORY) {
        if (!environment->read(environment->context, value->address, to, written, size, error))
            return false;
    } else {
        memcpy(to, value->home == VALUE_HELD ? value->held : value->bytes, size);
        if (value->home == VALUE_HELD && value->held_written)
            memcpy(written, value->held_written, size);
        else
            memset(written, true, size);
    }
    if (value->never_written)
        memset(written, false, size);
    return true;
}

static bool fetch(const struct value *value, const struct environment *environment, void *to,
                  bool *written, struct error *error)
{
    if (!value->bit_size)
        return fetch_bytes(value, environment, to, written, value->type->size, error);
    unsigned char bytes[sizeof value->bytes] = {0};
    bool flags[sizeof bytes];
    size_t size = (value->bit_offset + value->bit_size + 7) / 8;
    if (value->bit_size > 64 || value->type->size > sizeof(uint64_t))
        return FAIL(error, "bit-fields of more than 64 bits are not supported");
    if (!fetch_bytes(value, environment, bytes, flags, size, error))
        return false;
    struct type_member member = {
        .type = value->type, .bit_offset = value->bit_offset, .bit_size = value->bit_size};
    uint64_t bits = value_get_bits(&member, bytes);
    memcpy(to, &bits, value->type->size);
    memset(written, !memchr(flags, false, size), value->type->size);
    return true;
}

void contents_free(struct contents *contents)
{
    free(contents->bytes);
    free(contents->written);
    *contents = (struct contents){0};
}

bool value_contents(const struct value *value, const struct environment *environment,
                    struct contents *contents, struct error *error)
{
    uint64_t size = value->type->size;
    *contents = (struct contents){0};
    if (size > VALUE_MAX_BYTES)
        return FAIL(error, "the value has %llu bytes, and the limit is %d MiB",
                    (unsigned long long)size, VALUE_MAX_BYTES >> 20);
    *contents = (struct contents){calloc(size + 1, 1), calloc(size + 1, sizeof(bool))};
    if (!contents->bytes || !contents->written)
        error_set(error, "no memory for a value of %llu bytes", (unsigned long long)size);
    else if (!size || fetch(value, environment, contents->bytes, contents->written, error))
        return true;
    contents_free(contents);
    return false;
}

static bool load_scalar(struct value *value, const struct environment *environment,
                        struct error *error)
{
    if (value->home == VALUE_IMMEDIATE && !value->bit_size)
        return true;
    struct value loaded = {.type = value->type};
    bool written[sizeof loaded.bytes];
    if (!fetch(value, environment, loaded.bytes, written, error))
        return false;
    loaded.never_written = memchr(written, false, value->type->size) != NULL;
    *value = loaded;
    return true;
}

bool value_follow(struct value *value, const struct environment *environment, struct error *error)
{
    if (value->type->kind != TYPE_REFERENCE)
        return true;
    if (!load_scalar(value, environment, error))
        return false;
    if (value->never_written)
        return FAIL(error, "the reference is not bound yet");
    *value = value_at(value->type->target, value_to_integer(value->type, value->bytes));
    return true;
}

bool value_load(struct value *value, const struct environment *environment, struct error *error)
{
    const struct type *type = value->type;
    if (value->is_range)
        return FAIL(error, "one value is needed here, not a range of %llu; name an element",
                    (unsigned long long)type->count);
    if (type->kind == TYPE_ARRAY && value->home == VALUE_IN_MEMORY) {
        *value = value_of_integer(type_pointer_to(type->target), value->address);
        return true;
    }
    if (!type_is_scalar(type) || type->size > sizeof value->bytes)
        return FAIL(error, "a number or a pointer is needed here, not '%s'", type->name);
    return load_scalar(value, environment, error);
}

bool value_load_single(struct value *value, const struct environment *environment,
                       struct error *error)
{
    if (value->type->kind == TYPE_ARRAY && !value->is_range)
        return FAIL(error, "one value is needed here, not '%s'; name an element",
                    value->type->name);
    return value_load(value, environment, error);
}

bool value_member(struct value *value, const char *name, struct error *error)
{
    struct type_member member;
    if (value->type->kind != TYPE_STRUCT && value->type->kind != TYPE_UNION)
        return FAIL(error, "'%s' is no struct, so it has no member '%s'", value->type->name, name);
    if (!type_find_member(value->type, name, &member))
        return FAIL(error, "there is no member named '%s' in '%s'", name, value->type->name);
    value->type = member.type;
    value->bit_offset = member.bit_offset;
    value->bit_size = member.bit_size;
    value->address += member.offset;
    if (value->home == VALUE_HELD) {
        value->held += member.offset;
        if (value->held_written)
            value->held_written += member.offset;
    } else if (value->home == VALUE_IMMEDIATE) {
        memmove(value->bytes, value->bytes + member.offset, sizeof value->bytes - member.offset);
    }
    return true;
}
