/* wording.h - the words that findings use for objects, elements and lanes.
 *
 * The caller frees each string. A region may be NULL.
 */
#ifndef CUEMU_CHECK_WORDING_H
#define CUEMU_CHECK_WORDING_H

#include "check/state.h"

char *wording_object(const struct region *region); /* "dynamic shared array 'tile'" */
char *wording_element(const struct region *region, uint64_t address); /* "tile[2][5]" */
char *wording_size(const struct access *access);                      /* "4-byte write" */
char *wording_elements(const struct region *region, uint64_t count);  /* "22 floats" */
char *wording_lanes(uint32_t lanes);                                  /* "lanes 0..3, 8" */
bool wording_is_dynamic(const struct region *region);

/* These are not to be freed. */
const char *wording_scope(enum cuemu_scope scope);           /* "block" */
const char *wording_scope_spellings(enum cuemu_scope scope); /* as a program may write it */

/* The order that an atomic states, if it is a constant. */
static inline enum cuemu_order wording_order_at(const struct cuemu_site *site)
{
    return site->flags >> CUEMU_SITE_ORDER_SHIFT & CUEMU_ORDER_MASK;
}

/* These fill in a finding's data. */
void wording_target(struct finding *finding, const struct region *region, uint64_t address);
void wording_access(struct finding *finding, const struct access *access,
                    const struct region *region);
void wording_origin(struct finding *finding, const struct region *region);
void wording_thread(struct related *related, const struct thread *thread);
void wording_writer(struct related *related, const struct writer *writer);

#endif
