/* input_guess.h - the guess that an object which a launch starts by reading is never written.
 *
 * Reads of such an object race with nothing, so they leave no stamps, unless a footprint covers it,
 * and mostly need no call. A write proves the guess wrong: the launch is undone and run again with
 * that object recorded, which gives exactly what it would have given without the guess. The site of
 * the read is remembered, so that later launches do not guess wrong there again.
 */
#ifndef CUEMU_CHECK_INPUT_GUESS_H
#define CUEMU_CHECK_INPUT_GUESS_H

#include "check/state.h"
#include "core/windows.h"

/* Call for a worker's first access to the region. All workers get the same answer. */
bool input_guess_guess(struct launch *launch, const struct region *region,
                       const struct access *access);

__attribute__((noreturn)) void input_guess_refute(struct launch *launch,
                                                  const struct region *region);

/* Lets compiled code read a little more of the object unchecked, if those bytes are written. */
void input_guess_widen(struct cuemu_window *window);

/* The host's address of bytes that the running thread may read with no check at all, or NULL. */
static inline const void *input_guess_bytes(uint64_t address, uint64_t size)
{
    const struct cuemu_window *const window = windows_at(cuemu_rt_running.windows, address);
    const struct view *const view = window->region;
    const uint64_t offset = address - window->base;
    const bool is_open = offset < window->load_limit && size <= window->load_limit - offset;
    return is_open && view->is_guessed && !view->pages ? window->host + offset : NULL;
}

/* Call before a launch does what cannot be undone. If it has guessed, it starts again. */
void input_guess_stop_guessing(struct launch *launch);

/* Decides whether the run after a wrong guess may guess too. The workers must have stopped. */
void input_guess_revise(struct launch *launch);

#endif
