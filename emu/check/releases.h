/* releases.h - what atomic and volatile accesses release at an address, and acquire from it.
 *
 * A write leaves there what its own order releases, and what fences have made ready, each for the
 * threads that its scope reaches. A read-modify-write adds to what was there, and a store replaces
 * it. A read takes what its order and scope allow, and leaves the rest for a later fence. One with
 * no stated order takes it all. Whether the two accesses themselves race is race.h's job.
 */
#ifndef CUEMU_CHECK_RELEASES_H
#define CUEMU_CHECK_RELEASES_H

#include "check/access.h"

void releases_take(struct thread *thread, const struct access *read, const struct target *target);
void releases_leave(struct thread *thread, const struct access *write, const struct target *target);

void releases_finish_block(struct block *block);
void releases_finish_launch(struct launch *launch);

#endif
