/* async_copy.h - asynchronous copies into shared memory, and accesses that come before the wait.
 *
 * The bytes move at once, but count as unwritten until their thread has waited for them. So only a
 * read of unwritten bytes has to ask whether a copy is in flight. The wait is then a second write,
 * which other threads need a barrier after, and a second read of the source.
 */
#ifndef CUEMU_CHECK_ASYNC_COPY_H
#define CUEMU_CHECK_ASYNC_COPY_H

#include "check/access.h"

extern const char async_copy_source_hint[];

/* True, after a report, if the read meets a copy in flight. */
bool async_copy_check_read(struct thread *thread, const struct access *read,
                           const struct target *target);

/* Frees what is kept of the block's copies. */
void async_copy_finish_block(struct block *block);

#endif
