#include "ptx/type.h"

#include "base/alloc.h"

#include <string.h>

static const struct ptx_type types[] = {
    {"b8", 8, PTX_CLASS_BITS},      {"b16", 16, PTX_CLASS_BITS},
    {"b32", 32, PTX_CLASS_BITS},    {"b64", 64, PTX_CLASS_BITS},
    {"b128", 128, PTX_CLASS_BITS},  {"u8", 8, PTX_CLASS_BITS},
    {"u16", 16, PTX_CLASS_BITS},    {"u32", 32, PTX_CLASS_BITS},
    {"u64", 64, PTX_CLASS_BITS},    {"s8", 8, PTX_CLASS_SIGNED},
    {"s16", 16, PTX_CLASS_SIGNED},  {"s32", 32, PTX_CLASS_SIGNED},
    {"s64", 64, PTX_CLASS_SIGNED},  {"f32", 32, PTX_CLASS_FLOAT},
    {"f64", 64, PTX_CLASS_FLOAT},   {"f16", 16, PTX_CLASS_BITS},
    {"f16x2", 32, PTX_CLASS_BITS},  {"bf16", 16, PTX_CLASS_BITS},
    {"bf16x2", 32, PTX_CLASS_BITS}, {"tf32", 32, PTX_CLASS_BITS},
    {"e4m3", 8, PTX_CLASS_BITS},    {"e5m2", 8, PTX_CLASS_BITS},
    {"e4m3x2", 16, PTX_CLASS_BITS}, {"e5m2x2", 16, PTX_CLASS_BITS},
    {"u16x2", 32, PTX_CLASS_BITS},  {"s16x2", 32, PTX_CLASS_BITS},
    {"b1", 1, PTX_CLASS_BITS},      {"u2", 2, PTX_CLASS_BITS},
    {"s2", 2, PTX_CLASS_SIGNED},    {"u4", 4, PTX_CLASS_BITS},
    {"s4", 4, PTX_CLASS_SIGNED},    {"pred", 1, PTX_CLASS_PREDICATE},
};

const struct ptx_type *ptx_type_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(types[i].name, name) == 0)
            return &types[i];
    return NULL;
}

static const struct ptx_type *find_by_shape(unsigned bits, enum ptx_class class)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].bits == bits && types[i].class == class)
            return &types[i];
    return NULL;
}

const struct ptx_type *ptx_type_wide(const struct ptx_type *type)
{
    return find_by_shape(2 * type->bits, type->class);
}

const struct ptx_type *ptx_type_untyped(const struct ptx_type *type)
{
    return find_by_shape(8 * ptx_type_bytes(type), PTX_CLASS_BITS);
}

unsigned ptx_type_bytes(const struct ptx_type *type)
{
    return (type->bits + 7) / 8;
}

const char *ptx_type_in_c(const struct ptx_type *type)
{
    static const char *const names[][5] = {
        [PTX_CLASS_BITS] = {"uint8_t", "uint16_t", "uint32_t", "uint64_t", "__uint128_t"},
        [PTX_CLASS_SIGNED] = {"int8_t", "int16_t", "int32_t", "int64_t"},
        [PTX_CLASS_FLOAT] = {[2] = "float", "double"},
        [PTX_CLASS_PREDICATE] = {"cuemu_ptx_pred"},
    };
    return names[type->class][__builtin_ctz(ptx_type_bytes(type))];
}

enum ptx_space ptx_space_find(const char *name)
{
    static const char *const names[] = {
        [PTX_SPACE_REGISTER] = "reg",    [PTX_SPACE_GLOBAL] = "global",
        [PTX_SPACE_CONSTANT] = "const",  [PTX_SPACE_LOCAL] = "local",
        [PTX_SPACE_PARAMETER] = "param", [PTX_SPACE_SHARED] = "shared",
    };
    const size_t length = strcspn(name, ":");
    for (enum ptx_space space = PTX_SPACE_REGISTER; space <= PTX_SPACE_SHARED; space++)
        if (strlen(names[space]) == length && strncmp(names[space], name, length) == 0)
            return space;
    return PTX_SPACE_GENERIC;
}
