/* inflight.h - the uses of memory by all work that the host has not waited for, by allocation and
 * page. stream_race.c holds later work against it, and host_race.h host code.
 *
 * Nothing is dropped for age or number. A use goes when the host has waited for it, or when later
 * work that comes after it uses the same bytes in the same way, since whatever races with the one
 * then races with the other. So a page has at most one mark for each byte, use and lane.
 *
 * Plain stores, and reads of what the host can write, keep a digest of their bytes, which follows
 * the device's own writes. It shows whether something else has since stored another value.
 *
 * Changes are made under the API's lock and this one's own, so either is enough for looking.
 */
#ifndef CUEMU_RUNTIME_CHECK_INFLIGHT_H
#define CUEMU_RUNTIME_CHECK_INFLIGHT_H

#include "runtime/check/mark.h"

/* An allocation or a variable. A managed variable goes by its address on the host. */
struct buffer {
    uint64_t serial, base, size;
    const unsigned char *host;
    bool is_in_host_reach;  /* then it lasts until inflight_forget, else as long as its marks */
    uint64_t muted_through; /* host_race.c's: the serial of some work */
    struct map flags;       /* host_flags.c's */
    size_t mark_count;
    struct map pages; /* an offset -> its newest mark */
};

typedef void mark_visitor(const struct mark *mark);

/* `offset` is that of the first byte of the page that both have. */
typedef void overlap_visitor(const struct mark *listed, const struct mark *probe, size_t offset,
                             void *context);

/* Makes it if need be. */
struct buffer *inflight_buffer(const struct region *region);

/* A mark of the work's, with no bytes so far. */
struct mark *inflight_new_mark(struct finished_work *work, struct buffer *buffer, uint64_t page,
                               enum use use);

/* Takes the work, and lists its marks if it is to be kept. The visitor, unless NULL, sees each
 * earlier read before that is dropped. */
void inflight_add(struct finished_work *work, bool keeps, mark_visitor *on_drop);

/* Drops the work that the host knows to be over. The visitor, unless NULL, sees its marks first. */
void inflight_retire(mark_visitor *on_drop);

/* Before the region is freed. */
void inflight_forget(const struct region *region);

bool inflight_is_empty(void);
bool inflight_is_within(const struct work_clock *clock);

/* Visits the listed marks that have one of these uses and share a byte with the probe. */
void inflight_each_overlap(const struct mark *probe, unsigned uses, overlap_visitor *visit,
                           void *context);

/* Whether the mark has a digest, and its bytes no longer agree with that. */
bool inflight_has_changed(const struct mark *mark);

/* ---- For host code, which does not hold the API's lock ---- */

/* False if this thread has the lock already, as in a signal's handler, or if the work in
 * flight is that of the process that forked this one. */
bool inflight_lock(void);
void inflight_unlock(void);

/* A buffer within the host's reach that has some of these bytes, or NULL. */
struct buffer *inflight_host_buffer(uint64_t address, uint64_t size);

/* Rises whenever host code may have more to race with. Needs no lock. */
extern _Atomic uint64_t inflight_host_changes;

#endif
