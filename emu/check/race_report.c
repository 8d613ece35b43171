/* A race in words: both accesses, and what would order them. */
#include "check/race.h"

#include "base/alloc.h"
#include "base/text.h"
#include "check/async_report.h"
#include "check/handover.h"
#include "check/mbarrier_report.h"
#include "check/ordering.h"
#include "check/shared.h"
#include "check/wording.h"
#include "core/findings.h"
#include "core/schedule.h"

#include <stdlib.h>

struct party {
    uint64_t rank;
    unsigned number;
    const struct cuemu_site *site;
};

static struct party party_of(const struct stamp_layout *layout, stamp_t stamp)
{
    return (struct party){.rank = stamp_block_rank(layout, stamp),
                          .number = stamp_thread_number(layout, stamp),
                          .site = module_site(stamp_site_id(layout, stamp))};
}

struct stamp_key race_key(const struct launch *launch)
{
    return (struct stamp_key){
        .layout = launch->plan.stamps, .order = launch->order, .block = launch->plan.config.block};
}

struct writer race_decode(const struct stamp_key *key, stamp_t stamp)
{
    const struct party party = party_of(&key->layout, stamp);
    const uint64_t block = seed_order_number_of(&key->order, party.rank);
    return (struct writer){.place = module_site_place(party.site),
                           .block = xyz_from_linear(block, key->order.grid),
                           .thread = xyz_from_linear(party.number, key->block),
                           .stamp = stamp};
}

struct writer race_writer(const struct launch *launch, stamp_t stamp)
{
    const struct stamp_key key = race_key(launch);
    return race_decode(&key, stamp);
}

bool race_last_writer(const struct launch *launch, const struct thread *thread, uint64_t address,
                      struct writer *writer)
{
    const struct view *view = thread ? shared_view(thread->block, address) : NULL;
    const struct region *const region =
        view ? view->region : memory_find(launch->device->memory, address);
    if (!launch->plan.shows_tracking || !region || !region_contains(region, address, 1))
        return false;
    if (!view)
        view = map_get(&check_worker(launch->workers[0])->shadow.views, region->serial);
    const stamp_t stamp = view ? shadow_last_write(view, address - region->base) : 0;
    if (stamp)
        *writer = race_writer(launch, stamp);
    return stamp != 0;
}

static const struct {
    const char *name;
    const char *as_atomic_move; /* at the site of an atomic load or an atomic store */
} use_names[USE_COUNT] = {
    [USE_WRITE] = {"write", NULL},
    [USE_READ] = {"read", NULL},
    [USE_VOLATILE_WRITE] = {"volatile write", NULL},
    [USE_VOLATILE_READ] = {"volatile read", NULL},
    [USE_POLL] = {"poll", "atomic load"},
    [USE_CLUSTER_POLL] = {"cluster-scoped atomic load", "cluster-scoped atomic load"},
    [USE_BLOCK_POLL] = {"block-scoped atomic load", "block-scoped atomic load"},
    [USE_ATOMIC] = {"atomic", "atomic store"},
    [USE_CLUSTER_ATOMIC] = {"cluster-scoped atomic", "cluster-scoped atomic store"},
    [USE_BLOCK_ATOMIC] = {"block-scoped atomic", "block-scoped atomic store"},
};

static bool is_atomic(enum use use)
{
    return USES_ATOMIC >> use & 1;
}

static bool is_update(const struct cuemu_site *site)
{
    return site && site->flags & CUEMU_SITE_UPDATE;
}

/* Loads that serve an atomic are recorded as polls too. */
static const char *name_of_use(const struct cuemu_site *site, enum use use)
{
    const uint32_t flags = site ? site->flags : CUEMU_SITE_VOLATILE;
    const bool moves = is_atomic(use) ? flags & CUEMU_SITE_STORE
                                      : USES_POLL >> use & 1 && flags & CUEMU_SITE_ATOMIC &&
                                            !(flags & CUEMU_SITE_ENCLOSING_WORD);
    if (moves)
        return use_names[use].as_atomic_move;
    return use_names[use == USE_POLL && !(flags & CUEMU_SITE_VOLATILE) ? USE_READ : use].name;
}

static const char *name_of(const struct access *access)
{
    return access->frees ? "free" : name_of_use(access->site, access->use);
}

