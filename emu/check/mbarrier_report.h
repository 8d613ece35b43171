/* mbarrier_report.h - the misuses of an mbarrier, in words. Each is the running thread's. */
#ifndef CUEMU_CHECK_MBARRIER_REPORT_H
#define CUEMU_CHECK_MBARRIER_REPORT_H

#include "base/text.h"
#include "check/mbarrier.h"

/* ---- Where it is, and when it is alive ---- */

void mbarrier_report_misplaced(struct thread *thread, const struct cuemu_site *site, bool is_peers);

/* `dead` is what was there before, or NULL. */
void mbarrier_report_missing(struct thread *thread, const struct access *access,
                             const struct target *target, const struct mbarrier *dead);
void mbarrier_report_before_init(const struct mbarrier *barrier, const struct cuemu_site *site);

/* `use` is a thread's that may come later; if it is 0, the phase has copies in flight. */
void mbarrier_report_in_use(const struct mbarrier *barrier, const struct cuemu_site *site,
                            bool is_init, stamp_t use, const struct mbarrier_phase *phase);
void mbarrier_report_plain_access(const struct mbarrier *barrier, const struct access *access);

/* ---- Counts and phases ---- */

void mbarrier_report_range(struct thread *thread, const struct cuemu_site *site, const char *what,
                           uint32_t value, unsigned least);
void mbarrier_report_too_many(const struct mbarrier *barrier, const struct cuemu_site *site,
                              uint32_t count, const struct mbarrier_phase *phase);

/* The phase that has just completed could have done so before something was added to it. */
void mbarrier_report_unheld(const struct mbarrier *barrier);
void mbarrier_report_completed(const struct mbarrier *barrier, const struct cuemu_site *site);
void mbarrier_report_early_arrival(const struct mbarrier *barrier, const struct cuemu_site *site,
                                   stamp_t arrival);
void mbarrier_report_overtaken(const struct mbarrier *barrier, const struct cuemu_site *site,
                               uint32_t wanted);

/* ---- Parts of other findings ---- */

/* Why the thread has not waited for the phase in which a copy completes, and the fix. */
void mbarrier_report_explain_phase(struct finding *finding, struct text *hint,
                                   const struct thread *thread, const struct completion *phase);

/* If the copy that is being issued may have been meant for the previous phase, says so. */
void mbarrier_report_explain_late_copy(struct finding *race, const struct async_operation *copy);

/* If the thread that reads in a race has just passed a wait on a stale phase, says so. */
void mbarrier_report_explain_race(struct finding *race, const struct thread *thread,
                                  const struct conflict *conflict);

/* Of the spinner's cluster, the thread whose wait is the likeliest cause of a deadlock. */
struct thread *mbarrier_report_suspect(struct thread *spinner);

/* Rewords a deadlock. False if the spinner is not waiting at an mbarrier. */
bool mbarrier_report_explain_deadlock(struct finding *deadlock, const struct thread *spinner);

#endif
