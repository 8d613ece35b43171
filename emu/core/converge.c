#include "core/converge.h"

#include "core/schedule.h"
#include "core/steps.h"

static int compare_sites(const struct cuemu_site *a, const struct cuemu_site *b)
{
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    /* The targets of an indirect call have unrelated orders. Uninstrumented sites have no id. */
    return (a->id > b->id) - (a->id < b->id);
}

static unsigned depth_of(const struct cuemu_frame *frame)
{
    unsigned depth = 0;
    for (; frame; frame = frame->parent)
        depth++;
    return depth;
}

int converge_compare(const struct thread *a, const struct thread *b)
{
    if (!a->calls && !b->calls)
        return a->site == b->site ? 0 : compare_sites(a->site, b->site);
    const struct cuemu_frame ends[2] = {{.parent = a->calls, .call = a->site},
                                        {.parent = b->calls, .call = b->site}};
    const struct cuemu_frame *left = &ends[0];
    const struct cuemu_frame *right = &ends[1];
    const int deeper = (int)depth_of(left) - (int)depth_of(right);
    for (int i = 0; left && i < deeper; i++)
        left = left->parent;
    for (int i = 0; right && i > deeper; i--)
        right = right->parent;
    /* The outermost difference decides. */
    int result = deeper;
    for (; left && right; left = left->parent, right = right->parent) {
        const int level = compare_sites(left->call, right->call);
        result = level ? level : result;
    }
    return result;
}

void converge_release_group(struct thread *neighbour)
{
    struct warp *const warp = warp_of(neighbour);
    const struct thread *earliest = NULL;
    uint32_t group = 0;
    FOR_EACH_LANE (lane, warp->parked) {
        const struct thread *const thread = lane_thread(neighbour, lane);
        const int order = earliest ? converge_compare(thread, earliest) : -1;
        if (order < 0) {
            earliest = thread;
            group = 0;
        }
        group |= (uint32_t)(order <= 0) << lane;
    }
    warp->parked &= ~group;
    FOR_EACH_LANE (lane, group)
        lane_thread(neighbour, lane)->group = group;
    if (earliest && plan_of(neighbour)->capability->lockstep)
        plan_of(neighbour)->hooks->lanes_converged(earliest, group);
    steps_note_meeting(neighbour->block);
    schedule_wake_lanes(neighbour, group);
}

void converge_unpark(struct thread *thread)
{
    struct warp *const warp = warp_of(thread);
    const uint32_t bit = 1U << lane_of(thread);
    if (warp->parked & bit) {
        warp->parked &= ~bit;
        thread->group = bit;
        schedule_wake(thread);
    }
}

uint32_t converge(struct thread *thread, const struct cuemu_site *site)
{
    if (launch_of(thread)->run.only)
        return 1U << lane_of(thread);
    warp_of(thread)->parked |= 1U << lane_of(thread);
    schedule_wait(thread, THREAD_READY, site);
    return thread->group;
}
