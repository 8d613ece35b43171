#include "check/peer.h"

#include "base/alloc.h"
#include "check/ordering.h"
#include "check/shared.h"
#include "check/wording.h"
#include "core/findings.h"
#include "memory/address.h"

#include <stdlib.h>
#include <string.h>

/* One thread's latest. If that is over, so are its earlier ones. */
struct visit {
    const struct cuemu_site *site; /* NULL if it has made none */
    const struct cuemu_frame *calls;
    uint64_t address, size;
    stamp_t stamp;
    uint64_t number; /* among the visits to this owner, from 1 */
    uint32_t phase;  /* of the barrier: the one that the thread arrives in next */
    enum access_kind kind;
    bool signals;
};

struct peer_state {
    struct visit *visits[MAX_CLUSTER_BLOCKS]; /* by the visitor's rank and its thread's number */
    uint64_t visit_count;
    struct map looks; /* an address -> visit_count when the owner last looked at it */
    struct map calls; /* a hash -> a copy of a visitor's frames */
    uint32_t waits;   /* the most that any of its threads has made */
    struct peer_thread threads[];
};

static struct peer_state *state_of(struct block *block)
{
    struct peer_state **const state = &check_block(block)->run.peer_state;
    const unsigned threads = block->worker->launch->plan.block_threads;
    if (!*state)
        *state = alloc_zeroed(1, sizeof **state + threads * sizeof(struct peer_thread));
    return *state;
}

struct peer_thread *peer_thread(const struct thread *thread)
{
    return &state_of(thread->block)->threads[thread->number];
}

void peer_note_wait(const struct thread *thread)
{
    struct peer_state *const state = state_of(thread->block);
    struct peer_thread *const own = &state->threads[thread->number];
    own->first_wait = own->waits ? own->first_wait : here.mine;
    own->started = UINT32_MAX;
    own->waits++;
    state->waits = own->waits > state->waits ? own->waits : state->waits;
}

static struct tally_key key_for(const struct thread *thread, const struct access *access,
                                enum finding_kind kind)
{
    return (struct tally_key){.kind = kind,
                              .severity = SEVERITY_ERROR,
                              .site = access->site,
                              .region = shared_view(thread->block, access->address)->region,
                              .access = access->kind};
}

static struct finding *describe(const struct thread *thread, const struct access *access,
                                const struct tally_key *key, const char *problem)
{
    char *const what = wording_size(access);
    char *const object = wording_object(key->region);
    const struct block *const owner = shared_owner(thread->block, access->address);
    struct finding *const finding =
        findings_create(thread, key, "%s in %s of a block that %s", what, object, problem);
    finding->label = alloc_format("in block " XYZ_FORMAT ", which has rank %u in the cluster",
                                  XYZ_ARGUMENTS(owner->index), owner->cluster_rank);
    wording_access(finding, access, key->region);
    finding->hardware =
        alloc_string("a GPU faults if that block is not running, or uses another block's memory.");
    free(object);
    free(what);
    return finding;
}

/* `then` is the visitor as it was at the access. */
static void report_exit(struct thread *visitor, const struct thread *then,
                        const struct access *access)
{
    const struct tally_key key = key_for(visitor, access, FINDING_USE_AFTER_FREE);
    if (!findings_is_new(visitor, &key))
        return;
    struct finding *const finding = describe(then, access, &key, "may have exited");
    finding->hint = alloc_string("a block's shared memory goes when it exits. Call cluster.sync() "
                                 "in every block, after the last use of another's.");
    findings_submit(visitor, &key, finding);
}

static void report_start(struct thread *thread, const struct access *access)
{
    const struct tally_key key = key_for(thread, access, FINDING_RACE);
    if (!findings_is_new(thread, &key))
        return;
    struct finding *const finding = describe(thread, access, &key, "may not have started");
    finding->hint =
        alloc_string("a cluster's blocks do not start at one instant. Call cluster.sync() in every "
                     "block, before the first use of another's shared memory.");
    findings_submit(thread, &key, finding);
}

/* Through a thread of its own block that has waited, or through anything that the owner released.
 */
static bool knows_of_start(const struct thread *thread, const struct block *owner)
{
    const struct launch_plan *const plan = plan_of(thread);
    const struct peer_thread *const threads = state_of(thread->block)->threads;
    for (stamp_t i = 0; i < plan->block_threads; i++) {
        const stamp_t start =
            (owner->rank + 1) << plan->stamps.block_shift | i << plan->stamps.thread_shift;
        if ((threads[i].waits && ordering_is_before(thread, threads[i].first_wait, true)) ||
            ordering_is_before(thread, start, true))
            return true;
    }
    return false;
}

void peer_check_running(struct thread *thread, const struct access *access)
{
    const struct block *const owner = shared_owner(thread->block, access->address);
    struct peer_thread *const own = peer_thread(thread);
    if (plan_of(thread)->tracking && !(own->started >> owner->cluster_rank & 1)) {
        own->started |= 1U << owner->cluster_rank;
        if (!knows_of_start(thread, owner))
            report_start(thread, access);
    }
    if (!owner->live)
        report_exit(thread, thread, access);
}

