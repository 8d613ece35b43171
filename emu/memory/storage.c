#include "memory/storage.h"

#include "base/bulk.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { LEAST_MAPPED_BYTES = 256 << 20 };

static struct storage map_unreserved(size_t size)
{
    void *const bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return bytes == MAP_FAILED ? (struct storage){0}
                               : (struct storage){.bytes = bytes, .mapped_bytes = size};
}

struct storage storage_allocate(size_t size)
{
    return size >= LEAST_MAPPED_BYTES ? map_unreserved(size)
                                      : (struct storage){.bytes = bulk_allocate(size)};
}

void storage_free(struct storage *storage)
{
    if (storage->mapped_bytes)
        munmap(storage->bytes, storage->mapped_bytes);
    else
        free(storage->bytes);
    *storage = (struct storage){0};
}

bool storage_has_room(size_t size)
{
    struct storage trial = map_unreserved(size);
    const bool has_room = trial.bytes;
    storage_free(&trial);
    return has_room;
}