static const char *const idiom_hints[] = {
    [IDIOM_SAME_VALUE] = "the result is the same in any order. To make that plain, let one thread "
                         "store it, or use atomicExch.",
    [IDIOM_PRECHECK] = "an old value here only costs an atomic that was not needed. To make that "
                       "plain, read it through a volatile pointer.",
    [IDIOM_SPARE_BYTE] = "this works if the store is to another byte of the word than the atomic "
                         "is for. If it is to the same one, put a barrier between the two.",
    [IDIOM_VOLATILE_ACROSS_BLOCKS] =
        "each access happens whole, but either may come first. If that matters, split the kernel "
        "into two launches, or wait in a loop for a flag that is set after __threadfence().",
};

/* What would order two threads that are meant to take turns. */
static const char *barrier_hint(const struct thread *thread, struct party other)
{
    if (other.rank != thread->block->rank &&
        other.rank / plan_of(thread)->cluster_blocks == thread->block->cluster)
        return "put cluster.sync() between the two: __syncthreads() orders only one block.";
    if (other.rank != thread->block->rank)
        return "split the kernel into two launches, or give each block its own elements: "
               "__syncthreads() does not order blocks.";
    if (other.number / WARP_SIZE != thread->number / WARP_SIZE &&
        check_block(thread->block)->run.has_arrivals)
        return "where warps hand over through an mbarrier or a named barrier, one must arrive "
               "after its access, and the other wait for that before its own. A lane that arrives "
               "for its warp needs __syncwarp() first. Otherwise put __syncthreads() between the "
               "two.";
    if (other.number / WARP_SIZE != thread->number / WARP_SIZE)
        return "put __syncthreads() between the two.";
    if (plan_of(thread)->capability->lockstep)
        return "give each lane its own element: lockstep does not order lanes that store together, "
               "or that are in different branches.";
    return "put __syncthreads() between the two, or __syncwarp() if only lanes of one warp share "
           "it. From capability 7.0 on, lanes do not run in lockstep, and volatile does not make "
           "them.";
}

/* The likeliest mistake, if the two accesses suggest one. */
static void add_cause(struct text *hint, const struct conflict *conflict, struct party other,
                      bool has_observed)
{
    const struct cuemu_site *const site = conflict->access.site;
    const enum use mine = conflict->access.use;
    const enum use theirs = conflict->other_use;
    const bool same_line = other.site && other.site->line == site->line;
    if (conflict->access.frees)
        text_add(hint, "free it only when every thread has finished with it: ");
    else if ((mine == USE_READ && is_atomic(theirs)) || (is_atomic(mine) && theirs == USE_READ))
        text_add(hint, "if any recent value will do, read it through a volatile pointer, or use "
                       "the atomic's result. Otherwise ");
    else if (site->flags & CUEMU_SITE_VOLATILE || !same_line)
        return;
    else if (is_update(site) || is_update(other.site))
        text_add(hint, "if several threads are meant to update this element, use an atomic such as "
                       "atomicAdd. Otherwise ");
    else if (other.site == site && !has_observed)
        text_add(hint,
                 "several threads store to this element: check that the index differs between "
                 "them. If they are meant to take turns, ");
}

static bool is_narrower(enum use use, enum cuemu_scope needed)
{
    return USES_OF_BLOCK >> use & 1 || (USES_OF_CLUSTER >> use & 1 && needed > CUEMU_SCOPE_CLUSTER);
}

/* For two accesses that race only because a scope leaves one thread out. */
static char *scope_hint(const struct conflict *conflict, struct party other)
{
    const enum cuemu_scope needed = ordering_scope_to(conflict->other);
    const bool is_mine = is_narrower(conflict->access.use, needed);
    const struct cuemu_site *const site = is_mine ? conflict->access.site : other.site;
    const enum use use = is_mine ? conflict->access.use : conflict->other_use;
    if (!site || (use == USE_BLOCK_ATOMIC && wording_order_at(site) == CUEMU_ORDER_NONE))
        return alloc_string("an atomic with the _block suffix is atomic only within its block. "
                            "Drop the suffix.");
    const char *const scope =
        wording_scope(USES_OF_BLOCK >> use & 1 ? CUEMU_SCOPE_BLOCK : CUEMU_SCOPE_CLUSTER);
    const bool is_both = is_mine && is_narrower(conflict->other_use, needed);
    return alloc_format(
        "the scope at line %u is too narrow: it makes the access atomic only within "
        "its %s. Give %s %s scope (%s).",
        site->line, scope, is_both ? "both accesses" : "it", wording_scope(needed),
        wording_scope_spellings(needed));
}

static void add_flag_hint(struct text *hint, const struct cuemu_site *observation, bool same_block)
{
    text_addf(hint, "if the flag, lock or counter at line %u is meant to order them, ",
              observation->line);
    if (wording_order_at(observation) != CUEMU_ORDER_NONE)
        text_add(hint, "one access must come before its release, and the other after its acquire, "
                       "with a barrier between where the threads differ");
    else
        text_addf(hint,
                  "call __threadfence() between the data and the atomic or volatile write that "
                  "sets it%s",
                  same_block ? "" : "; __threadfence_block() does not reach other blocks");
    text_add(hint, ". If not: ");
}

