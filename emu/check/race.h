/* race.h - holding an access against the earlier ones that the shadow remembers. */
#ifndef CUEMU_CHECK_RACE_H
#define CUEMU_CHECK_RACE_H

#include "check/access.h"

/* Reports what the access races with, and records it. */
void race_check(struct thread *thread, const struct access *access, const struct target *target);

/* The same for one cell of a plain access by the running thread, on a page whose fast path is open.
 * False, with nothing recorded, if there is something to report. */
bool race_record_plain(struct view *view, struct page *page, size_t cell,
                       const struct cuemu_site *site, enum access_kind kind);

/* The planes of ordering.h that such a use of the object is in. */
unsigned race_planes(const struct region *region, enum use use);

/* Keeps later reads near these bytes off the fast path, which would take them on trust. */
void race_note_bad_read(const struct target *target, uint64_t size);

/* All that it takes to read a launch's stamps. */
struct stamp_key {
    struct stamp_layout layout;
    struct order order;
    struct xyz block;
};

/* It borrows the ranges of the launch's order. */
struct stamp_key race_key(const struct launch *launch);
struct writer race_decode(const struct stamp_key *key, stamp_t stamp);
struct writer race_writer(const struct launch *launch, stamp_t stamp);

/* Who last wrote the byte, in a launch on one worker. False if no thread did, or it is not known.
 * Without a thread, shared memory is left out. */
bool race_last_writer(const struct launch *launch, const struct thread *thread, uint64_t address,
                      struct writer *writer);

/* `same_value` makes it a warning, as any idiom does. With `announce` it is only shown to the
 * observer. */
void race_report(struct thread *thread, const struct conflict *conflict, bool same_value,
                 bool announce);

#endif
