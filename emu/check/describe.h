/* describe.h - the words that findings use for objects, elements and lanes.
 *
 * The caller frees each string. A region may be NULL.
 */
#ifndef CUEMU_CHECK_DESCRIBE_H
#define CUEMU_CHECK_DESCRIBE_H

#include "core/state.h"

char *describe_object(const struct region *region); /* "dynamic shared array 'tile'" */
char *describe_element(const struct region *region, uint64_t address); /* "tile[2][5]" */
char *describe_size(const struct access *access);                      /* "4-byte write" */
char *describe_elements(const struct region *region, uint64_t count);  /* "22 floats" */
char *describe_lanes(uint32_t lanes);                                  /* "lanes 0..3, 8" */
bool describe_is_dynamic(const struct region *region);

/* These fill in a finding's data. */
void describe_target(struct finding *finding, const struct region *region, uint64_t address);
void describe_access(struct finding *finding, const struct access *access,
                     const struct region *region);
void describe_origin(struct finding *finding, const struct region *region);
void describe_thread(struct related *related, const struct thread *thread);
void describe_writer(struct related *related, const struct writer *writer);

#endif
