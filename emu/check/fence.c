#include "check/fence.h"

#include "check/handover.h"
#include "check/ordering.h"

/* Joins in the part of a clock that the fence is for, and drops that clock. */
static void take_part(struct clock **clock, struct clock **whole, unsigned form)
{
    if (form & CUEMU_FENCE_ONLY_SHARED)
        vector_clock_move_plane(whole, PLANE_ALL, PLANE_SHARED);
    if (form & CUEMU_FENCE_ONLY_MBARRIER_INIT)
        vector_clock_move_plane(whole, PLANE_ALL, PLANE_MBARRIER_INIT);
    vector_clock_join(clock, *whole);
    vector_clock_drop(whole);
}

static void acquire_seen(const struct thread *thread, enum cuemu_scope level, unsigned form)
{
    struct knowledge *const own = ordering_knowledge(thread);
    struct clock *seen = NULL;
    for (unsigned each = 0; each <= level; each++) {
        vector_clock_join(&seen, check_block(thread->block)->run.knowledge.unacquired[each]);
        vector_clock_join(&seen, own->unacquired[each]);
    }
    take_part(&own->known, &seen, form);
    handover_note_fence(thread, level);
}

static void ready_past(struct thread *thread, enum cuemu_scope level, unsigned form)
{
    struct clock **const fenced = &ordering_knowledge(thread)->fenced[level];
    if (!(form & (CUEMU_FENCE_ONLY_SHARED | CUEMU_FENCE_ONLY_MBARRIER_INIT))) {
        ordering_add_past(fenced, thread);
        return;
    }
    struct clock *past = NULL;
    ordering_add_past(&past, thread);
    take_part(fenced, &past, form);
}

void fence_order(struct thread *thread, unsigned form)
{
    if (!plan_of(thread)->tracking)
        return;
    const enum cuemu_scope level = ordering_level(launch_of(thread), form & CUEMU_SCOPE_MASK);
    if (!(form & CUEMU_FENCE_ONLY_RELEASES))
        acquire_seen(thread, level, form);
    if (!(form & CUEMU_FENCE_ONLY_ACQUIRES))
        ready_past(thread, level, form);
}
