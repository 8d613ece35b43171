#include "memory/memory.h"

#include "base/alloc.h"
#include "base/bits.h"
#include "base/bulk.h"
#include "memory/address.h"
#include "memory/internal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GUARDED_ALIGNMENT = 16 };

static const struct arena {
    uint64_t low, high;
    unsigned shift;
} arenas[ARENA_COUNT] = {
    [ARENA_FINE] = {.low = ADDRESS_FINE, .high = ADDRESS_VARIABLES, .shift = 20},
    [ARENA_WIDE] = {.low = ADDRESS_WIDE, .high = ADDRESS_DENSE, .shift = 37},
    [ARENA_DENSE] = {.low = ADDRESS_DENSE, .high = ADDRESS_HIGH, .shift = SLOT_SHIFT},
};

static const struct arena *arena_of(uint64_t address)
{
    for (size_t i = 0; i < ARENA_COUNT; i++)
        if (address >= arenas[i].low && address < arenas[i].high)
            return &arenas[i];
    return NULL;
}

static uint64_t slot_of(const struct arena *arena, uint64_t address)
{
    return address >> arena->shift << arena->shift;
}

/* A quarter of a slot stays clear on each side of an object. */
static uint64_t span_of(const struct arena *arena, uint64_t size)
{
    const uint64_t slot = (uint64_t)1 << arena->shift;
    return slot_of(arena, size + slot / 2) + slot;
}

struct memory *memory_create(void)
{
    return alloc_zeroed(1, sizeof(struct memory));
}

bool object_track_written(struct object *object)
{
    object->bitmap = storage_allocate(bits_bytes(object->region.size));
    object->region.written = object->bitmap.bytes;
    return object->bitmap.bytes;
}

bool object_back(struct object *object, bool track_written)
{
    if (!object->storage.bytes)
        object->storage = storage_allocate(object->region.size);
    object->region.host = object->storage.bytes;
    return object->storage.bytes && (!track_written || object_track_written(object));
}

static void release_storage(struct object *object)
{
    struct region *const region = &object->region;
    if (object->mapped_bytes)
        munmap(address_pointer(region->base & -(uint64_t)getpagesize()), object->mapped_bytes);
    storage_free(&object->storage);
    storage_free(&object->bitmap);
    object->mapped_bytes = 0;
    region->host = NULL;
    region->written = NULL;
}

void object_destroy(void *object)
{
    release_storage(object);
    free(object);
}

static void set_slots(struct memory *memory, const struct region *region, struct object *owner)
{
    const struct arena *const arena = arena_of(region->base);
    const uint64_t first = slot_of(arena, region->base);
    for (uint64_t at = 0; at < span_of(arena, region->size); at += (uint64_t)1 << arena->shift)
        map_put(&memory->slots, first + at, owner);
}

static void evict(struct memory *memory, struct object *object)
{
    set_slots(memory, &object->region, NULL);
    object_destroy(object);
}

void memory_destroy(struct memory *memory)
{
    if (!memory)
        return;
    memory_end_trial(memory);
    for (size_t i = 0; i < memory->foreign_count; i++)
        if (memory->foreign[i]->region.kind == REGION_REGISTERED)
            object_destroy(memory->foreign[i]);
    for (size_t i = 0; i < memory->slots.capacity; i++)
        while (memory->slots.entries[i].value)
            evict(memory, memory->slots.entries[i].value);
    map_free(&memory->slots, NULL);
    map_free(&memory->variables, object_destroy);
    free(memory->foreign);
    free(memory);
}

/* Finds slots for the region and sets its base. Slots are taken in turn, so the one freed longest
 * ago is the first to be used again; wide ones are used once. */
static bool place(struct memory *memory, enum arena_id id, struct region *region)
{
    const struct arena *const arena = &arenas[id];
    const uint64_t slot = (uint64_t)1 << arena->shift;
    const uint64_t length = arena->high - arena->low;
    const uint64_t span = span_of(arena, region->size);
    uint64_t *const next = &memory->next[id];
    uint64_t run = 0;
    for (uint64_t seen = 0; run < span; seen += slot, *next += slot) {
        if (seen > length + span || (*next == length && id == ARENA_WIDE))
            return false;
        if (*next == length)
            *next = run = 0;
        const struct object *const owner = map_get(&memory->slots, arena->low + *next);
        run = owner && owner->region.host ? 0 : run + slot;
    }
    const uint64_t first = arena->low + *next - span;
    for (uint64_t at = first; at < first + span; at += slot) {
        struct object *const owner = map_get(&memory->slots, at);
        if (owner)
            evict(memory, owner);
    }
    region->base = first + slot / 4;
    /* Stagger the wide slots' objects, so that each has its windows to itself. */
    if (id == ARENA_WIDE) {
        region->base += (memory->next_window % CUEMU_WINDOW_COUNT << SLOT_SHIFT) + SLOT_MARGIN;
        memory->next_window += ((SLOT_MARGIN + region->size) >> SLOT_SHIFT) + 1;
    }
    return true;
}

