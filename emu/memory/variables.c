/* Each device's own copies of the variables that modules define. */
#include "base/alloc.h"
#include "memory/address.h"
#include "memory/internal.h"

#include <string.h>

static enum cuemu_space space_of(const struct cuemu_variable *variable)
{
    switch (variable->storage) {
    case CUEMU_STORAGE_SHARED:
    case CUEMU_STORAGE_DYNAMIC_SHARED:
        return CUEMU_SPACE_SHARED;
    case CUEMU_STORAGE_CONSTANT:
        return CUEMU_SPACE_CONSTANT;
    case CUEMU_STORAGE_LOCAL:
        return CUEMU_SPACE_LOCAL;
    default:
        return CUEMU_SPACE_GLOBAL;
    }
}

struct region memory_describe_variable(const struct cuemu_variable *variable)
{
    return (struct region){
        .kind = REGION_VARIABLE,
        .space = space_of(variable),
        .base = variable->address,
        .size = variable->size,
        .name = intern(variable->name),
        .element_type = intern(variable->element_type),
        .element_size = variable->element_size,
        .variable = variable,
        .allocated = {.file = intern(variable->file), .line = variable->line},
        .is_read_only = variable->storage == CUEMU_STORAGE_CONSTANT ||
                        variable->storage == CUEMU_STORAGE_READ_ONLY,
        .was_written = true,
    };
}

/* The linker points an initializer such as `int *p = table` at the image of table. */
static void relocate_pointers(struct region *region)
{
    for (uint64_t at = 0; at + sizeof(uint64_t) <= region->size; at += sizeof(uint64_t)) {
        uint64_t pointer = 0;
        memcpy(&pointer, region->host + at, sizeof pointer);
        const struct cuemu_variable *const target = pointer ? address_image_owner(pointer) : NULL;
        if (target) {
            pointer += target->address - (uintptr_t)target->image;
            memcpy(region->host + at, &pointer, sizeof pointer);
        }
    }
}

/* Large variables mostly start as zeros, which fresh storage holds without being touched. */
static void copy_image(struct region *region)
{
    enum { STEP = 4096 };
    const unsigned char *const image = region->variable->image;
    for (uint64_t at = 0; image && at < region->size; at += STEP) {
        const size_t count = region->size - at < STEP ? region->size - at : STEP;
        if (memcmp(region->host + at, image + at, count) != 0)
            memcpy(region->host + at, image + at, count);
    }
    if (region->variable->flags & CUEMU_VARIABLE_HAS_POINTERS)
        relocate_pointers(region);
}

static void live_at(struct memory *memory, struct object *object, void *host)
{
    object->region.host = host;
    object->region.is_real = object->region.base == (uintptr_t)host;
    if (object->region.is_real)
        object_list_foreign(memory, object);
}

static struct object *make_variable(struct memory *memory, const struct cuemu_variable *variable,
                                    uint64_t serial, void *host)
{
    struct object *const object = alloc_zeroed(1, sizeof *object);
    object->region = memory_describe_variable(variable);
    object->region.serial = ++memory->serial;
    object->variable_serial = serial;
    if (host) {
        live_at(memory, object, host);
    } else if (object->region.space != CUEMU_SPACE_SHARED) {
        if (!object_back(object, false)) {
            object_destroy(object);
            return NULL;
        }
        copy_image(&object->region);
    }
    struct object *const stale = map_put(&memory->variables, variable->address, object);
    if (stale) {
        object_unlist_foreign(memory, stale);
        object_destroy(stale);
    }
    return object;
}

struct region *memory_variable(struct memory *memory, const struct cuemu_variable *variable)
{
    /* Uninstrumented code's variables have no slots: they are used where they are. */
    const struct variable_slot *const slot = address_variable(variable->address);
    const uint64_t serial = slot ? slot->serial : hash_string(variable->size, variable->name);
    struct object *object = map_get(&memory->variables, variable->address);
    if (object && object->variable_serial == serial) {
        object->region.variable = slot ? slot->variable : variable;
        return &object->region;
    }
    variable = slot ? slot->variable : variable;
    const bool in_place = !slot || variable->storage == CUEMU_STORAGE_MANAGED;
    object = make_variable(memory, variable, serial, in_place ? (void *)variable->image : NULL);
    return object ? &object->region : NULL;
}

/* The host's pointers to the variable must work in kernels too, so it has a second region. */
void memory_bind_managed(struct memory *memory, const struct cuemu_variable *variable, void *host)
{
    const struct variable_slot *const slot = address_variable(variable->address);
    if (!slot)
        return;
    make_variable(memory, slot->variable, slot->serial, host);
    struct cuemu_variable twin = *slot->variable;
    twin.address = (uintptr_t)host;
    make_variable(memory, &twin, slot->serial, host)->region.variable = slot->variable;
}

void memory_reset_variables(struct memory *memory)
{
    for (size_t i = 0; i < memory->variables.capacity; i++) {
        struct object *const object = memory->variables.entries[i].value;
        if (!object || !object->storage.bytes)
            continue;
        const struct variable_slot *const slot = address_variable(object->region.base);
        if (slot && slot->serial == object->variable_serial)
            copy_image(&object->region);
    }
}

static bool holds_pointer(const struct region *region, uint64_t pointer)
{
    enum { MOST_BYTES = 1 << 20 };
    const size_t size = region->size < MOST_BYTES ? region->size : MOST_BYTES;
    return region->host && memmem(region->host, size, &pointer, sizeof pointer);
}

bool memory_holds_pointer(const struct memory *memory, uint64_t pointer)
{
    for (size_t i = 0; i < memory->variables.capacity; i++) {
        const struct object *const object = memory->variables.entries[i].value;
        if (object && holds_pointer(&object->region, pointer))
            return true;
    }
    for (const struct region *region = memory->first; region; region = region->next)
        if (region->kind != REGION_REGISTERED && holds_pointer(region, pointer))
            return true;
    return false;
}
