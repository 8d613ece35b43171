#include "check/lockstep.h"

#include "base/alloc.h"
#include "check/ordering.h"

enum { TRAIL_DEPTH = 6 };

/* Where some lanes last went on together: the calls that led there, outermost first. */
struct trail {
    uint32_t lanes;
    unsigned depth;
    const struct cuemu_site *sites[TRAIL_DEPTH];
};

static struct trail trail_of(const struct thread *thread, uint32_t lanes)
{
    const struct cuemu_frame end = {.parent = thread->calls, .call = thread->site};
    unsigned depth = 0;
    for (const struct cuemu_frame *frame = &end; frame; frame = frame->parent)
        depth++;
    struct trail trail = {.lanes = lanes, .depth = depth < TRAIL_DEPTH ? depth : TRAIL_DEPTH};
    for (const struct cuemu_frame *frame = &end; frame; frame = frame->parent)
        if (--depth < TRAIL_DEPTH)
            trail.sites[depth] = frame->call;
    return trail;
}

/* The outermost difference decides. Lanes that differ only below TRAIL_DEPTH count as ordered. */
static bool leads_to(const struct trail *from, const struct trail *to)
{
    for (unsigned i = 0; i < from->depth && i < to->depth; i++)
        if (from->sites[i] != to->sites[i])
            return from->sites[i]->order <= to->sites[i]->order &&
                   from->sites[i]->mirror_order <= to->sites[i]->mirror_order;
    return true;
}

void lockstep_order(const struct thread *member, uint32_t group)
{
    struct check_warp *const warp = check_warp(member);
    if (!plan_of(member)->tracking)
        return;
    if (!warp->trails)
        warp->trails = alloc_zeroed(WARP_SIZE, sizeof *warp->trails);
    const struct trail now = trail_of(member, group);
    uint32_t earlier = 0;
    unsigned kept = 0;
    for (unsigned i = 0; i < warp->trail_count; i++) {
        struct trail *const trail = &warp->trails[i];
        trail->lanes &= ~group;
        if (!trail->lanes)
            continue;
        earlier |= leads_to(trail, &now) ? trail->lanes : 0;
        warp->trails[kept++] = *trail;
    }
    warp->trails[kept++] = now;
    warp->trail_count = kept;
    ordering_warp_follow(member, group, earlier);
}
