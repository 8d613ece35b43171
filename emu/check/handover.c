#include "check/handover.h"

#include "base/alloc.h"
#include "check/ordering.h"
#include "check/race.h"
#include "check/wording.h"

#include <stdlib.h>
#include <string.h>

enum { HANDOVERS_KEPT = 8 };

struct handovers {
    struct handover latest[HANDOVERS_KEPT]; /* the most recent first */
    unsigned count;
};

struct handover_side handover_side_of(const struct thread *thread, const struct cuemu_site *site,
                                      const char *name, enum cuemu_order order,
                                      enum cuemu_scope scope)
{
    const struct stamp_layout *const layout = &plan_of(thread)->stamps;
    const struct block *const block = thread->block;
    const stamp_t time = thread->time > block->epoch ? thread->time : block->epoch;
    const stamp_t stamp = (block->rank + 1) << layout->block_shift | time << layout->time_shift |
                          (stamp_t)thread->number << layout->thread_shift;
    return (struct handover_side){
        .site = site, .name = name, .stamp = stamp, .order = order, .scope = scope};
}

static bool is_same_pair(const struct handover *a, const struct handover *b)
{
    return a->read.site == b->read.site && a->write.site == b->write.site &&
           (a->gathers || !((a->write.stamp ^ b->write.stamp) & here.block_mask));
}

void handover_note(const struct thread *reader, const struct handover *handover)
{
    struct handovers **const link = &check_block(reader->block)->run.handovers;
    if (!*link)
        *link = alloc_zeroed(1, sizeof **link);
    struct handovers *const kept = *link;
    unsigned at = 0;
    while (at < kept->count && at < HANDOVERS_KEPT - 1 &&
           !is_same_pair(&kept->latest[at], handover))
        at++;
    kept->count += at == kept->count;
    memmove(&kept->latest[1], &kept->latest[0], at * sizeof *kept->latest);
    kept->latest[0] = *handover;
}

void handover_note_read(const struct thread *reader, const struct access *read, stamp_t write)
{
    if (!write)
        return;
    const struct cuemu_site *const site =
        module_site(stamp_site_id(&plan_of(reader)->stamps, write));
    const enum cuemu_order order = site ? wording_order_at(site) : CUEMU_ORDER_NONE;
    if (!site || (order == CUEMU_ORDER_NONE && read->order == CUEMU_ORDER_NONE))
        return;
    const bool is_atomic = site->flags & CUEMU_SITE_ATOMIC;
    const bool gathers = is_atomic && !(site->flags & CUEMU_SITE_STORE);
    /* The last to count itself in at a barrier loads its own count, and through it the others'. */
    if (!((write ^ here.mine) & here.thread_mask) && !(gathers && read->kind == ACCESS_READ))
        return;
    const char *const reading = read->kind == ACCESS_ATOMIC ? "atomic"
                                : read->order               ? "atomic load"
                                                            : "volatile read";
    const char *const writing = !is_atomic                       ? "volatile write"
                                : site->flags & CUEMU_SITE_STORE ? "atomic store"
                                                                 : "atomic";
    handover_note(
        reader, &(struct handover){
                    .write = {.site = site,
                              .name = writing,
                              .stamp = write,
                              .order = order,
                              .scope = site->flags >> CUEMU_SITE_SCOPE_SHIFT & CUEMU_SCOPE_MASK},
                    .read = handover_side_of(reader, read->site, reading, read->order, read->scope),
                    .gathers = gathers});
}

void handover_note_fence(const struct thread *thread, enum cuemu_scope level)
{
    struct handovers *const kept = check_block(thread->block)->run.handovers;
    for (unsigned i = 0; kept && i < kept->count; i++)
        if (kept->latest[i].fenced_levels <= level)
            kept->latest[i].fenced_levels = level + 1;
}

static bool lacks_acquire(const struct handover *handover, enum cuemu_scope needed)
{
    const struct handover_side *const read = &handover->read;
    return read->order != CUEMU_ORDER_NONE && handover->fenced_levels <= needed &&
           !(order_acquires(read->order) && read->scope >= needed);
}

static bool lacks_release(const struct handover *handover, enum cuemu_scope needed)
{
    return !order_releases(handover->write.order) || handover->write.scope < needed;
}

/* How well it would account for the other access not being ordered before this thread. */
static unsigned likelihood(const struct thread *thread, const struct handover *handover,
                           stamp_t other, bool was_released)
{
    enum { GATHERS = 1, SAME_BLOCK = 2, SAME_THREAD = 3, SEEN_BY_THIS_THREAD = 3 };
    const enum cuemu_scope needed = ordering_scope_to(other);
    if (was_released ? !lacks_acquire(handover, needed) : !lacks_release(handover, needed))
        return 0;
    const stamp_t differs = handover->write.stamp ^ other;
    const unsigned writer = !(differs & here.thread_mask)       ? SAME_THREAD
                            : !(differs & here.block_mask)      ? SAME_BLOCK
                            : handover->gathers || was_released ? GATHERS
                                                                : 0;
    const bool is_seen = ordering_is_before(thread, handover->read.stamp, true);
    return writer && is_seen ? writer + SEEN_BY_THIS_THREAD : writer;
}

