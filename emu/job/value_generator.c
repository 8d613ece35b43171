/* value_generator.c - the buffers that are not written out: zeros, empty, iota, fill, random and
 * @FILE. */
#include "job/value.h"

#include "base/alloc.h"
#include "base/spelling.h"
#include "data/file.h"
#include "data/generate.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum generator {
    GENERATOR_ZEROS,
    GENERATOR_EMPTY,
    GENERATOR_IOTA,
    GENERATOR_FILL,
    GENERATOR_RANDOM,
    GENERATOR_COUNT
};
enum { MOST_PARTS = 5 };

static const struct {
    const char *name;
    const char *usage;
    unsigned part_counts; /* a bit for each allowed number of parts after the name */
} generators[GENERATOR_COUNT] = {
    [GENERATOR_ZEROS] = {"zeros", "zeros:N", 1 << 1},
    [GENERATOR_EMPTY] = {"empty", "empty:N", 1 << 1},
    [GENERATOR_IOTA] = {"iota", "iota:N", 1 << 1},
    [GENERATOR_FILL] = {"fill", "fill:N:VALUE", 1 << 2},
    [GENERATOR_RANDOM] = {"random", "random:N[:SEED[:LOW:HIGH]]", 1 << 1 | 1 << 2 | 1 << 4},
};

static enum generator find_generator(const char *name)
{
    enum generator generator = 0;
    while (generator < GENERATOR_COUNT && strcmp(name, generators[generator].name) != 0)
        generator++;
    return generator;
}

bool value_is_generator(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]))
        length++;
    if (length > 0 && text[length] == ':')
        return text[length + 1] != ':';
    return text[0] == '@' || find_generator(text) != GENERATOR_COUNT;
}

static bool read_file(const struct value_reader *reader, const char *name,
                      const struct layout *layout, struct buffer *buffer)
{
    if (!*name)
        return FAIL(reader->error, "@ needs the name of a file after it");
    /* No shell expands a ~ that follows an @. */
    bool is_home = strncmp(name, "~/", 2) == 0 && getenv("HOME");
    const char *folder = is_home ? getenv("HOME") : name[0] == '/' ? NULL : reader->folder;
    char *beside = folder ? alloc_format("%s/%s", folder, name + (is_home ? 2 : 0)) : NULL;
    const char *path = beside && (is_home || data_exists(beside)) ? beside : name;
    bool keeps_type = buffer->type->kind == TYPE_VOID;
    bool ok = data_load(path, keeps_type ? NULL : layout, &buffer->initial, reader->error);
    free(beside);
    const struct layout *own = &buffer->initial.layout;
    if (ok && keeps_type && layout_is_scalar(own) && type_builtin(own->name))
        buffer->type = type_builtin(own->name);
    return ok;
}

static bool fill_with_value(struct value_reader *reader, const char *text, struct buffer *buffer)
{
    struct array *array = &buffer->initial;
    const struct layout *layout = &array->layout;
    struct buffer first = {.name = buffer->name, .type = buffer->type};
    long double number;
    bool ok;
    if (scalar_parse(SCALAR_F64, text, &number)) {
        ok = array_create(&first.initial, layout, 1, reader->error);
        for (size_t k = 0; ok && k < layout->field_count; k++)
            ok = field_assign_text(&layout->fields[k], first.initial.bytes, text, reader->error);
    } else {
        ok = value_read_one(reader, text, &first);
    }
    if (ok && array->count > 0 && first.slot_count == 0) {
        buffer_insert(buffer, 0, &first);
        generate_repeats(array);
    }
    for (size_t i = 0; ok && first.slot_count > 0 && i < array->count; i++)
        buffer_insert(buffer, i * layout->size, &first);
    buffer_free(&first);
    return ok;
}

static bool fill_randomly(char *const *parts, size_t count, struct array *array,
                          struct error *error)
{
    uint64_t seed = 0;
    struct random_range range;
    if (count > 2 && !flags_parse_number("SEED", parts[2], 0, UINT64_MAX, &seed, error))
        return false;
    for (size_t i = 3; i < count; i++)
        if (!scalar_parse(SCALAR_I64, parts[i], i == 3 ? &range.low : &range.high))
            return FAIL(error, "'%.60s' is not a number", parts[i]);
    return generate_random(array, seed, count > 3 ? &range : NULL, error);
}

static bool has_pointers(const struct layout *layout)
{
    for (size_t i = 0; i < layout->field_count; i++)
        if (layout->fields[i].scalar == SCALAR_POINTER)
            return true;
    return false;
}

static bool unknown_generator(const char *name, struct error *error)
{
    struct spelling spelling = {.word = name};
    struct text usages = {0};
    for (enum generator each = 0; each < GENERATOR_COUNT; each++) {
        spelling_consider(&spelling, generators[each].name);
        text_addf(&usages, "%s, ", generators[each].usage);
    }
    error_set(error, "'%.60s' is no kind of buffer%s\nA buffer is 1,2,3, %sor @FILE.", name,
              spelling_suggestion(&spelling), usages.data);
    text_free(&usages);
    return false;
}

static bool run_generator(struct value_reader *reader, char *const *parts, size_t count,
                          const struct layout *layout, struct buffer *buffer)
{
    struct error *error = reader->error;
    enum generator generator = find_generator(parts[0]);
    if (generator == GENERATOR_COUNT)
        return unknown_generator(parts[0], error);
    if (!(generators[generator].part_counts >> (count - 1) & 1))
        return FAIL(error, "write it as %s", generators[generator].usage);
    uint64_t length;
    if (!flags_parse_number("N", parts[1], 0, UINT64_MAX, &length, NULL))
        return FAIL(error, "the N of %s counts elements, so it is a whole number, not '%.60s'",
                    generators[generator].usage, parts[1]);
    if ((generator == GENERATOR_IOTA || generator == GENERATOR_RANDOM) && has_pointers(layout))
        return FAIL(error, "%s cannot make up the pointers in %s; list the elements", parts[0],
                    layout->name);
    if (!array_create(&buffer->initial, layout, length, error))
        return false;
    buffer->is_zero = generator == GENERATOR_ZEROS || generator == GENERATOR_EMPTY;
    buffer->is_empty = generator == GENERATOR_EMPTY;
    if (!buffer->is_zero)
        array_expect_fill(&buffer->initial);
    switch (generator) {
    case GENERATOR_EMPTY:
        return array_forget(&buffer->initial, error);
    case GENERATOR_IOTA:
        return generate_iota(&buffer->initial, error);
    case GENERATOR_FILL:
        return fill_with_value(reader, parts[2], buffer);
    case GENERATOR_RANDOM:
        return fill_randomly(parts, count, &buffer->initial, error);
    default:
        return true;
    }
}

bool value_read_generator(struct value_reader *reader, const char *text,
                          const struct layout *layout, struct buffer *buffer)
{
    if (text[0] == '@')
        return read_file(reader, text + 1, layout, buffer);
    char *copy = alloc_string(text), *rest = copy, *parts[MOST_PARTS] = {0};
    size_t count = 0;
    /* The value of a fill may have colons of its own. */
    size_t most = strncmp(text, "fill:", 5) == 0 ? 3 : MOST_PARTS;
    do {
        parts[count] = strsep(&rest, count + 1 < most ? ":" : "");
        count++;
    } while (rest);
    bool ok = run_generator(reader, parts, count, layout, buffer);
    free(copy);
    return ok;
}