static char *hint_for(const struct thread *thread, const struct conflict *conflict,
                      struct party other, enum race_idiom idiom, struct finding *finding)
{
    if (idiom)
        return alloc_string(idiom_hints[idiom]);
    const unsigned uses = 1U << conflict->access.use | 1U << conflict->other_use;
    if (!(uses & USES_PLAIN) && uses & (USES_OF_BLOCK | USES_OF_CLUSTER))
        return scope_hint(conflict, other);
    struct text hint = {0};
    const enum handover_verdict verdict = handover_explain(thread, conflict, finding, &hint);
    if (verdict == HANDOVER_CERTAIN)
        return text_take(&hint);
    const struct cuemu_site *const observation = check_block(thread->block)->run.observation;
    const bool has_observed = observation && observation != conflict->access.site &&
                              observation != other.site && !(uses & USES_ATOMIC);
    if (verdict == HANDOVER_LIKELY)
        text_add(&hint, " If not: ");
    if (conflict->access.async) {
        async_report_add_hint(&hint, conflict);
        return text_take(&hint);
    }
    if (verdict != HANDOVER_LIKELY && has_observed)
        add_flag_hint(&hint, observation, other.rank == thread->block->rank);
    add_cause(&hint, conflict, other, has_observed);
    text_add(&hint, barrier_hint(thread, other));
    return text_take(&hint);
}

static struct finding *build(struct thread *thread, const struct tally_key *key,
                             const struct conflict *conflict, enum race_idiom idiom)
{
    const struct launch *const launch = launch_of(thread);
    const struct party other = party_of(&launch->plan.stamps, conflict->other);
    const char *const whose = other.rank != thread->block->rank ? "another block"
                              : other.number / WARP_SIZE != thread->number / WARP_SIZE
                                  ? "another warp"
                                  : "another lane";
    const char *const theirs = name_of_use(other.site, conflict->other_use);
    char *const element = conflict->access.frees
                              ? wording_object(conflict->region)
                              : wording_element(conflict->region, conflict->address);
    char *const label =
        conflict->access.async
            ? async_report_phrase(&conflict->access, conflict->region, conflict->address)
            : alloc_format("%s of %s", name_of(&conflict->access), element);
    struct finding *const finding =
        findings_create(thread, key, "%s in %s memory races with %s's %s%s", label,
                        finding_space_name(conflict->region->space), whose, theirs,
                        idiom == IDIOM_SAME_VALUE ? " of the same value" : "");
    wording_access(finding, &conflict->access, conflict->region);
    finding->label = label;
    const struct writer writer = race_writer(launch, conflict->other);
    wording_writer(finding_relate(finding, "other-access", writer.place,
                                  "nothing orders it after this %s", theirs),
                   &writer);
    if (!idiom)
        finding->hardware = alloc_string("a GPU goes on silently, with a result that can change "
                                         "from run to run.");
    finding->hint = hint_for(thread, conflict, other, idiom, finding);
    if (!idiom)
        mbarrier_report_explain_race(finding, thread, conflict);
    free(element);
    return finding;
}

void race_report(struct thread *thread, const struct conflict *conflict, bool same_value,
                 bool announce)
{
    /* An index that came from a bad load is 0 in every thread. */
    if (thread->taint & TAINT_ADDRESS)
        return;
    /* Any number of threads may raise a flag, so that shows as a race only after the store. */
    if (conflict->sets_flag && (same_value || announce))
        return;
    const enum race_idiom idiom = same_value ? IDIOM_SAME_VALUE : conflict->idiom;
    const struct tally_key key = {.kind = FINDING_RACE,
                                  .severity = idiom ? SEVERITY_WARNING : SEVERITY_ERROR,
                                  .site = conflict->access.site,
                                  .region = conflict->region,
                                  .other =
                                      party_of(&plan_of(thread)->stamps, conflict->other).site};
    if (announce) {
        if (findings_is_unseen(thread, &key))
            findings_announce(thread, key.site, build(thread, &key, conflict, idiom));
    } else if (findings_is_new(thread, &key)) {
        const bool was_announced =
            conflict == &check_worker(here.worker)->run.pending.conflict && !conflict->sets_flag;
        struct finding *const finding = build(thread, &key, conflict, idiom);
        if (was_announced)
            findings_list(thread, &key, finding);
        else
            findings_submit(thread, &key, finding);
    }
}