struct direction {
    bool (*has_order)(enum cuemu_order order);
    const char *verb, *order, *spellings, *fence_place, *reach;
};

static const struct direction releasing = {
    .has_order = order_releases,
    .verb = "release",
    .order = "a release",
    .spellings = "__NV_ATOMIC_RELEASE, memory_order_release or .release",
    .fence_place = "before",
    .reach = "releases only to",
};

static const struct direction acquiring = {
    .has_order = order_acquires,
    .verb = "acquire",
    .order = "an acquire",
    .spellings = "__NV_ATOMIC_ACQUIRE, memory_order_acquire or .acquire",
    .fence_place = "after",
    .reach = "acquires only from",
};

static const struct direction both_ways = {
    .order = "acquire and release",
    .spellings = "__NV_ATOMIC_ACQ_REL, memory_order_acq_rel or .acq_rel",
};

/* PTX's is the last in each list. */
static const char *spellings_for(const struct handover *handover, const char *list)
{
    return handover->is_barrier ? strrchr(list, '.') : list;
}

static void relate_side(const struct thread *thread, const struct handover_side *side,
                        const struct direction *direction, enum cuemu_scope needed,
                        struct finding *finding)
{
    const struct writer writer = race_writer(launch_of(thread), side->stamp);
    const struct place place = module_site_place(side->site);
    struct related *const related =
        direction->has_order(side->order)
            ? finding_relate(finding, direction->verb, place, "this %s %s its own %s", side->name,
                             direction->reach, wording_scope(side->scope))
            : finding_relate(finding, direction->verb, place,
                             "this %s%s does not %s, and no fence of %s scope %s it does",
                             side->order == CUEMU_ORDER_RELAXED ? "relaxed " : "", side->name,
                             direction->verb, wording_scope(needed), direction->fence_place);
    wording_writer(related, &writer);
}

static void advise_side(const struct handover *handover, const struct handover_side *side,
                        const struct direction *direction, enum cuemu_scope needed,
                        struct text *hint)
{
    const unsigned line = side->site->line;
    if (side->order == CUEMU_ORDER_NONE) {
        text_addf(hint, "call __threadfence() before the %s at line %u", side->name, line);
        return;
    }
    const bool is_both_sides = handover->read.site == handover->write.site;
    const bool lacks_order = is_both_sides
                                 ? !order_acquires(side->order) || !order_releases(side->order)
                                 : !direction->has_order(side->order);
    const struct direction *const wanted =
        is_both_sides || side->order != CUEMU_ORDER_RELAXED ? &both_ways : direction;
    if (lacks_order)
        text_addf(hint, "make the %s at line %u %s (%s)", side->name, line, wanted->order,
                  spellings_for(handover, wanted->spellings));
    else
        text_addf(hint, "give the %s at line %u", side->name, line);
    if (side->scope < needed)
        text_addf(hint, "%s %s scope (%s)", lacks_order ? " with" : "", wording_scope(needed),
                  spellings_for(handover, wording_scope_spellings(needed)));
}

static bool is_blockmate(stamp_t a, stamp_t b)
{
    return (a ^ b) & here.thread_mask && !((a ^ b) & here.block_mask);
}

enum handover_verdict handover_explain(const struct thread *thread, const struct conflict *conflict,
                                       struct finding *finding, struct text *hint)
{
    const struct handovers *const kept = check_block(thread->block)->run.handovers;
    const bool was_released = ordering_lacks_acquire(
        thread, conflict->other, race_planes(conflict->region, conflict->other_use));
    const struct handover *best = NULL;
    unsigned most = 0;
    for (unsigned i = 0; kept && i < kept->count; i++) {
        const unsigned each = likelihood(thread, &kept->latest[i], conflict->other, was_released);
        best = each > most ? &kept->latest[i] : best;
        most = each > most ? each : most;
    }
    if (!best)
        return HANDOVER_NONE;
    const enum cuemu_scope needed = ordering_scope_to(conflict->other);
    const bool is_one_atomic = !was_released && best->read.site == best->write.site;
    if (!was_released) {
        relate_side(thread, &best->write, &releasing, needed, finding);
        text_addf(hint, "if the %s at line %u is meant to order them, ", best->read.name,
                  best->read.site->line);
        advise_side(best, &best->write, &releasing, needed, hint);
        if (is_blockmate(best->write.stamp, conflict->other) && !best->is_barrier)
            text_add(hint, ", with a barrier between the other thread's access and it");
    }
    if (lacks_acquire(best, needed))
        relate_side(thread, &best->read, &acquiring, needed, finding);
    if (lacks_acquire(best, needed) && !is_one_atomic) {
        text_add(hint, was_released ? "" : ", and ");
        advise_side(best, &best->read, &acquiring, needed, hint);
    }
    text_add(hint, ".");
    return was_released ? HANDOVER_CERTAIN : HANDOVER_LIKELY;
}

void handover_finish_block(struct block *block)
{
    free(check_block(block)->run.handovers);
    check_block(block)->run.handovers = NULL;
}
