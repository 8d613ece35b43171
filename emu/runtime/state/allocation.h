/* allocation.h - the memory that a program allocates, and how findings speak of it. */
#ifndef CUEMU_RUNTIME_STATE_ALLOCATION_H
#define CUEMU_RUNTIME_STATE_ALLOCATION_H

#include "memory/memory.h"
#include "runtime/state/call.h"
#include "runtime/state/listener.h"

/* A pitch is a multiple of this, and so is the address of a texture. */
enum { TEXTURE_ALIGNMENT = 512, TEXTURE_PITCH_ALIGNMENT = 32 };

/* The `client` of a region that the API made, shared by all that were made alike. */
struct origin {
    unsigned flags;
    cudaMemPool_t pool;
    void *stack[16]; /* return addresses, which allocation_new fills in */
};

struct allocation_listener {
    /* Both host code and kernels can use the region from now on: see host_visible.h. */
    void (*host_visible)(const struct region *region);

    /* The program frees the region. True if it is to stay until the listener destroys it. */
    bool (*defers_free)(struct region *region);

    void (*before_free)(const struct region *region);
};
DECLARE_LISTENERS(allocation_listener);

/* Allocates at the user's call. NULL if there is no room. */
struct region *allocation_new(enum region_kind kind, uint64_t size, struct origin origin);
void allocation_release(struct region *region);
void allocation_destroy(struct region *region, struct place freed); /* nothing defers this */

/* Whether memory from a kernel's malloc has outlived a launch since the last reset. */
void allocation_note_heap(void);
bool allocation_heap_was_used(void);

/* As cudaFree, cudaFreeHost and cudaHostUnregister, without their wait for the device. */
cudaError_t allocation_check_free(void *pointer);
cudaError_t allocation_free(void *pointer);
cudaError_t allocation_free_pinned(void *pointer);
cudaError_t allocation_unregister(void *pointer);

cudaError_t allocation_register(void *pointer, size_t size, unsigned flags);

/* The region that the pointer is in or has strayed from, or NULL for ordinary host memory. */
struct region *allocation_find(const void *pointer);

/* "device memory", "pinned host memory"... */
const char *allocation_noun(const struct region *region);

/* Adds where the region was allocated or declared, and where it was freed. */
void allocation_relate(struct finding *finding, const struct region *region);

/* `when` is what ends the memory's life: "exit". */
void allocation_report_leaks(const char *when);
void allocation_release_all(void);

#endif
