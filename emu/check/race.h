/* race.h - holding an access against the earlier ones that the shadow remembers. */
#ifndef CUEMU_CHECK_RACE_H
#define CUEMU_CHECK_RACE_H

#include "check/access.h"

/* Reports what the access races with, and records it. */
void race_check(struct thread *thread, const struct access *access, const struct target *target);

/* Lets later accesses to the page take the fast path, if its state allows. */
void race_open_fast_path(struct page *page);

struct writer race_decode(const struct stamp_layout *layout, const struct order *order,
                          struct xyz block, stamp_t stamp);

/* `same_value` makes it a warning. With `announce` it is only shown to the observer. */
void race_report(struct thread *thread, const struct conflict *conflict, bool same_value,
                 bool announce);

#endif
