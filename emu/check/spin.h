/* spin.h - threads that wait by polling memory: letting others run, and telling a deadlock.
 *
 * A thread spins when it reads the same value at the same place again. It then yields, and a block
 * whose spinners keep coming round gives way to other blocks. A wait may give up by itself, so it
 * is a deadlock only once it is proved endless (launch/cycle.h), has used up the thread's budget,
 * or has lasted longer than any usual timeout.
 */
#ifndef CUEMU_CHECK_SPIN_H
#define CUEMU_CHECK_SPIN_H

#include "check/state.h"

/* Notes a read that may be a poll. True if the thread is spinning, and should call spin_yield. */
bool spin_observe(struct thread *thread, const struct cuemu_site *site, uint64_t address,
                  uint64_t value);
void spin_yield(struct thread *thread, const struct cuemu_site *site);

/* Forgets its threads' polls. */
void spin_finish_block(const struct block *block);

/* Notes an atomic or volatile write. A spinner's own, such as counting tries, is no progress. */
static inline void spin_note_change(const struct thread *thread)
{
    if (!thread->is_spinning)
        thread->block->worker->progress++;
}

/* Whether the thread, whose budget is used up, has long been polling in vain. */
bool spin_is_stuck(const struct thread *thread);

/* The first resident thread whose latest poll was in vain, or NULL. */
struct thread *spin_find_spinner(const struct worker *worker);

__attribute__((noreturn)) void spin_deadlock(struct thread *spinner, bool is_proved);

#endif
