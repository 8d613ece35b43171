#include "job/value.h"

#include "base/alloc.h"
#include "base/spelling.h"
#include "data/file.h"
#include "job/type_layout.h"
#include "job/value_syntax.h"
#include "session/message.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A part of a buffer that is to be read. */
struct part {
    struct buffer *buffer;
    const char *name;
    struct type_member at; /* its type and its place; the member's name is not used */
};

static bool read_part(struct value_reader *reader, const char *text, struct part part);

void buffer_free(struct buffer *buffer)
{
    array_free(&buffer->initial);
    free(buffer->slots);
    buffer->slots = NULL;
    buffer->slot_count = 0;
}

void buffer_insert(struct buffer *to, uint64_t offset, const struct buffer *from)
{
    memcpy(to->initial.bytes + offset, from->initial.bytes, array_size(&from->initial));
    for (size_t i = 0; i < from->slot_count; i++) {
        struct pointer_slot slot = from->slots[i];
        slot.offset += offset;
        *APPEND(to->slots, to->slot_count) = slot;
    }
}

static bool is_pointer(const struct type *type)
{
    return type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE;
}

static bool is_record(const struct type *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

static bool read_enumerator(const struct type *type, const char *text, const struct field *field,
                            unsigned char *bytes, struct error *error)
{
    const char *colon = strrchr(text, ':');
    struct spelling spelling = {.word = colon ? colon + 1 : text};
    struct text names = {0};
    for (size_t i = 0; i < type->enumerator_count; i++) {
        if (strcmp(type->enumerators[i].name, spelling.word) == 0) {
            field_store(field, bytes, type->enumerators[i].value);
            text_free(&names);
            return true;
        }
        spelling_consider(&spelling, type->enumerators[i].name);
        text_addf(&names, "%s%s", i ? ", " : "", type->enumerators[i].name);
    }
    error_set(error, "'%.60s' is no value of %s (%.400s)%s", text, type->name, text_string(&names),
              spelling_suggestion(&spelling));
    text_free(&names);
    return false;
}

static bool read_number(const struct type *type, const char *text, const struct field *field,
                        unsigned char *bytes, struct error *error)
{
    long double value;
    if (scalar_parse(field->scalar, text, &value))
        return field_assign_text(field, bytes, text, error);
    if (strlen(text) == 3 && text[0] == '\'' && text[2] == '\'')
        return field_assign_bits(field, bytes, SCALAR_U8, (unsigned char)text[1], error);
    if (type->kind == TYPE_ENUM)
        return read_enumerator(type, text, field, bytes, error);
    if (!*text)
        return FAIL(error, "a number is missing");
    if ((data_has_format(text) || data_exists(text)) && text[0] != '@')
        return FAIL(error, "'%s' is not a number; to read that file, write @%s", text, text);
    return FAIL(error, "'%.60s' is not a number", text);
}

/* &in, &in+16, &in[16], or &in+3B for an offset in bytes. */
static bool read_reference(struct value_reader *reader, const char *text, struct part part,
                           bool is_to_const)
{
    struct reference reference = {.owner = intern(part.name), .is_to_const = is_to_const};
    char *name = value_syntax_trimmed(text + 1), *end = name + strlen(name);
    char *mark = end > name && end[-1] == ']' ? strrchr(name, '[') : strpbrk(name, "+-");
    bool ok = *name && mark != name;
    if (ok && mark) {
        reference.is_in_bytes = end[-1] == 'B';
        end[end[-1] == ']' || end[-1] == 'B' ? -1 : 0] = '\0';
        char *digits = value_syntax_trimmed(mark + 1);
        uint64_t offset = 0;
        ok = flags_parse_number("", digits, 0, INT64_MAX, &offset, NULL);
        reference.offset = *mark == '-' ? -(int64_t)offset : (int64_t)offset;
        mark[mark[-1] == ' ' ? -1 : 0] = '\0';
        free(digits);
    }
    reference.name = intern(name);
    free(name);
    if (!ok)
        return FAIL(reader->error, "a pointer into another argument is &NAME, &NAME+ELEMENTS or "
                                   "&NAME+BYTESB, as in &in+16 and &in+3B");
    *APPEND(part.buffer->slots, part.buffer->slot_count) = (struct pointer_slot){
        .offset = part.at.offset, .target = FIRST_REFERENCE + reader->reference_count};
    *APPEND(reader->references, reader->reference_count) = reference;
    return true;
}

static bool read_pointer(struct value_reader *reader, const char *text, struct part part)
{
    if (strcasecmp(text, "null") == 0 || strcmp(text, "nullptr") == 0)
        return true;
    const struct type *target = part.at.type->target;
    uint64_t count;
    bool is_to_const = target->is_const || type_innermost(target, &count)->is_const;
    if (target->kind == TYPE_FUNCTION)
        return FAIL(reader->error, "a pointer to a function can only be null");
    if (text[0] == '&')
        return read_reference(reader, text, part, is_to_const);
    struct buffer buffer = {.role = BUFFER_ALLOCATION,
                            .name = intern(part.name),
                            .type = target,
                            .is_read_only = is_to_const};
    if (!value_read_buffer(reader, text, &buffer)) {
        buffer_free(&buffer);
        return false;
    }
    struct job *job = reader->job;
    *APPEND(part.buffer->slots, part.buffer->slot_count) =
        (struct pointer_slot){.offset = part.at.offset, .target = job->buffer_count};
    *APPEND(job->buffers, job->buffer_count) = buffer;
    return true;
}

/* Reads the part as a buffer of its innermost elements. Only an array may come out short. */
static bool read_elements(struct value_reader *reader, const char *text, struct part part)
{
    uint64_t count;
    struct buffer elements = {.name = intern(part.name),
                              .type = type_innermost(part.at.type, &count)};
    bool ok = value_read_buffer(reader, text, &elements);
    size_t given = elements.initial.count, size = array_size(&elements.initial);
    if (ok && (size > part.at.type->size || (count == 1 && size != part.at.type->size)))
        ok = FAIL(reader->error, "%s takes %" PRIu64 " value%s, not %zu",
                  type_declaration(part.at.type, part.name), count, text_plural(count), given);
    if (ok && size < part.at.type->size)
        message_note("%s has %" PRIu64 " elements; those after the first %zu are 0", part.name,
                     count, given);
    if (ok)
        buffer_insert(part.buffer, part.at.offset, &elements);
    buffer_free(&elements);
    return ok;
}

struct record {
    struct part whole;
    struct type_member *members;
    struct text *values; /* for each member; without data if it was not given */
    size_t count;
};

static char *member_list(const struct record *record)
{
    struct text list = {0};
    for (size_t i = 0; i < record->count; i++)
        text_addf(&list, "%s%s", i ? ", " : "", record->members[i].name);
    return text_take(&list);
}

static bool find_member(const struct record *record, const char *name, size_t *index,
                        struct error *error)
{
    struct spelling spelling = {.word = name};
    for (*index = 0; *index < record->count; ++*index) {
        if (strcmp(record->members[*index].name, name) == 0)
            return !record->values[*index].data || FAIL(error, "'%s' is given twice", name);
        spelling_consider(&spelling, record->members[*index].name);
    }
    char *list = member_list(record);
    error_set(error, "%s has no member '%s' (it has %s)%s", record->whole.at.type->name, name, list,
              spelling_suggestion(&spelling));
    free(list);
    return false;
}

static uint64_t first_bit(const struct type_member *member)
{
    return 8 * member->offset + member->bit_offset;
}

/* Whether the member has a value, be that through another member of its union. */
static bool is_covered(const struct record *record, size_t index)
{
    uint64_t bit = first_bit(&record->members[index]);
    for (size_t i = 0; i < record->count; i++) {
        const struct type_member *other = &record->members[i];
        uint64_t bits = other->bit_size ? other->bit_size : 8 * other->type->size;
        if (record->values[i].data && bit >= first_bit(other) && bit < first_bit(other) + bits)
            return true;
    }
    return record->members[index].type->size == 0;
}

/* After a named member, items without a name carry on its list: {n=3,data=1,2,3}. */
static bool assign_items_to_members(struct record *record, const struct words *items,
                                    struct error *error)
{
    size_t index = 0;
    bool is_named = false;
    for (size_t i = 0; i < items->count; i++) {
        const char *value = items->items[i];
        char *name = value_syntax_member_name(items->items[i], &value);
        bool ok = !name || find_member(record, name, &index, error);
        if (!name && is_named)
            text_add(&record->values[index], ",");
        is_named |= name != NULL;
        free(name);
        while (!is_named && index < record->count && is_covered(record, index))
            index++;
        if (ok && index == record->count)
            return FAIL(error, "%s takes %zu value%s, not %zu", record->whole.at.type->name, i,
                        text_plural(i), items->count);
        if (!ok)
            return false;
        if (!*value)
            return FAIL(error, "the value of '%s' is missing", record->members[index].name);
        text_add(&record->values[index], value);
    }
    return true;
}

static bool read_members(struct value_reader *reader, const struct record *record)
{
    for (size_t i = 0; i < record->count; i++) {
        struct part part = {.buffer = record->whole.buffer, .at = record->members[i]};
        if (!record->values[i].data && !is_covered(record, i))
            return FAIL(reader->error, "the member '%s' of %s has no value",
                        type_declaration(part.at.type, part.at.name), record->whole.at.type->name);
        if (!record->values[i].data)
            continue;
        char *name = alloc_format("%s.%s", record->whole.name, part.at.name);
        part.name = name;
        part.at.offset += record->whole.at.offset;
        bool ok = read_part(reader, record->values[i].data, part) ||
                  FAIL(reader->error, "%s: %s", part.at.name, reader->error->message);
        free(name);
        if (!ok)
            return false;
    }
    return true;
}

static bool read_record(struct value_reader *reader, const char *text, struct part part)
{
    struct record record = {.whole = part};
    record.members = type_named_members(part.at.type, &record.count);
    record.values = alloc_zeroed(record.count + 1, sizeof *record.values);
    struct words items = {0};
    char *inside =
        value_syntax_is_enclosed(text, "{[") ? value_syntax_inside(text) : alloc_string(text);
    value_syntax_split(&items, inside);
    /* {1,2,3} for a struct that holds just an array. */
    const char *unused;
    char *name = value_syntax_member_name(inside, &unused);
    bool is_wrapper = record.count == 1 && record.members[0].type->kind == TYPE_ARRAY && !name;
    if (is_wrapper)
        text_addf(record.values, "%s", inside);
    bool ok = (is_wrapper || assign_items_to_members(&record, &items, reader->error)) &&
              read_members(reader, &record);
    for (size_t i = 0; i < record.count; i++)
        text_free(&record.values[i]);
    free(name);
    free(inside);
    free(record.values);
    free(record.members);
    words_free(&items);
    return ok;
}

static bool read_part(struct value_reader *reader, const char *text, struct part part)
{
    const struct type *type = part.at.type;
    struct field field = {.name = part.name,
                          .offset = part.at.offset,
                          .bit_offset = part.at.bit_offset,
                          .bit_size = part.at.bit_size};
    if (is_pointer(type))
        return read_pointer(reader, text, part);
    if (is_record(type) && !value_is_generator(text))
        return read_record(reader, text, part);
    if (!type_scalar(type, &field.scalar) || (text[0] == '@' && !field.bit_size))
        return read_elements(reader, text, part);
    if (value_is_generator(text) || text[0] == '&' || strcmp(text, "null") == 0 ||
        (text[0] != '\'' && strchr(text, ',')))
        return FAIL(reader->error, "%s is no pointer, so it takes one number",
                    type_declaration(type, part.name));
    return read_number(type, text, &field, part.buffer->initial.bytes, reader->error);
}

static bool read_each(struct value_reader *reader, const struct words *items,
                      const struct layout *layout, struct buffer *buffer)
{
    if (!array_create(&buffer->initial, layout, items->count, reader->error))
        return false;
    for (size_t i = 0; i < items->count; i++) {
        char *name = alloc_format("%s[%zu]", buffer->name, i);
        struct part part = {buffer, name, {.type = buffer->type, .offset = i * layout->size}};
        bool ok = read_part(reader, items->items[i], part);
        free(name);
        if (!ok)
            return items->count > 1 &&
                   FAIL(reader->error, "element %zu: %s", i, reader->error->message);
    }
    return true;
}

static void flatten_numbers(struct words *numbers, const char *text)
{
    struct words items = {0};
    value_syntax_split(&items, text);
    for (size_t i = 0; i < items.count; i++) {
        if (!value_syntax_is_enclosed(items.items[i], "{[")) {
            *APPEND(numbers->items, numbers->count) = alloc_string(items.items[i]);
            continue;
        }
        char *inside = value_syntax_inside(items.items[i]);
        flatten_numbers(numbers, inside);
        free(inside);
    }
    words_free(&items);
}

static bool read_numbers(const char *text, const struct layout *layout, struct buffer *buffer,
                         struct error *error)
{
    struct words numbers = {0};
    flatten_numbers(&numbers, text);
    struct array *array = &buffer->initial;
    bool ok = array_create_for_numbers(array, layout, numbers.count, error);
    for (size_t i = 0; ok && i < numbers.count; i++) {
        size_t index = i / layout->field_count;
        ok = read_number(buffer->type, numbers.items[i], &layout->fields[i % layout->field_count],
                         array_element(array, index), error) ||
             (numbers.count > 1 && FAIL(error, "element %zu: %s", index, error->message));
    }
    words_free(&numbers);
    return ok;
}

/* Whether the outer brackets hold a list of elements rather than the members of one. */
static bool is_bracketed_list(const char *text, const struct type *type)
{
    if (!value_syntax_is_enclosed(text, "{["))
        return false;
    const char *first = text + 1 + strspn(text + 1, " ");
    if (text[0] == '[' || type->kind == TYPE_ARRAY || !is_record(type))
        return true;
    enum scalar scalar;
    return *first == '{' && type->member_count > 0 && !is_pointer(type->members[0].type) &&
           type_scalar(type->members[0].type, &scalar);
}

static bool read_list(struct value_reader *reader, const char *text, const struct layout *layout,
                      struct buffer *buffer)
{
    const struct type *type = buffer->type;
    char *list = is_bracketed_list(text, type) ? value_syntax_inside(text) : alloc_string(text);
    struct words items = {0};
    value_syntax_split(&items, list);
    uint64_t count;
    bool has_parts = is_pointer(type) ||
                     (is_record(type_innermost(type, &count)) && (*list == '{' || *list == '['));
    bool ok = has_parts ? read_each(reader, &items, layout, buffer)
                        : read_numbers(list, layout, buffer, reader->error);
    words_free(&items);
    free(list);
    return ok;
}

/* "(float)zeros:4" gives the elements a type of their own, as a void pointer needs. */
static bool read_cast(const struct value_reader *reader, const char **text, struct buffer *buffer)
{
    const char *end = **text == '(' ? strchr(*text, ')') : NULL;
    if (!end)
        return true;
    char *name = alloc_format("%.*s", (int)(end - *text - 1), *text + 1);
    const struct library *const library = reader->job->library;
    const struct module *const source =
        library && library->prototype ? library->prototype->module : NULL;
    const struct kernel *kernel =
        source && source->kernel_count ? source->kernels : reader->job->kernel;
    const struct type *type = type_find(kernel ? (uintptr_t)kernel->info->entry : 0, name);
    if (type)
        buffer->type = type;
    else
        error_set(reader->error, "the kernel's file has no type '%.60s'", name);
    free(name);
    *text = end + 1 + strspn(end + 1, " ");
    return type != NULL;
}

static bool read_typed_buffer(struct value_reader *reader, const char *text, struct buffer *buffer)
{
    struct layout layout;
    if (!read_cast(reader, &text, buffer) || !type_layout(buffer->type, &layout, reader->error))
        return false;
    bool ok;
    if (!*text)
        ok = FAIL(reader->error, "the value is missing");
    else if (value_is_generator(text) && !(is_pointer(buffer->type) && strchr(text, ',')))
        ok = value_read_generator(reader, text, &layout, buffer);
    else
        ok = read_list(reader, text, &layout, buffer);
    layout_free(&layout);
    return ok;
}

static bool read_single(struct value_reader *reader, const char *text, struct buffer *buffer)
{
    struct layout layout;
    if (buffer->type->size == 0)
        return FAIL(reader->error, "%s has no size; name a type, as in (float)zeros:4",
                    buffer->type->name);
    if (!type_layout(buffer->type, &layout, reader->error))
        return false;
    bool ok = array_create(&buffer->initial, &layout, 1, reader->error) &&
              read_part(reader, text, (struct part){buffer, buffer->name, {.type = buffer->type}});
    buffer->initial.is_single = true;
    layout_free(&layout);
    return ok;
}

static bool read_checked(struct value_reader *reader, const char *text, struct buffer *buffer,
                         bool (*read)(struct value_reader *, const char *, struct buffer *))
{
    /* A type that points to itself lets a value go on without any bracket. */
    if (reader->depth == 2 * MAX_VALUE_NESTING)
        return FAIL(reader->error, "it nests too deeply");
    char *trimmed = text[0] == '@' ? alloc_string(text) : value_syntax_trimmed(text);
    reader->depth++;
    bool ok = (trimmed[0] == '@' || value_syntax_check(trimmed, reader->error)) &&
              read(reader, trimmed, buffer);
    reader->depth--;
    free(trimmed);
    return ok;
}

bool value_read_one(struct value_reader *reader, const char *text, struct buffer *buffer)
{
    return read_checked(reader, text, buffer, read_single);
}

bool value_read_buffer(struct value_reader *reader, const char *text, struct buffer *buffer)
{
    return read_checked(reader, text, buffer, read_typed_buffer);
}
