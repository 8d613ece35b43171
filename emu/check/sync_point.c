#include "check/sync_point.h"

#include "check/ordering.h"
#include "check/precision_guess.h"

void sync_point_release(struct sync_point *point, struct thread *thread,
                        const struct cuemu_site *site, enum cuemu_order order,
                        enum cuemu_scope scope, bool is_remote)
{
    if (!plan_of(thread)->tracking)
        return;
    precision_guess_refute(launch_of(thread));
    check_block(thread->block)->run.has_arrivals |= site && !is_remote;
    struct arrivals *const whole = is_remote ? &point->far : &point->near;
    const bool is_narrow = is_remote && scope == CUEMU_SCOPE_BLOCK;
    const bool is_weak = is_narrow || !order_releases(order);
    if (is_weak || !point->is_weak)
        point->arrival = handover_side_of(thread, site, "arrival", order, scope);
    point->is_weak |= is_weak;
    if (order_releases(order)) {
        struct arrivals *const to = is_narrow ? &point->narrow : whole;
        knowledge_join(&to->common, &check_block(thread->block)->run.knowledge);
        knowledge_join(&to->common, &check_thread(thread)->knowledge);
        ordering_add_own_past(&to->own, thread);
    }
    const enum cuemu_scope needed =
        ordering_level(launch_of(thread), is_remote ? CUEMU_SCOPE_CLUSTER : CUEMU_SCOPE_BLOCK);
    for (unsigned level = needed; is_weak && level < SCOPE_LEVELS; level++)
        ordering_add_fenced(&whole->common.known, thread, level);
}

static bool is_empty(const struct arrivals *arrivals)
{
    return !arrivals->own && !arrivals->common.known;
}

static void take_all(const struct thread *thread, const struct arrivals *from)
{
    if (is_empty(from))
        return;
    knowledge_join(ordering_knowledge(thread), &from->common);
    ordering_learn(thread, from->own);
}

static void take_reads(const struct thread *thread, const struct arrivals *from)
{
    if (is_empty(from))
        return;
    struct clock *reads = NULL;
    vector_clock_join(&reads, from->common.known);
    vector_clock_join(&reads, from->own);
    vector_clock_move_plane(&reads, PLANE_ALL, PLANE_READS);
    ordering_learn(thread, reads);
    vector_clock_drop(&reads);
}

static void leave_for_fence(const struct thread *thread, const struct arrivals *from,
                            enum cuemu_scope scope)
{
    if (is_empty(from))
        return;
    struct clock **const unacquired =
        &ordering_knowledge(thread)->unacquired[ordering_level(launch_of(thread), scope)];
    vector_clock_join(unacquired, from->common.known);
    vector_clock_join(unacquired, from->own);
}

void sync_point_acquire(const struct sync_point *point, const struct thread *thread,
                        const struct cuemu_site *site, enum cuemu_order order,
                        enum cuemu_scope scope)
{
    const bool acquires = order_acquires(order);
    const bool reaches = scope != CUEMU_SCOPE_BLOCK || is_empty(&point->far);
    if (point->arrival.site && (point->is_weak || !acquires || !reaches))
        handover_note(
            thread, &(struct handover){.write = point->arrival,
                                       .read = handover_side_of(thread, site, "wait", order, scope),
                                       .is_barrier = true,
                                       .gathers = true});
    if (!acquires) {
        leave_for_fence(thread, &point->near, CUEMU_SCOPE_BLOCK);
        leave_for_fence(thread, &point->far, CUEMU_SCOPE_CLUSTER);
        return;
    }
    take_all(thread, &point->near);
    take_reads(thread, &point->narrow);
    if (reaches) {
        take_all(thread, &point->far);
    } else {
        take_reads(thread, &point->far);
        leave_for_fence(thread, &point->far, CUEMU_SCOPE_CLUSTER);
    }
}

static void join_arrivals(struct arrivals *to, const struct arrivals *from)
{
    knowledge_join(&to->common, &from->common);
    vector_clock_join(&to->own, from->own);
}

void sync_point_join(struct sync_point *to, const struct sync_point *from)
{
    join_arrivals(&to->near, &from->near);
    join_arrivals(&to->far, &from->far);
    join_arrivals(&to->narrow, &from->narrow);
    if (from->arrival.site && (from->is_weak || !to->is_weak))
        to->arrival = from->arrival;
    to->is_weak |= from->is_weak;
}

static void drop_arrivals(struct arrivals *arrivals)
{
    knowledge_drop(&arrivals->common);
    vector_clock_drop(&arrivals->own);
}

void sync_point_clear(struct sync_point *point)
{
    drop_arrivals(&point->near);
    drop_arrivals(&point->far);
    drop_arrivals(&point->narrow);
    *point = (struct sync_point){0};
}
