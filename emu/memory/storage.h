/* storage.h - zeroed memory for a region's bytes or its bitmap, which costs nothing until touched.
 *
 * A device may have more memory than the machine, so vast storage is not reserved.
 */
#ifndef CUEMU_MEMORY_STORAGE_H
#define CUEMU_MEMORY_STORAGE_H

#include <stdbool.h>
#include <stddef.h>

/* {0} is none. Bytes from bulk_allocate may be put in one. */
struct storage {
    unsigned char *bytes;
    size_t mapped_bytes; /* 0 if they are from the heap */
};

/* Its bytes are NULL if there is no room. */
struct storage storage_allocate(size_t size);
void storage_free(struct storage *storage);

/* Whether the process may map this much more, under `ulimit -v` and the overcommit policy. */
bool storage_has_room(size_t size);

#endif