static bool place_anywhere(struct memory *memory, struct region *region)
{
    if (region->kind == REGION_HEAP)
        return place(memory, ARENA_FINE, region);
    if (place(memory, ARENA_WIDE, region))
        return true;
    /* Many small objects would leave the dense arena no run long enough for a large one. */
    const bool crowded = memory->slots.count > (ADDRESS_HIGH - ADDRESS_DENSE) >> (SLOT_SHIFT + 1);
    return place(memory, crowded && region->size < SLOT_MARGIN ? ARENA_FINE : ARENA_DENSE, region);
}

/* Another device of this process may have mapped a slot already; then the next is tried. */
static bool place_mapped(struct memory *memory, struct object *object, bool guarded)
{
    struct region *const region = &object->region;
    const uint64_t page = (uint64_t)getpagesize();
    const size_t bytes = ((region->size ? region->size : 1) + page - 1) / page * page;
    while (place_anywhere(memory, region)) {
        void *const wanted = address_pointer(region->base);
        void *const got =
            mmap(wanted, bytes, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
        if (got == wanted) {
            object->mapped_bytes = bytes;
            if (guarded && region->size)
                region->base += (bytes - region->size) / GUARDED_ALIGNMENT * GUARDED_ALIGNMENT;
            region->host = address_pointer(region->base);
            return true;
        }
        if (got != MAP_FAILED)
            munmap(got, bytes);
        else if (errno != EEXIST)
            return false;
    }
    return false;
}

void object_list_foreign(struct memory *memory, struct object *object)
{
    *APPEND(memory->foreign, memory->foreign_count) = object;
}

void object_unlist_foreign(struct memory *memory, const struct object *object)
{
    for (size_t i = 0; i < memory->foreign_count; i++)
        if (memory->foreign[i] == object)
            memory->foreign[i] = memory->foreign[--memory->foreign_count];
}

static void account(struct memory *memory, const struct region *region, int64_t sign)
{
    const uint64_t change = (uint64_t)sign * region->size;
    memory->bytes += region->kind == REGION_REGISTERED ? 0 : change;
    memory->pinned_bytes += region->kind == REGION_PINNED ? change : 0;
    memory->heap_bytes += region->kind == REGION_HEAP ? change : 0;
}

static void enlist(struct memory *memory, struct region *region)
{
    struct region *before = memory->last;
    while (before && before->serial > region->serial)
        before = before->previous;
    region->previous = before;
    region->next = before ? before->next : memory->first;
    *(before ? &before->next : &memory->first) = region;
    *(region->next ? &region->next->previous : &memory->last) = region;
    account(memory, region, 1);
}

static void delist(struct memory *memory, struct region *region)
{
    *(region->previous ? &region->previous->next : &memory->first) = region->next;
    *(region->next ? &region->next->previous : &memory->last) = region->previous;
    region->next = region->previous = NULL;
    account(memory, region, -1);
}

static bool give_room(struct memory *memory, struct object *object,
                      const struct allocation *allocation)
{
    struct region *const region = &object->region;
    if (region->kind == REGION_REGISTERED) {
        region->host = allocation->host;
        region->base = (uintptr_t)allocation->host;
        object_list_foreign(memory, object);
        return true;
    }
    if (!region->is_real && allocation->contents &&
        (uintptr_t)*allocation->contents % BULK_ALIGNMENT == 0) {
        object->storage.bytes = *allocation->contents;
        *allocation->contents = NULL;
    }
    if (region->is_real ? !place_mapped(memory, object, allocation->real_address)
                        : !object_back(object, true) || !place_anywhere(memory, region))
        return false;
    set_slots(memory, region, object);
    return true;
}

/* Pinned memory is the host's, and takes none of the device's. */
static uint64_t device_bytes_left(const struct memory *memory)
{
    return MAX_DEVICE_BYTES - (memory->bytes - memory->pinned_bytes);
}

struct region *memory_allocate(struct memory *memory, const struct allocation *allocation,
                               struct error *error)
{
    const enum region_kind kind = allocation->kind;
    const bool is_on_host = kind == REGION_PINNED || kind == REGION_REGISTERED;
    if (allocation->size > (is_on_host ? MAX_DEVICE_BYTES : device_bytes_left(memory))) {
        error_set(error, "%" PRIu64 " bytes are too many: the device has %" PRIu64 " GiB in all",
                  allocation->size, MAX_DEVICE_BYTES >> 30);
        return NULL;
    }
    const bool is_real = allocation->real_address || (kind != REGION_BUFFER && kind != REGION_HEAP);
    struct object *const object = alloc_zeroed(1, sizeof *object);
    object->region = (struct region){
        .kind = kind,
        .space = CUEMU_SPACE_GLOBAL,
        .size = allocation->size,
        .name = intern(allocation->name),
        .element_type = intern(allocation->element_type),
        .element_size = allocation->element_size,
        .allocated = allocation->place,
        .is_real = is_real,
        .was_written = is_real,
        .serial = ++memory->serial,
    };
    if (!give_room(memory, object, allocation)) {
        object_destroy(object);
        error_set(error, "out of memory: this machine has no room for %" PRIu64 " more bytes",
                  allocation->size);
        return NULL;
    }
    enlist(memory, &object->region);
    return &object->region;
}

void memory_free(struct memory *memory, struct region *region, struct place place)
{
    if (region->is_freed || region->kind == REGION_VARIABLE)
        return;
    struct object *const object = (struct object *)region;
    delist(memory, region);
    region->is_freed = true;
    region->freed = place;
    if (region->kind == REGION_REGISTERED) {
        object_unlist_foreign(memory, object);
        object_destroy(object);
    } else if (memory->in_trial) {
        *APPEND(memory->trial_freed, memory->trial_freed_count) = object;
    } else {
        release_storage(object);
    }
}

struct region *memory_find(struct memory *memory, uint64_t address)
{
    const struct arena *const arena = arena_of(address);
    if (arena)
        return map_get(&memory->slots, slot_of(arena, address));
    const struct variable_slot *const slot = address_variable(address);
    if (slot)
        return memory_variable(memory, slot->variable);
    for (size_t i = 0; i < memory->foreign_count; i++)
        if (region_contains(&memory->foreign[i]->region, address, 1))
            return &memory->foreign[i]->region;
    return NULL;
}

bool memory_is_device_address(uint64_t address)
{
    const uint64_t unranked = address_in_rank(address, 0);
    return unranked >= ADDRESS_LOW && unranked < ADDRESS_HIGH;
}

void memory_begin_trial(struct memory *memory)
{
    memory->in_trial = true;
    memory->trial_serial = memory->serial;
    memcpy(memory->trial_next, memory->next, sizeof memory->next);
}

static int compare_serials(const void *left, const void *right)
{
    const uint64_t a = (*(struct object *const *)left)->region.serial;
    const uint64_t b = (*(struct object *const *)right)->region.serial;
    return (a > b) - (a < b);
}

void memory_undo_trial(struct memory *memory)
{
    while (memory->last && memory->last->serial > memory->trial_serial) {
        struct region *const region = memory->last;
        delist(memory, region);
        evict(memory, (struct object *)region);
    }
    /* Oldest first, since enlist looks for each one's place from the end. */
    if (memory->trial_freed_count)
        qsort(memory->trial_freed, memory->trial_freed_count, sizeof(struct object *),
              compare_serials);
    for (size_t i = 0; i < memory->trial_freed_count; i++) {
        struct object *const object = memory->trial_freed[i];
        object->region.is_freed = false;
        if (object->region.serial > memory->trial_serial)
            evict(memory, object);
        else
            enlist(memory, &object->region);
    }
    memory->trial_freed_count = 0;
    memcpy(memory->next, memory->trial_next, sizeof memory->next);
}

void memory_end_trial(struct memory *memory)
{
    for (size_t i = 0; i < memory->trial_freed_count; i++)
        release_storage(memory->trial_freed[i]);
    free(memory->trial_freed);
    memory->trial_freed = NULL;
    memory->trial_freed_count = 0;
    memory->in_trial = false;
}

struct region *memory_first(const struct memory *memory)
{
    return memory->first;
}

/* Checking needs a bitmap and a table of pages beside the bytes, and the process some room. */
static bool machine_has_room(uint64_t size)
{
    enum { SPARE_BYTES = 256 << 20 };
    return storage_has_room(size + size / 4 + SPARE_BYTES);
}

uint64_t memory_bytes_free(const struct memory *memory)
{
    enum { LEAST_BYTES = 1 << 20 };
    uint64_t size = device_bytes_left(memory);
    while (size > LEAST_BYTES && !machine_has_room(size))
        size = size / 8 * 7 / LEAST_BYTES * LEAST_BYTES;
    return size;
}

uint64_t memory_heap_bytes(const struct memory *memory)
{
    return memory->heap_bytes;
}
