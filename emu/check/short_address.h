/* short_address.h - the 32-bit addresses of shared memory, as shared_address_calls.h has them.
 *
 * Each worker has a table of what to add to a short address, by its rank and tag, with 0 for those
 * that are not in use. What names no variable becomes a stray address: itself plus SHORT_ORIGIN,
 * where nothing is.
 */
#ifndef CUEMU_CHECK_SHORT_ADDRESS_H
#define CUEMU_CHECK_SHORT_ADDRESS_H

#include "check/state.h"
#include "memory/address.h"

#include <cuemu/device/shared_address_calls.h>

#define SHORT_ORIGIN ADDRESS_VARIABLES

enum { SHORT_TAG_SHIFT = 19, SHORT_BASE_COUNT = 1 << (32 - SHORT_TAG_SHIFT) };

/* Gives each shared object of the plan its tag. */
void short_address_assign(struct launch_plan *plan);

/* These fill in the worker's table for its launch, and empty it again. */
void short_address_bind(const struct worker *worker);
void short_address_unbind(const struct worker *worker);

enum stray {
    STRAY_NONE,
    STRAY_WILD,       /* from a short address that names nothing */
    STRAY_NOT_SHARED, /* from a pointer to another space */
    STRAY_RANK,       /* in a block that the cluster lacks */
    STRAY_UNTAGGED,   /* in a variable for which no tag was left */
};

/* Why a generic address leads to no shared memory, if it was meant to. */
enum stray short_address_stray(const struct launch_plan *plan, uint64_t generic);

#endif
