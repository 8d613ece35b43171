/* uninitialized.h - reads of bytes that nothing wrote.
 *
 * Using such a value is a finding. Copying it is not, when it is part of a struct or a buffer that
 * is partly set: the copy's bytes then count as never written in their turn.
 */
#ifndef CUEMU_CHECK_UNINITIALIZED_H
#define CUEMU_CHECK_UNINITIALIZED_H

#include "check/access.h"

void uninitialized_check_load(struct thread *thread, const struct access *access,
                              const struct target *target);
void uninitialized_note_store(const struct thread *thread, const struct access *access,
                              const struct target *target);

/* For memcpy. Either target may have no view. */
void uninitialized_copy_range(struct thread *thread, const struct access *read,
                              const struct target *from, const struct target *to);

/* Moves the bytes too. Without `from`, whose read has failed, they become zeros. */
void uninitialized_move(struct thread *thread, const struct access *read, const struct target *from,
                        const struct target *to);

/* The target may have no view. */
void uninitialized_note_written(const struct target *target, uint64_t size);

#endif