/* The running thread's frames, in a copy that lasts as long as the state. */
static const struct cuemu_frame *keep_calls(struct peer_state *state)
{
    uint64_t hash = 0;
    size_t depth = 0;
    for (const struct cuemu_frame *frame = cuemu_rt_running.frame; frame;
         frame = frame->parent, depth++)
        hash = hash_number(hash, (uintptr_t)frame->call);
    struct cuemu_frame *copy = depth ? map_get(&state->calls, hash) : NULL;
    if (copy || !depth)
        return copy;
    copy = alloc_zeroed(depth, sizeof *copy);
    const struct cuemu_frame *frame = cuemu_rt_running.frame;
    for (size_t i = 0; frame; i++, frame = frame->parent)
        copy[i] = (struct cuemu_frame){.parent = frame->parent ? &copy[i + 1] : NULL,
                                       .call = frame->call};
    map_put(&state->calls, hash, copy);
    return copy;
}

static void note_visit(const struct thread *thread, const struct access *access)
{
    struct block *const owner = shared_owner(thread->block, access->address);
    struct peer_state *const state = state_of(owner);
    struct visit **const visits = &state->visits[thread->block->cluster_rank];
    if (!*visits)
        *visits = alloc_zeroed(plan_of(thread)->block_threads, sizeof **visits);
    owner->exit_watchers += !state->visit_count;
    (*visits)[thread->number] = (struct visit){.site = access->site,
                                               .calls = keep_calls(state),
                                               .address = access->address,
                                               .size = access->size,
                                               .stamp = here.mine,
                                               .number = ++state->visit_count,
                                               .phase = peer_thread(thread)->arrivals,
                                               .kind = access->kind,
                                               .signals = USES_STRONG_WRITING >> access->use & 1};
}

void peer_note_signal(const struct thread *thread, const struct cuemu_site *site, uint64_t address,
                      uint64_t size)
{
    if (shared_is_peers(thread->block, address) && plan_of(thread)->tracking)
        note_visit(thread, &(struct access){.site = site,
                                            .address = address,
                                            .size = size,
                                            .kind = ACCESS_ATOMIC,
                                            .use = USE_ATOMIC});
}

void peer_note_access(const struct thread *thread, const struct access *access)
{
    /* What an asynchronous operation moves is over by the signal that completes it. */
    if (access->async)
        return;
    if (shared_is_peers(thread->block, access->address))
        note_visit(thread, access);
    else if (access->observes)
        peer_note_look(thread, access->address);
}

void peer_note_look(const struct thread *thread, uint64_t address)
{
    struct peer_state *const state = check_block(thread->block)->run.peer_state;
    if (state && state->visit_count)
        map_put(&state->looks, address, address_pointer(state->visit_count));
}

/* It is enough that one of the owner's threads comes after it. The search starts at `witness`, and
 * leaves that at the one that it finds. */
static bool is_over(const struct block *owner, const struct visit *visit, unsigned *witness)
{
    const struct peer_state *const state = check_block(owner)->run.peer_state;
    const unsigned threads = owner->worker->launch->plan.block_threads;
    const uintptr_t look = (uintptr_t)map_get(&state->looks, visit->address);
    if (visit->phase < state->waits || (visit->signals && look >= visit->number))
        return true;
    for (unsigned i = 0; i < threads; i++, *witness = (*witness + 1) % threads)
        if (ordering_is_before(&owner->threads[*witness], visit->stamp, true))
            return true;
    return false;
}

void peer_thread_exited(const struct thread *thread)
{
    const struct block *const owner = thread->block;
    const struct peer_state *const state = check_block(owner)->run.peer_state;
    const struct launch_plan *const plan = plan_of(thread);
    /* A block that a finding has ended early is no news. */
    if (owner->live || !state || launch_of(thread)->run.status != LAUNCH_OK)
        return;
    unsigned witness = 0;
    for (unsigned rank = 0; rank < plan->cluster_blocks; rank++)
        for (unsigned i = 0; state->visits[rank] && i < plan->block_threads; i++) {
            const struct visit *const visit = &state->visits[rank][i];
            if (!visit->site || is_over(owner, visit, &witness))
                continue;
            struct thread *const visitor = &owner->peers[rank]->threads[i];
            struct thread then = *visitor;
            then.calls = visit->calls;
            report_exit(visitor, &then,
                        &(struct access){.site = visit->site,
                                         .address = visit->address,
                                         .size = visit->size,
                                         .kind = visit->kind});
        }
}

static void forget_visits(struct peer_state *state)
{
    for (size_t rank = 0; rank < MAX_CLUSTER_BLOCKS; rank++)
        free(state->visits[rank]);
    memset(state->visits, 0, sizeof state->visits);
}

void peer_forget_past(struct block *block)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    if (plan->cluster_blocks == 1 || !plan->tracking)
        return;
    struct peer_state *const state = state_of(block);
    forget_visits(state);
    for (unsigned i = 0; i < plan->block_threads; i++)
        state->threads[i].started = UINT32_MAX;
    for (size_t i = 0; i < plan->shared_count; i++)
        shadow_clear_view(&check_worker(block->worker)->shadow, &check_block(block)->views[i]);
}

void peer_finish_block(struct block *block)
{
    struct peer_state *const state = check_block(block)->run.peer_state;
    if (!state)
        return;
    forget_visits(state);
    map_free(&state->looks, NULL);
    map_free(&state->calls, free);
    free(state);
}
