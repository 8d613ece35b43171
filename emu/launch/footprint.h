/* footprint.h - which bytes of global memory a finished launch used, how, and in which thread.
 *
 * For finding races between launches, or between a launch and the host, that nothing orders.
 * Ask for one with launch_config.wants_footprint, or with wants_host_footprint for only the memory
 * within the host's reach. The first read of each byte of an input then takes a call.
 * A footprint stands alone: regions may be freed, and other launches made, while it is kept.
 */
#ifndef CUEMU_LAUNCH_FOOTPRINT_H
#define CUEMU_LAUNCH_FOOTPRINT_H

#include "launch/byte_set.h"
#include "launch/launch.h"
#include "memory/memory.h"
#include "shadow/use.h"

/* Who used each byte of a page, compressed. free() releases `packed`. */
struct footprint_stamps {
    struct packed_array *packed;
    uint16_t first, bytes;
    uint8_t cell_shift;
};

/* One kind of use of one page. Several workers may each have one for the same page. */
struct footprint_page {
    uint64_t serial, address; /* of the region, and of the page */
    enum use use;
    struct byte_set bytes;
    struct footprint_stamps stamps;
};

struct footprint {
    /* A caller may take over their bytes and stamps: it then frees the array and empties it. */
    struct footprint_page *pages;
    size_t page_count;
    bool has_fences;
    struct stamp_key *key; /* for footprint_user */
};

static inline bool footprint_is_wanted(const struct launch_config *config)
{
    return config->wants_footprint || config->wants_host_footprint;
}

/* The launch must have ended. Clients get theirs in the launch_result. */
struct footprint *footprint_take(const struct launch *launch);
void footprint_free(struct footprint *footprint); /* NULL is allowed */

/* The thread and the line that used a byte of a page. */
struct writer footprint_user(const struct footprint *footprint,
                             const struct footprint_stamps *stamps, size_t offset);

#endif
