/* internal.h - what the files of memory/ share. */
#ifndef CUEMU_MEMORY_INTERNAL_H
#define CUEMU_MEMORY_INTERNAL_H

#include "memory/memory.h"
#include "memory/storage.h"

enum arena_id { ARENA_FINE, ARENA_WIDE, ARENA_DENSE, ARENA_COUNT };

struct object {
    struct region region; /* first, so that a region's address is its object's */
    struct storage storage, bitmap;
    size_t mapped_bytes; /* to unmap, if it lies at a real address */
    uint64_t variable_serial;
};

struct memory {
    struct map slots;           /* a slot's first address -> the object in it, live or freed */
    uint64_t next[ARENA_COUNT]; /* where the search for room goes on */
    uint64_t next_window;       /* of the wide arena's next object */
    struct map variables;       /* address -> object */
    struct object **foreign;    /* objects that lie in the host's own memory */
    size_t foreign_count;
    struct region *first, *last;
    uint64_t bytes, pinned_bytes, heap_bytes, serial;

    bool in_trial;
    uint64_t trial_next[ARENA_COUNT];
    uint64_t trial_serial;
    struct object **trial_freed;
    size_t trial_freed_count;
};

/* Gives the object zeroed storage away from its address, and a bitmap if wanted. */
bool object_back(struct object *object, bool track_written);

/* Starts keeping track of its bytes, as never written. False if there is no room. */
bool object_track_written(struct object *object);

void object_destroy(void *object);
void object_list_foreign(struct memory *memory, struct object *object);
void object_unlist_foreign(struct memory *memory, const struct object *object);

#endif
