/* frames.h - a stopped device thread's calls, and where their variables lie.
 *
 * Frames are valid until the launch next moves. Call none of this from a device thread.
 */
#ifndef CUEMU_REPL_ENGINE_FRAMES_H
#define CUEMU_REPL_ENGINE_FRAMES_H

#include "launch/inspect.h"
#include "repl/engine/scopes.h"

struct registers {
    uintptr_t pc, sp, fp;
    uintptr_t cfa; /* the caller's stack pointer, from which DWARF counts */
};

struct frame {
    struct place place;
    const struct scope *scope;     /* NULL without debug information */
    const struct cuemu_site *site; /* where it stopped, or its call; NULL if unknown */
    struct registers registers;
};

/* Start from {0}. */
struct frames {
    struct frame *items; /* innermost first; the kernel is last */
    size_t count, capacity;
};

/* Replaces the frames by at most `limit` of the thread's. One that is new or has exited has none.
 */
void frames_read(struct frames *frames, const struct launch *launch, const struct thread *thread,
                 size_t limit);
void frames_free(struct frames *frames);

/* Tells one call of the frame at `index` from another, by the calls that led to it. */
uint64_t frames_identity(const struct frames *frames, size_t index);

typedef bool word_reader(void *context, uint64_t address, uint64_t *word);

/* The address of a LOCAL_ON_STACK. False if it is kept in a way that cannot be followed. */
bool frame_locate(const struct frame *frame, const struct local *local, word_reader *read,
                  void *context, uint64_t *address);

#endif
