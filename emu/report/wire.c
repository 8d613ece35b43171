#include "report/wire.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

/* Writes if it has a text, and else reads. One walk over the members serves both ways. */
struct wire {
    struct text *out;
    const char *in, *end;
};

static void pass_bytes(struct wire *wire, void *bytes, size_t size)
{
    if (wire->out) {
        text_add_bytes(wire->out, bytes, size);
    } else if (size <= (size_t)(wire->end - wire->in)) {
        memcpy(bytes, wire->in, size);
        wire->in += size;
    }
}

#define PASS(wire, member) pass_bytes(wire, &(member), sizeof(member))

/* No count can be larger than the bytes that are left. */
static void pass_count(struct wire *wire, size_t *count)
{
    PASS(wire, *count);
    if (!wire->out && *count > (size_t)(wire->end - wire->in))
        *count = 0;
}

static void pass_string(struct wire *wire, char **string)
{
    size_t size = *string ? strlen(*string) + 1 : 0;
    pass_count(wire, &size);
    if (size && !wire->out)
        *string = alloc_zeroed(size + 1, 1);
    if (size)
        pass_bytes(wire, *string, size);
}

static void pass_interned(struct wire *wire, const char **string)
{
    char *copy = alloc_string(*string);
    pass_string(wire, &copy);
    if (!wire->out)
        *string = intern(copy);
    free(copy);
}

#define PASS_LENGTH(wire, items, count)                                                            \
    (pass_count(wire, &(count)),                                                                   \
     (wire)->out ? (void)0 : (void)((items) = read_room(count, sizeof *(items))))

/* As much as APPEND expects an array of that length to have. */
static void *read_room(size_t count, size_t size)
{
    return alloc_zeroed(2 * count, size);
}

static void pass_place(struct wire *wire, struct place *place)
{
    pass_interned(wire, &place->file);
    pass_interned(wire, &place->directory);
    pass_interned(wire, &place->function);
    PASS(wire, place->line);
    PASS(wire, place->first_column);
    PASS(wire, place->last_column);
}

static void pass_related(struct wire *wire, struct related *related)
{
    pass_interned(wire, &related->role);
    pass_string(wire, &related->message);
    pass_place(wire, &related->place);
    PASS(wire, related->has_thread);
    PASS(wire, related->block);
    PASS(wire, related->thread);
}

static void pass_finding(struct wire *wire, struct finding *finding)
{
    PASS(wire, finding->kind);
    PASS(wire, finding->severity);
    pass_string(wire, &finding->message);
    pass_string(wire, &finding->label);
    pass_string(wire, &finding->hardware);
    pass_string(wire, &finding->hint);
    pass_place(wire, &finding->place);
    pass_interned(wire, &finding->kernel);
    PASS(wire, finding->launch);
    PASS(wire, finding->has_thread);
    PASS(wire, finding->block);
    PASS(wire, finding->thread);
    PASS(wire, finding->count);
    PASS(wire, finding->space);
    PASS(wire, finding->access);
    PASS(wire, finding->size);
    PASS(wire, finding->address);
    pass_interned(wire, &finding->object);
    PASS(wire, finding->object_size);
    PASS_LENGTH(wire, finding->callers, finding->caller_count);
    for (size_t i = 0; i < finding->caller_count; i++)
        pass_place(wire, &finding->callers[i]);
    PASS_LENGTH(wire, finding->related, finding->related_count);
    for (size_t i = 0; i < finding->related_count; i++)
        pass_related(wire, &finding->related[i]);
    PASS_LENGTH(wire, finding->notes, finding->note_count);
    for (size_t i = 0; i < finding->note_count; i++)
        pass_string(wire, &finding->notes[i]);
}

void wire_write(const struct finding *finding, struct text *bytes)
{
    struct finding view = *finding;
    pass_finding(&(struct wire){.out = bytes}, &view);
}

static uint64_t hash_place(uint64_t hash, struct place place)
{
    return hash_number(hash_number(hash_string(hash, place.file), place.line), place.first_column);
}

struct finding *wire_read(const char *bytes, size_t size)
{
    struct finding *const finding = alloc_zeroed(1, sizeof *finding);
    pass_finding(&(struct wire){.in = bytes, .end = bytes + size}, finding);
    uint64_t key = hash_string(hash_string(finding->kind, finding->message), finding->kernel);
    key = hash_place(key, finding->place);
    for (size_t i = 0; i < finding->related_count; i++)
        key = hash_place(key, finding->related[i].place);
    finding->fold_key = key;
    return finding;
}
