/* barrier_report.h - what can be wrong with a block's barriers, and how to say it. */
#ifndef CUEMU_DEVICE_BARRIER_REPORT_H
#define CUEMU_DEVICE_BARRIER_REPORT_H

#include "device/state.h"

void barrier_report_bad_id(struct thread *thread, const struct cuemu_site *site, unsigned id);
void barrier_report_bad_count(struct thread *thread, const struct cuemu_site *site, unsigned count);

/* The thread, which has blocked, disagrees with the first that arrived. A count of 0 is for all. */
void barrier_report_other_count(struct thread *thread, const struct barrier *barrier, unsigned id,
                                unsigned count);
void barrier_report_other_kind(struct thread *thread, const struct barrier *barrier, unsigned id);

/* The thread arrives at a barrier that other warps have used. Reports it if nothing but this run's
 * order kept it from joining them. */
void barrier_report_check_reuse(struct thread *thread, unsigned id, unsigned count);

/* These lanes arrive and go on. Reports it if their warp did so before, and the barrier may not
 * have opened since. A warp may follow its arrival with a wait: that is how a turn is first given.
 */
void barrier_report_check_arrival(struct thread *leader, unsigned id, uint32_t lanes);

/* For a barrier of all threads that is about to open: reports those that exited or came apart. */
void barrier_report_check_whole(struct block *block, const struct barrier *barrier);

/* No lane of the warp is ready. True if some wait at an aligned barrier, and others elsewhere. */
bool barrier_report_check_aligned(struct block *block, unsigned warp);

/* These lanes have gathered, and should name one barrier and one count. */
void barrier_report_check_operands(struct thread *leader, uint32_t lanes);

/* No thread of the cluster can run. Ends the launch if a barrier of this block is to blame. */
bool barrier_report_standoff(struct block *block);

/* The spinner waits for ever. If whole warps of its cluster wait at a barrier with a count, that
 * count may as well be the fault, so it is reported too. */
void barrier_report_beside_spinner(const struct thread *spinner);

/* Says where the threads of these blocks are, but for those that `has_arrived` picks. */
void barrier_report_list_missing(struct finding *finding, struct block *const *blocks,
                                 unsigned count,
                                 bool (*has_arrived)(const struct thread *, unsigned), unsigned id);

#endif
