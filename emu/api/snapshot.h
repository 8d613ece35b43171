/* snapshot.h - a copy of a device's buffers and of one module's variables. */
#ifndef CUEMU_API_SNAPSHOT_H
#define CUEMU_API_SNAPSHOT_H

#include "memory/memory.h"
#include "module/module.h"

struct saved_region {
    uint64_t base, size;
    const struct cuemu_variable *variable; /* NULL for a buffer */
    unsigned char *bytes;                  /* NULL if none was ever written */
    unsigned char *written;                /* as in struct region; NULL if all or none were */
};

struct snapshot {
    struct saved_region *regions;
    size_t count;
    bool is_taken;
};

bool snapshot_take(struct snapshot *snapshot, struct memory *memory, const struct module *module,
                   struct error *error);

/* For these two, every saved region must still be live. */
void snapshot_restore(const struct snapshot *snapshot, struct memory *memory);

/* The first region whose bytes are now others, and the first such byte; else NULL. */
const struct region *snapshot_compare(const struct snapshot *snapshot, struct memory *memory,
                                      uint64_t *offset);

/* The saved buffer that holds the address or ends at it; else NULL. */
const struct saved_region *snapshot_find(const struct snapshot *snapshot, uint64_t address);

void snapshot_free(struct snapshot *snapshot);

#endif
