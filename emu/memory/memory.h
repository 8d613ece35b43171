/* memory.h - a device's address space: which object owns an address, and what it holds.
 *
 * Objects lie far apart at addresses that depend only on the order of allocation, so a wild index
 * lands in nothing. Unless an object asks for a real address, its range is not mapped: the host
 * faults on it, and its bytes live elsewhere. Freed objects stay listed, so that a stale pointer
 * can be traced. Every byte is known to be written or not. Races are check/'s job.
 */
#ifndef CUEMU_MEMORY_MEMORY_H
#define CUEMU_MEMORY_MEMORY_H

#include "base/error.h"
#include "base/map.h"
#include "base/place.h"

#include <cuemu/abi.h>

#define MAX_DEVICE_BYTES ((uint64_t)64 << 30)

struct memory;

enum region_kind {
    REGION_BUFFER,  /* cudaMalloc, or a kernel argument */
    REGION_MANAGED, /* always at a real address, as is the next */
    REGION_PINNED,
    REGION_REGISTERED, /* the host's own memory, which devices may use */
    REGION_HEAP,       /* malloc in device code */
    REGION_VARIABLE,   /* a module's variable, of any storage but local */
};

struct region {
    enum region_kind kind;
    enum cuemu_space space;
    uint64_t base; /* its device address */
    uint64_t size;
    unsigned char *host; /* its bytes; NULL once freed, and for shared variables */
    /* A bit for each byte. NULL where the host can write unseen: then all count as written. */
    unsigned char *written;
    const char *name;         /* interned; may be NULL */
    const char *element_type; /* interned; may be NULL */
    uint32_t element_size;    /* 0 if unknown */
    const struct cuemu_variable *variable;
    struct place allocated, freed;
    bool is_freed;
    bool is_read_only;   /* to kernels */
    bool is_real;        /* host == base */
    bool was_written;    /* any byte, ever */
    uint64_t serial;     /* rises with each region of the device */
    void *client;        /* for whoever allocated it */
    struct region *next; /* the live regions, oldest first */
    struct region *previous;
};

struct allocation {
    enum region_kind kind;
    uint64_t size; /* may be 0 */
    /* Mapped at its device address, with its end as close to an unmapped page as an alignment of
     * 16 allows. For kernels built without the plugin. */
    bool real_address;
    void *host; /* for REGION_REGISTERED */
    /* An offer of bytes from the heap, to save a copy. If they are taken, this is set to NULL. */
    unsigned char **contents;
    const char *name;
    const char *element_type;
    uint32_t element_size;
    struct place place;
};

struct memory *memory_create(void);
void memory_destroy(struct memory *memory);

/* Zeroed, and never written. NULL if it is too large or there is no room. */
struct region *memory_allocate(struct memory *memory, const struct allocation *allocation,
                               struct error *error);
void memory_free(struct memory *memory, struct region *region, struct place place);

/* This device's copy of a registered module's variable, made on first use from its image. It lies
 * at variable->address. A managed variable lives in its image, or where it was bound. */
struct region *memory_variable(struct memory *memory, const struct cuemu_variable *variable);

/* Makes the host's copy of a managed variable the one that kernels use. Call it before first use.
 */
void memory_bind_managed(struct memory *memory, const struct cuemu_variable *variable, void *host);

/* A region without storage, for a variable that lives in a block or a thread. */
struct region memory_describe_variable(const struct cuemu_variable *variable);

/* Gives every variable its initial value again. */
void memory_reset_variables(struct memory *memory);

/* The region that an address belongs to or has strayed from, freed ones included; else NULL. */
struct region *memory_find(struct memory *memory, uint64_t address);

/* Whether the address lies in the range that is kept for device objects. */
bool memory_is_device_address(uint64_t address);

/* After memory_begin_trial, allocations and frees of REGION_HEAP can be taken back. */
void memory_begin_trial(struct memory *memory);
void memory_undo_trial(struct memory *memory);
void memory_end_trial(struct memory *memory);
uint64_t memory_heap_bytes(const struct memory *memory);

/* Whether this value is in the first MiB of a live region or a variable that was used. Registered
 * memory is left out, since the host may have unmapped it. */
bool memory_holds_pointer(const struct memory *memory, uint64_t pointer);

struct region *memory_first(const struct memory *memory);

/* What is left of the device, or less if the process may not map that much. It can be allocated in
 * one piece. */
uint64_t memory_bytes_free(const struct memory *memory);

bool region_contains(const struct region *region, uint64_t address, uint64_t size);

/* Whether host code can read and write its bytes directly. */
bool region_is_in_host_reach(const struct region *region);

/* The host's side of a region, by offset. The range must be inside it. Read through ->host. */
void region_write(struct region *region, uint64_t offset, const void *from, uint64_t size);
void region_fill(struct region *region, uint64_t offset, int value, uint64_t size);

/* Bytes that were never written stay so in the copy. The ranges may overlap. */
void region_copy(struct region *to, uint64_t to_offset, const struct region *from,
                 uint64_t from_offset, uint64_t size);
void region_mark(struct region *region, uint64_t offset, uint64_t size, bool written);

/* A hint that most of it is about to be touched. */
void region_expect_dense_use(const struct region *region);

/* Stops keeping track: from now on every byte counts as written. */
void region_forget_written(struct region *region);

/* How many bytes of the range have been written. */
uint64_t region_count_written(const struct region *region, uint64_t offset, uint64_t size);

#endif
