/* footprint.h - which bytes of global memory a finished launch used, how, and in which thread.
 *
 * For finding races between launches, or between a launch and the host, that nothing orders.
 * Ask for one with launch_config.wants_footprint. It stands alone: regions may be freed, and other
 * launches made, while it is kept. It is compressed, mostly to a few percent of the bytes used.
 *
 * Recording reads can make a launch several times as slow. One from wants_host_footprint costs
 * little: it covers only memory within the host's reach, and of an input (read_only.h) only the
 * first read. It cannot be compared with another launch's.
 */
#ifndef CUEMU_CHECK_FOOTPRINT_H
#define CUEMU_CHECK_FOOTPRINT_H

#include "core/inspect.h"
#include "memory/memory.h"

struct access;
struct footprint;

struct footprint_access {
    struct writer who; /* a reader too */
    enum access_kind kind;
};

struct footprint_clash {
    uint64_t address; /* of a byte; memory_find gives its region */
    struct footprint_access accesses[2];
};

struct footprint_span {
    uint64_t start, end;
    bool is_written;
};

static inline bool footprint_is_wanted(const struct launch_config *config)
{
    return config->wants_footprint || config->wants_host_footprint;
}

/* Whether every access to the region has to leave a stamp, reads included. */
static inline bool footprint_covers(const struct launch_config *config, const struct region *region)
{
    return config->wants_footprint ||
           (config->wants_host_footprint && region_is_in_host_reach(region));
}

/* The running thread is its worker's first to read an input. Hold the launch's lock. */
void footprint_note_first_read(struct launch *launch, const struct region *region,
                               const struct access *access);

/* The launch must have ended. For core/launch.c. */
struct footprint *footprint_take(const struct launch *launch);
void footprint_free(struct footprint *footprint); /* NULL is allowed */

/* Roughly the memory that it holds. */
size_t footprint_bytes(const struct footprint *footprint);

/* The races that the two launches have if they run side by side, by the rules for two blocks of one
 * launch: one for each object, and at most `room`. Launches that may synchronize with each other
 * (one has a fence, and they meet in atomic or volatile accesses) have none. */
size_t footprint_clashes(const struct footprint *a, const struct footprint *b,
                         struct footprint_clash *clashes, size_t room);

/* The same for a plain read or write of part of a region. Fills the clash's first access. */
bool footprint_clashes_with_range(const struct footprint *footprint, const struct region *region,
                                  uint64_t offset, uint64_t size, bool writes,
                                  struct footprint_clash *clash);

/* Whether the launches may synchronize, or one writes a byte that the other polls. */
bool footprint_meets(const struct footprint *a, const struct footprint *b);

/* Whether the launch polled any of a part of a region, or read it as volatile. */
bool footprint_polls(const struct footprint *footprint, const struct region *region,
                     uint64_t offset, uint64_t size);

/* The pages that it used of memory within the host's reach, for the caller to free. Several spans
 * may have the same page. */
struct footprint_span *footprint_host_spans(const struct footprint *footprint, size_t *count);

/* Whether it wrote memory that the host can see as one writes a flag: with a volatile store, or
 * with an atomic in a kernel that has a fence. */
bool footprint_signals_host(const struct footprint *footprint);

#endif
