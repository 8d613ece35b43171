#include "symbols/uninstrumented_call.h"

#include "base/alloc.h"

#include <ffi.h>
#include <stdlib.h>
#include <string.h>

/* No ABI passes a larger struct in registers, so only its size and alignment matter. */
enum { LARGEST_IN_REGISTERS = 32 };

/* In the order in which they win where the members of a union overlap. */
enum byte_class { BYTE_PADDING, BYTE_FLOAT, BYTE_DOUBLE, BYTE_INTEGER };

struct record {
    ffi_type type;
    ffi_type *elements[LARGEST_IN_REGISTERS + 1];
};

struct uninstrumented_call {
    ffi_cif interface;
    ffi_type **types;
    struct record *records;
};

static void mark(unsigned char *classes, uint64_t size, enum byte_class class)
{
    for (uint64_t i = 0; i < size; i++)
        if (classes[i] < class)
            classes[i] = class;
}

static bool is_native_half(const struct type *type)
{
    return type->kind == TYPE_NARROW && !type->member_count;
}

static bool classify(const struct type *type, uint64_t offset, unsigned char *classes)
{
    if (type->kind == TYPE_ARRAY) {
        for (uint64_t i = 0; i < type->count; i++)
            if (!classify(type->target, offset + i * type->target->size, classes))
                return false;
        return true;
    }
    if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION) {
        for (size_t i = 0; i < type->member_count; i++) {
            const struct type_member *const member = &type->members[i];
            if (member->bit_size)
                mark(classes + offset + member->offset,
                     (member->bit_offset + member->bit_size + 7) / 8, BYTE_INTEGER);
            else if (!classify(member->type, offset + member->offset, classes))
                return false;
        }
        return true;
    }
    if (!type_is_scalar(type) || is_native_half(type) || type->size > 8 || offset % type->alignment)
        return false;
    mark(classes + offset, type->size,
         type->kind != TYPE_FLOAT ? BYTE_INTEGER
         : type->size == 4        ? BYTE_FLOAT
                                  : BYTE_DOUBLE);
    return true;
}

static bool has(const unsigned char *classes, uint64_t size, enum byte_class class)
{
    return memchr(classes, class, size);
}

bool uninstrumented_call_find_result(const struct type *type, struct result_place *place)
{
    unsigned char classes[LARGEST_IN_REGISTERS] = {0};
    bool is_record = type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
    *place = (struct result_place){is_record && (type->size > 16 || type->has_own_copying),
                                   {is_native_half(type), false}};
    if (place->is_in_memory || is_native_half(type))
        return true;
    if (type->kind == TYPE_ARRAY || type->size > 16 || !classify(type, 0, classes))
        return false;
    for (size_t i = 0; i < COUNT_OF(place->is_floating); i++)
        place->is_floating[i] = !has(classes + 8 * i, 8, BYTE_INTEGER);
    return true;
}

/* libffi knows no unions, bit-fields or arrays, so it gets a struct whose bytes are of the same
 * classes. */
static ffi_type *ffi_type_of_record(const struct type *type, struct record *record)
{
    record->type = (ffi_type){.size = type->size,
                              .alignment = (unsigned short)type->alignment,
                              .type = FFI_TYPE_STRUCT,
                              .elements = record->elements};
    if (type->size > LARGEST_IN_REGISTERS) {
        record->elements[0] = &ffi_type_uint8;
        return &record->type;
    }
    unsigned char classes[LARGEST_IN_REGISTERS + 8] = {0};
    if (!classify(type, 0, classes))
        return NULL;
    uint64_t end = type->size;
    while (end > 0 && classes[end - 1] == BYTE_PADDING)
        end--;
    size_t count = 0;
    for (uint64_t at = 0; at < end; at += record->elements[count++]->size) {
        if (at % 8 == 0 && classes[at] == BYTE_DOUBLE && !has(classes + at, 8, BYTE_INTEGER))
            record->elements[count] = &ffi_type_double;
        else if (at % 4 == 0 && at + 4 <= end && !has(classes + at, 4, BYTE_INTEGER))
            record->elements[count] = &ffi_type_float;
        else
            record->elements[count] = &ffi_type_uint8;
    }
    return count ? &record->type : NULL;
}

static ffi_type *ffi_type_of(const struct type *type, struct record *record)
{
    if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION)
        return type->has_own_copying ? NULL : ffi_type_of_record(type, record);
    if (!type_is_scalar(type) || is_native_half(type))
        return NULL;
    const bool is_float = type->kind == TYPE_FLOAT;
    switch (type->size) {
    case 1:
        return type->is_signed ? &ffi_type_sint8 : &ffi_type_uint8;
    case 2:
        return type->is_signed ? &ffi_type_sint16 : &ffi_type_uint16;
    case 4:
        return is_float ? &ffi_type_float : type->is_signed ? &ffi_type_sint32 : &ffi_type_uint32;
    case 8:
        return is_float ? &ffi_type_double : &ffi_type_uint64;
    default:
        return NULL;
    }
}

struct uninstrumented_call *uninstrumented_call_prepare(const struct type *const *types,
                                                        unsigned count, struct error *error)
{
    struct uninstrumented_call *const call = alloc_zeroed(1, sizeof *call);
    call->types = alloc_zeroed(count, sizeof(ffi_type *));
    call->records = alloc_zeroed(count, sizeof *call->records);
    bool good = true;
    for (unsigned i = 0; good && i < count; i++) {
        call->types[i] = ffi_type_of(types[i], &call->records[i]);
        good = call->types[i] ||
               FAIL(error, "a parameter of type %s cannot be passed", types[i]->name);
    }
    if (good && ffi_prep_cif(&call->interface, FFI_DEFAULT_ABI, count, &ffi_type_void,
                             call->types) != FFI_OK)
        good = FAIL(error, "its parameters cannot be passed");
    if (good)
        return call;
    uninstrumented_call_free(call);
    return NULL;
}

void uninstrumented_call_make(struct uninstrumented_call *call, void (*function)(void),
                              void *const *args)
{
    /* libffi points the entries of large structs at its own copies. */
    void *values[call->interface.nargs + 1];
    for (unsigned i = 0; i < call->interface.nargs; i++)
        values[i] = args[i];
    ffi_call(&call->interface, function, NULL, values);
}

void uninstrumented_call_free(struct uninstrumented_call *call)
{
    if (!call)
        return;
    free(call->types);
    free(call->records);
    free(call);
}
