/* fixtures.h - layouts, files and a way to read arrays back, for the suites of emu/data. */
#ifndef CUEMU_TESTS_DATA_FIXTURES_H
#define CUEMU_TESTS_DATA_FIXTURES_H

#include "base/alloc.h"
#include "base/file.h"
#include "data/file.h"
#include "support/support.h"

#include <string.h>

#define LAYOUT(name, size, ...)                                                                    \
    (&(const struct layout){name, size, (struct field[]){__VA_ARGS__},                             \
                            COUNT_OF(((struct field[]){__VA_ARGS__}))})
#define FIELD(label, type, at)                                                                     \
    {                                                                                              \
        .name = (label), .scalar = (type), .offset = (at)                                          \
    }
#define OF(scalar) LAYOUT(scalar_name(scalar), scalar_size(scalar), FIELD("", scalar, 0))
#define FLOAT2 LAYOUT("float2", 8, FIELD("x", SCALAR_F32, 0), FIELD("y", SCALAR_F32, 4))
#define PADDED LAYOUT("item", 16, FIELD("tag", SCALAR_I8, 0), FIELD("weight", SCALAR_F64, 8))

static inline const char *shown(const struct array *array)
{
    struct text text = {0};
    for (size_t i = 0; i < array->count; i++) {
        text_add(&text, i ? " " : "");
        array_format_element(array, i, &text);
    }
    const char *kept = formatted("%s", text_string(&text));
    text_free(&text);
    return kept;
}

/* The file's elements, or "refused: " and the message. */
static inline const char *loaded(const char *path, const struct layout *layout)
{
    struct array array;
    struct error error;
    if (!data_load(path, layout, &array, &error))
        return formatted("refused: %s", error.message);
    const char *text = shown(&array);
    array_free(&array);
    return text;
}

static inline const char *scratch_bytes(const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(name);
    assert_true(file_write(path, bytes, size, NULL));
    return path;
}

static inline struct array array_of(const struct layout *layout, const char *numbers)
{
    struct array array;
    assert_true(data_load(scratch_file("numbers.txt", numbers), layout, &array, NULL));
    return array;
}

#endif
