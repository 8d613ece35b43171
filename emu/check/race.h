/* race.h - holding an access against the earlier ones that the shadow remembers. */
#ifndef CUEMU_CHECK_RACE_H
#define CUEMU_CHECK_RACE_H

#include "check/access.h"

/* Reports what the access races with, and records it. */
void race_check(struct thread *thread, const struct access *access, const struct target *target);

/* Keeps later reads near these bytes off the fast path, which would take them on trust. */
void race_note_bad_read(const struct target *target, uint64_t size);

struct writer race_decode(const struct stamp_layout *layout, const struct order *order,
                          struct xyz block, stamp_t stamp);

/* `same_value` makes it a warning, as any idiom does. With `announce` it is only shown to the
 * observer. */
void race_report(struct thread *thread, const struct conflict *conflict, bool same_value,
                 bool announce);

#endif
