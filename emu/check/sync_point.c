#include "check/sync_point.h"

#include "check/ordering.h"

static void release_all(struct knowledge *to, struct thread *thread)
{
    ordering_add_past(&to->known, thread);
    knowledge_join(to, &check_block(thread->block)->run.knowledge);
    knowledge_join(to, &check_thread(thread)->knowledge);
}

void sync_point_release(struct sync_point *point, struct thread *thread, const struct cuemu_site *site, enum cuemu_order order,
                        enum cuemu_scope scope, bool is_remote)
{
    if (!plan_of(thread)->tracking)
        return;
    struct knowledge *const to = is_remote ? &point->far : &point->near;
    const bool reaches = !is_remote || scope != CUEMU_SCOPE_BLOCK;
    if (!order_releases(order) || !reaches || !point->is_weak)
        point->arrival = handover_side_of(thread, site, "arrival", order, scope);
    point->is_weak |= !order_releases(order) || !reaches;
    if (order_releases(order) && reaches) {
        release_all(to, thread);
    } else {
        const enum cuemu_scope needed =
 ordering_level(launch_of(thread), is_remote ? CUEMU_SCOPE_CLUSTER : CUEMU_SCOPE_BLOCK);
        for (unsigned level = needed; level < SCOPE_LEVELS; level++)
            ordering_add_fenced(&to->known, thread, level);
    }
    if (order_releases(order) && !reaches)
        ordering_add_past(&point->far_reads, thread);
    else if (is_remote)
        vector_clock_join(&point->far_reads, to->known);
    vector_clock_move_plane(&point->far_reads, PLANE_ALL, PLANE_READS);
}

void sync_point_acquire(const struct sync_point *point, const struct thread *thread, const struct cuemu_site *site,
                        enum cuemu_order order, enum cuemu_scope scope)
{
    const bool acquires = order_acquires(order);
    if (point->arrival.site &&
        (point->is_weak || !acquires || (scope == CUEMU_SCOPE_BLOCK && point->far.known)))
        handover_note(thread, &(struct handover){
                                  .write = point->arrival,
                                  .read = handover_side_of(thread, site, "wait", order, scope),
                                  .gathers = true});
    if (!point->near.known && !point->far_reads)
        return;
    struct knowledge *const own = ordering_knowledge(thread);
    const enum cuemu_scope level = ordering_level(launch_of(thread), CUEMU_SCOPE_CLUSTER);
    if (acquires)
        knowledge_join(own, &point->near);
    else
        vector_clock_join(&own->unacquired[CUEMU_SCOPE_BLOCK], point->near.known);
    if (acquires && scope != CUEMU_SCOPE_BLOCK)
        knowledge_join(own, &point->far);
    else
        vector_clock_join(&own->unacquired[level], point->far.known);
    if (acquires)
        vector_clock_join(&own->known, point->far_reads);
}

void sync_point_join(struct sync_point *to, const struct sync_point *from)
{
    knowledge_join(&to->near, &from->near);
    knowledge_join(&to->far, &from->far);
    vector_clock_join(&to->far_reads, from->far_reads);
    if (from->arrival.site && (from->is_weak || !to->is_weak))
        to->arrival = from->arrival;
    to->is_weak |= from->is_weak;
}

void sync_point_clear(struct sync_point *point)
{
    knowledge_drop(&point->near);
    knowledge_drop(&point->far);
    vector_clock_drop(&point->far_reads);
    *point = (struct sync_point){0};
}
