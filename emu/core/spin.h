/* spin.h - threads that wait by polling memory: letting others run, and telling a deadlock.
 *
 * A thread spins when it reads the same value at the same place again. It then yields, and a block
 * whose spinners keep coming round gives way to other blocks. Nothing can prove that a spinner
 * will never give up, so a deadlock is declared once one has polled some millions of times while
 * no thread of the launch changed anything that it could be waiting for.
 */
#ifndef CUEMU_CORE_SPIN_H
#define CUEMU_CORE_SPIN_H

#include "core/state.h"

/* Notes a read that may be a poll. True if the thread is spinning, and should call spin_yield. */
bool spin_observe(struct thread *thread, const struct cuemu_site *site, uint64_t address,
                  uint64_t value);
void spin_yield(struct thread *thread, const struct cuemu_site *site);

/* Notes an atomic or volatile write. A spinner's own, such as counting tries, is no progress. */
static inline void spin_note_change(const struct thread *thread)
{
    thread->block->worker->progress += !thread->spin.repeats;
}

/* A thread that has long been polling in vain, and that this one is or waits with; or NULL. */
struct thread *spin_find_waiter(struct thread *thread);

__attribute__((noreturn)) void spin_deadlock(struct thread *spinner);

#endif
