/* access.h - the full check of one access: find its object, hold it to the rules, record it.
 *
 * Most accesses never come here. Windows cache the objects in use, and compiled code or fast.c
 * settles the common cases from them.
 */
#ifndef CUEMU_CHECK_ACCESS_H
#define CUEMU_CHECK_ACCESS_H

#include "check/state.h"

struct target {
    unsigned char *host;
    struct view *view; /* NULL where nothing is recorded: locals, strings, real addresses */
    uint64_t offset;
};

static inline struct target access_target(struct view *view, uint64_t offset)
{
    return (struct target){.host = view->host + offset, .view = view, .offset = offset};
}

/* Whether a footprint needs every access to the region to leave a stamp, reads included. */
static inline bool access_is_in_footprint(const struct launch_config *config,
                                          const struct region *region)
{
    return config->wants_footprint ||
           (config->wants_host_footprint && region_is_in_host_reach(region));
}

/* Makes every read of a recorded object call in again. */
static inline void access_end_trust(struct worker *worker)
{
    struct check_worker *const check = check_worker(worker);
    while (check->trusted_count) {
        struct cuemu_window *const window = check->trusted[--check->trusted_count];
        if (window->pages)
            window->load_limit = 0;
    }
}

/* Finds the bytes. False, after a report, if the access must not happen. In lockstep it first
 * waits for the thread's turn. */
bool access_resolve(struct thread *thread, const struct access *access, struct target *target);

/* Less than its size only for a word that ends past its object: see enclosing_word.h. */
static inline uint64_t access_size_inside(const struct access *access, const struct target *target)
{
    const uint64_t left = target->view->size - target->offset;
    return left < access->size ? left : access->size;
}

/* To tell whether bytes have changed: their value, or a hash if there are more than eight. */
uint64_t access_digest(const unsigned char *bytes, uint64_t size);

/* Other threads get a turn before a volatile access or an atomic load or store, which is how they
 * could be seen to. */
void access_give_way(struct thread *thread, const struct access *access,
                     const struct target *target);

/* Tells the observer, checks for races and records the access. */
void access_record(struct thread *thread, const struct access *access, const struct target *target);

/* All of a load or a store that compiled code makes. Returns the address to use. */
void *access_slowly(uint64_t address, const struct cuemu_site *site, enum access_kind kind);

/* For an access that the runtime makes: the host's address of the bytes, if the simple checks show
 * it to be in order. Else NULL, and it needs the full check. */
void *access_quickly(uint64_t address, uint32_t size, const struct cuemu_site *site,
                     enum access_kind kind);

/* All the checks of a 4-byte atomic of device scope whose result is unused, if they are simple.
 * Returns where it happens, or NULL if it needs the full check. */
void *access_atomic_quickly(uint64_t address, const struct cuemu_site *site, bool *is_shared);

/* For a worker that has stood aside, while others may have changed what it keeps of regions. */
void access_refresh(struct worker *worker);

/* Zeroed storage, aligned like the access, for one that must go nowhere. */
unsigned char *access_scratch(const struct access *access);

/* This worker's view of the global object at the address, or NULL if it has not yet used it. */
struct view *access_known_view(const struct thread *thread, uint64_t address);

/* The object that the address is in or has strayed from, or NULL. */
struct region *access_region(const struct thread *thread, uint64_t address);

#endif
