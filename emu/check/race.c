#include "check/race.h"

#include "check/handover.h"
#include "check/ordering.h"
#include "check/precision_guess.h"
#include "check/shared.h"
#include "check/undo.h"
#include "core/schedule.h"
#include "memory/address.h"

enum { MOST_CONFLICTS = 4, NODES_SEARCHED = 8 };

/* One access, as it passes over its cells. */
struct sweep {
    struct thread *thread;
    const struct access *access;
    struct view *view;
    struct shadow *shadow;
    const struct launch *launch;
    struct page *page;
    size_t cell;
    stamp_t stamp;
    struct conflict conflicts[MOST_CONFLICTS];
    size_t conflict_count;
};

__attribute__((noreturn)) static void run_out_of_memory(void)
{
    schedule_fail("out of memory: there is no room to record this launch's accesses; "
                  "use a smaller launch, --only-blocks or --check none");
}

static stamp_t get(const struct sweep *sweep, enum use use, unsigned slot)
{
    return shadow_get(sweep->page, use, slot, sweep->cell);
}

static void put(const struct sweep *sweep, enum use use, unsigned slot, stamp_t stamp)
{
    if (sweep->page->form == FORM_ARRAYS && shadow_has_array(sweep->page, use, slot))
        sweep->page->stamps[use][slot][sweep->cell] = stamp;
    else if (!shadow_put(sweep->shadow, sweep->page, use, slot, sweep->cell, stamp))
        run_out_of_memory();
}

static void clear_set(const struct sweep *sweep, enum use use)
{
    if (get(sweep, use, 0))
        put(sweep, use, 0, 0);
    if (get(sweep, use, 1))
        shadow_clear_slot(sweep->shadow, sweep->page, use, 1, sweep->cell);
}

static bool in_my_block(stamp_t stamp)
{
    return (stamp & here.block_mask) == here.block_floor;
}

enum wanted { UNORDERED, UNORDERED_OUTSIDE_BLOCK, UNORDERED_OUTSIDE_CLUSTER, ORDERED };

unsigned race_planes(const struct region *region, enum use use)
{
    return (region->space == CUEMU_SPACE_SHARED ? PLANE_BIT(SHARED) : 0) |
           (USES_READING >> use & 1 ? PLANE_BIT(READS) : 0);
}

static bool is_before(const struct sweep *sweep, stamp_t stamp, enum use use)
{
    return ordering_is_plainly_before(stamp) ||
           ordering_covers(sweep->thread, stamp, race_planes(sweep->view->region, use));
}

static bool is_in_scope(stamp_t stamp, enum wanted wanted)
{
    return wanted == UNORDERED_OUTSIDE_BLOCK ? in_my_block(stamp)
                                             : wanted == UNORDERED_OUTSIDE_CLUSTER &&
                                                   ordering_scope_to(stamp) <= CUEMU_SCOPE_CLUSTER;
}

static bool is_wanted(const struct sweep *sweep, stamp_t stamp, enum use use, enum wanted wanted)
{
    if (!stamp || is_in_scope(stamp, wanted))
        return false;
    if (ordering_is_plainly_before(stamp))
        return wanted == ORDERED;
    /* A shuffle after a write is enough to order a free, though not a load. */
    const struct access *const access = sweep->access;
    /* So is handing a buffer back to a peer, for the copy with which that peer fills it. */
    const bool as_read =
        access->frees || (access->async && shared_is_peers(here.thread->block, access->address));
    return is_before(sweep, stamp, as_read ? USE_READ : use) == (wanted == ORDERED);
}

static stamp_t find_in_slot(const struct sweep *sweep, enum use use, unsigned slot,
                            enum wanted wanted)
{
    const stamp_t held = get(sweep, use, slot);
    if (!(held & STAMP_LIST))
        return is_wanted(sweep, held, use, wanted) ? held : 0;
    for (uint32_t at = (uint32_t)held; at; at = sweep->shadow->nodes[at].next) {
        const struct stamp_node node = sweep->shadow->nodes[at];
        if (is_in_scope(node.stamp, wanted) ||
            (wanted != ORDERED && ordering_block_is_before(sweep->thread, node.stamp)))
            continue;
        FOR_EACH_LANE (lane, node.lanes) {
            const stamp_t stamp = node.stamp | (stamp_t)lane
                                                   << sweep->launch->plan.stamps.thread_shift;
            if (is_wanted(sweep, stamp, use, wanted))
                return stamp;
        }
    }
    return 0;
}

/* Writes to one place have one order. Who has seen the latest of them comes after them all. */
static bool has_observed(const struct sweep *sweep)
{
    return find_in_slot(sweep, USE_OBSERVED, 0, ORDERED) ||
           find_in_slot(sweep, USE_OBSERVED, 1, ORDERED);
}

static bool is_volatile_use(enum use use)
{
    return use == USE_VOLATILE_READ || use == USE_VOLATILE_WRITE;
}

static bool is_beside_part(const struct cuemu_site *word, const struct cuemu_site *store)
{
    return word->flags & CUEMU_SITE_ENCLOSING_WORD && store->size && store->size < sizeof(uint32_t);
}

static bool is_plain_precheck(const struct cuemu_site *site)
{
    enum { KINDS = CUEMU_SITE_PRECHECK | CUEMU_SITE_VOLATILE | CUEMU_SITE_CAS_SEED };
    return site && (site->flags & KINDS) == CUEMU_SITE_PRECHECK;
}

static enum race_idiom idiom_of(const struct sweep *sweep, enum use use, stamp_t stamp)
{
    const enum use mine = sweep->access->use;
    const struct cuemu_site *const site = sweep->access->site;
    const struct cuemu_site *const other =
        module_site(stamp_site_id(&sweep->launch->plan.stamps, stamp));
    if (!other)
        return IDIOM_NONE;
    if ((mine == USE_POLL && use != USE_WRITE && is_plain_precheck(site)) ||
        (use == USE_POLL && mine != USE_WRITE && is_plain_precheck(other)))
        return IDIOM_PRECHECK;
    if ((USES_POLL >> mine & 1 && is_beside_part(site, other)) ||
        (USES_POLL >> use & 1 && is_beside_part(other, site)))
        return IDIOM_SPARE_BYTE;
    /* An update can still be lost. */
    if (is_volatile_use(mine) && is_volatile_use(use) && !in_my_block(stamp) &&
        !((site->flags | other->flags) & CUEMU_SITE_UPDATE))
        return IDIOM_VOLATILE_ACROSS_BLOCKS;
    return IDIOM_NONE;
}

/* With no room left, an error takes the place of a warning. */
static struct conflict *room_for(struct sweep *sweep, enum race_idiom idiom)
{
    if (sweep->conflict_count < (sweep->access->frees ? 1 : MOST_CONFLICTS))
        return &sweep->conflicts[sweep->conflict_count++];
    for (size_t i = 0; !idiom && i < sweep->conflict_count; i++)
        if (sweep->conflicts[i].idiom)
            return &sweep->conflicts[i];
    return NULL;
}

static void note_conflict(struct sweep *sweep, enum use use, stamp_t other)
{
    const struct stamp_layout *const layout = &sweep->launch->plan.stamps;
    const uint64_t start = ((uint64_t)(sweep->page - sweep->view->pages) << PAGE_SHIFT) +
                           (sweep->cell << sweep->page->cell_shift);
    const uint64_t address = sweep->view->region->base + start;
    const uint64_t end = address + (1U << sweep->page->cell_shift);
    const enum race_idiom idiom = idiom_of(sweep, use, other);
    for (size_t i = 0; i < sweep->conflict_count; i++) {
        struct conflict *const conflict = &sweep->conflicts[i];
        if (conflict->other_use == use && conflict->idiom == idiom &&
            stamp_site_id(layout, conflict->other) == stamp_site_id(layout, other)) {
            conflict->end = end;
            return;
        }
    }
    const bool sets_flag =
        use == USE_VOLATILE_WRITE && sweep->access->use == use && get(sweep, USE_POLL, 0);
    struct conflict *const conflict = room_for(sweep, idiom);
    if (conflict)
        *conflict = (struct conflict){.access = *sweep->access,
                                      .region = sweep->view->region,
                                      .address = address,
                                      .end = end,
                                      .other = other,
                                      .other_use = use,
                                      .idiom = idiom,
                                      .sets_flag = sets_flag};
}

/* A precheck is recorded as a poll, so that it never takes the place of a read that matters. It
 * gives only a warning, so the first of the polls stands for all. */
static void find_earlier_precheck(struct sweep *sweep)
{
    const stamp_t poll = find_in_slot(sweep, USE_POLL, 0, UNORDERED);
    if (poll && is_plain_precheck(module_site(stamp_site_id(&sweep->launch->plan.stamps, poll))))
        note_conflict(sweep, USE_POLL, poll);
}

static enum wanted wanted_between(enum use a, enum use b)
{
    const unsigned both = 1U << a | 1U << b;
    return both & USES_PLAIN        ? UNORDERED
           : both & USES_OF_BLOCK   ? UNORDERED_OUTSIDE_BLOCK
           : both & USES_OF_CLUSTER ? UNORDERED_OUTSIDE_CLUSTER
                                    : UNORDERED;
}

static void find_conflicts(struct sweep *sweep)
{
    const enum use mine = sweep->access->use;
    unsigned rivals = shadow_rivals[mine];
    const bool is_precheck = mine == USE_POLL && is_plain_precheck(sweep->access->site);
    if (is_precheck)
        rivals |= USES_STRONG_WRITING;
    if (sweep->page->uses & USE_BIT(POLL) && USES_ATOMIC >> mine & 1)
        find_earlier_precheck(sweep);
    for (unsigned rest = rivals & sweep->page->uses; rest; rest &= rest - 1) {
        const enum use use = __builtin_ctz(rest);
        if (USES_STRONG_WRITING >> use & 1 && has_observed(sweep))
            continue;
        const enum wanted wanted = is_precheck ? UNORDERED : wanted_between(mine, use);
        for (unsigned slot = 0; slot < (use == USE_WRITE ? 1U : 2U); slot++) {
            const stamp_t other = find_in_slot(sweep, use, slot, wanted);
            if (other)
                note_conflict(sweep, use, other);
        }
    }
}

/* Near the head, an earlier access by this thread or before its block's barrier is dropped: what
 * races with that one races with this one. Without fences, one other block stands for all. */
static void add_to_list(const struct sweep *sweep, enum use use, uint32_t head)
{
    struct shadow *const shadow = sweep->shadow;
    const stamp_t lane_mask = (stamp_t)(WARP_SIZE - 1) << sweep->launch->plan.stamps.thread_shift;
    const stamp_t stamp = sweep->stamp & ~lane_mask;
    const uint32_t bit = 1U << lane_of(sweep->thread);
    uint32_t *link = &head;
    const bool thins =
        check_launch(sweep->launch)->run.precision != PRECISION_THREADS && is_volatile_use(use);
    bool has_other_block = false;
    bool added = false;
    for (unsigned seen = 0; *link && !added && seen < NODES_SEARCHED; seen++) {
        const uint32_t at = *link;
        struct stamp_node *const node = &shadow->nodes[at];
        const bool my_warp = !((node->stamp ^ stamp) & here.thread_mask);
        if (node->stamp == stamp || (use == USE_OBSERVED && my_warp && node->lanes & bit)) {
            node->lanes |= bit;
            added = true;
        } else if (use != USE_OBSERVED && node->stamp - here.block_floor < here.epoch_offset) {
            node->lanes = 0;
        } else if (my_warp) {
            node->lanes &= ~bit;
        } else if (thins && !in_my_block(node->stamp)) {
            node->lanes = has_other_block ? 0 : node->lanes;
            has_other_block = true;
        }
        if (node->lanes) {
            link = &node->next;
        } else {
            *link = node->next;
            shadow_free_node(shadow, at);
        }
    }
    const uint32_t fresh =
        added ? 0
              : shadow_new_node(shadow,
                                (struct stamp_node){.stamp = stamp, .lanes = bit, .next = head});
    head = fresh ? fresh : head;
    sweep->page->has_lists = true;
    put(sweep, use, 1, head ? STAMP_LIST | head : 0);
}

/* Volatile accesses of other blocks give only warnings, so they cannot stand for this block's. */
static bool completes_set(const struct sweep *sweep, enum use use, stamp_t first)
{
    if (is_volatile_use(use) && sweep->view->region->space != CUEMU_SPACE_SHARED)
        return false;
    const stamp_t lane_mask = (stamp_t)(WARP_SIZE - 1) << sweep->launch->plan.stamps.thread_shift;
    return check_launch(sweep->launch)->run.precision == PRECISION_BLOCKS ||
           (check_launch(sweep->launch)->run.precision == PRECISION_LANES &&
            (first ^ sweep->stamp) & here.thread_mask & ~lane_mask);
}

static void add_to_set(const struct sweep *sweep, enum use use)
{
    const stamp_t first = get(sweep, use, 0);
    const stamp_t second = get(sweep, use, 1);
    const bool is_list = second & STAMP_LIST;
    if (second && !is_list &&
        ((first ^ second) & here.block_mask || second - here.epoch_floor < here.epoch_span))
        return;
    /* What has the scope of this block races with another block's atomic, and not with this one. */
    const bool must_stay = first && !in_my_block(first) && (USES_ATOMIC | USES_POLL) >> use & 1;
    if (!must_stay && is_before(sweep, first, use)) {
        put(sweep, use, 0, sweep->stamp);
    } else if (completes_set(sweep, use, first)) {
        shadow_clear_slot(sweep->shadow, sweep->page, use, 1, sweep->cell);
        put(sweep, use, 1, sweep->stamp);
    } else {
        add_to_list(sweep, use, is_list ? (uint32_t)second : 0);
    }
}

/* Here the earliest member counts, since the question is whether any comes before an access. */
static void add_observer(const struct sweep *sweep)
{
    const stamp_t first = get(sweep, USE_OBSERVED, 0);
    if (!first)
        put(sweep, USE_OBSERVED, 0, sweep->stamp);
    else if (!ordering_is_plainly_before(first))
        add_to_list(sweep, USE_OBSERVED, (uint32_t)get(sweep, USE_OBSERVED, 1));
}

static void record(const struct sweep *sweep)
{
    const enum use mine = sweep->access->use;
    if (mine == USE_WRITE) {
        for (unsigned rest = sweep->page->uses; rest; rest &= rest - 1)
            clear_set(sweep, __builtin_ctz(rest));
        put(sweep, USE_WRITE, 0, sweep->stamp);
        return;
    }
    add_to_set(sweep, mine);
    if (sweep->access->observes)
        handover_note_read(sweep->thread, sweep->access, get(sweep, USE_WRITE, 1));
    /* The write stands for the read of `++*turn`, so whoever has seen it comes after both. */
    if (mine == USE_VOLATILE_WRITE && !get(sweep, USE_VOLATILE_READ, 1) &&
        is_before(sweep, get(sweep, USE_VOLATILE_READ, 0), USE_VOLATILE_READ))
        clear_set(sweep, USE_VOLATILE_READ);
    if (USES_STRONG_WRITING >> mine & 1 && !sweep->access->changes_nothing) {
        put(sweep, USE_WRITE, 1, sweep->stamp);
        if (sweep->page->uses & USE_BIT(OBSERVED))
            clear_set(sweep, USE_OBSERVED);
    }
    /* An atomic that only picks a slot does not tell its thread that it was the last. */
    if (sweep->access->observes && !(sweep->access->site->flags & CUEMU_SITE_RESULT_INDEXES))
        add_observer(sweep);
}

/* What find_conflicts and record do for a plain access to a page with only plain uses. */
static bool record_if_ordered(const struct sweep *sweep, enum use use)
{
    if (find_in_slot(sweep, USE_WRITE, 0, UNORDERED))
        return false;
    if (use == USE_READ) {
        add_to_set(sweep, USE_READ);
        return true;
    }
    if (find_in_slot(sweep, USE_READ, 0, UNORDERED) || find_in_slot(sweep, USE_READ, 1, UNORDERED))
        return false;
    clear_set(sweep, USE_READ);
    put(sweep, USE_WRITE, 0, sweep->stamp);
    return true;
}

static void begin_sweep(struct sweep *sweep, struct thread *thread, const struct access *access,
                        struct view *view, const struct cuemu_site *site)
{
    sweep->thread = thread;
    sweep->access = access;
    sweep->view = view;
    sweep->shadow = &check_worker(here.worker)->shadow;
    sweep->launch = here.worker->launch;
    sweep->stamp = here.mine | site->id;
    sweep->conflict_count = 0;
}

__attribute__((flatten)) bool race_record_plain(struct view *view, struct page *page, size_t cell,
                                                const struct cuemu_site *site,
                                                enum access_kind kind)
{
    static const struct access plain;
    struct sweep sweep;
    begin_sweep(&sweep, schedule_caller(site), &plain, view, site);
    sweep.page = page;
    sweep.cell = cell;
    return record_if_ordered(&sweep, kind == ACCESS_READ ? USE_READ : USE_WRITE);
}

void race_note_bad_read(const struct target *target, uint64_t size)
{
    access_end_trust(here.worker);
    const uint64_t end = shadow_page_count(target->offset + size);
    for (uint64_t i = target->offset >> PAGE_SHIFT; target->view->pages && i < end; i++) {
        target->view->pages[i].has_bad_reads = true;
        target->view->pages[i].load_size = 0;
    }
}

static void enter_page(struct sweep *sweep, uint64_t index, unsigned cell_shift)
{
    struct launch *const launch = here.worker->launch;
    struct region *const region = sweep->view->region;
    sweep->page = shadow_page(sweep->shadow, sweep->view, index, cell_shift);
    if (!sweep->page)
        run_out_of_memory();
    if (USES_READING >> sweep->access->use & 1 || sweep->page->is_written)
        return;
    if (check_launch(launch)->undoable && region->space != CUEMU_SPACE_SHARED &&
        !undo_save(launch, region, index))
        run_out_of_memory();
    sweep->page->is_written = true;
}

static bool is_plain_store(const struct cuemu_site *site, enum use use)
{
    return (use == USE_WRITE || use == USE_VOLATILE_WRITE) &&
           !(site && site->flags & CUEMU_SITE_UPDATE);
}

static void report_conflicts(const struct sweep *sweep)
{
    precision_guess_refute(here.worker->launch);
    schedule_rerun_serially_if_parallel(here.worker->launch);
    access_end_trust(here.worker);
    const struct stamp_layout *const layout = &sweep->launch->plan.stamps;
    const struct conflict *undecided = NULL;
    for (size_t i = 0; i < sweep->conflict_count; i++) {
        const struct conflict *const conflict = &sweep->conflicts[i];
        if (!conflict->access.frees &&
            is_plain_store(conflict->access.site, conflict->access.use) &&
            is_plain_store(module_site(stamp_site_id(layout, conflict->other)),
                           conflict->other_use))
            undecided = undecided && !undecided->idiom ? undecided : conflict;
        else
            race_report(sweep->thread, conflict, false, false);
    }
    if (undecided)
        pending_compare_store(sweep->thread, undecided, sweep->view);
}

/* A deferred atomic may not have happened yet. */
static bool is_too_early(const struct sweep *sweep)
{
    return sweep->page->uses & USES_ATOMIC && sweep->launch->parallel &&
           sweep->access->kind != ACCESS_ATOMIC &&
           sweep->view->region->space != CUEMU_SPACE_SHARED &&
           (get(sweep, USE_ATOMIC, 0) || get(sweep, USE_CLUSTER_ATOMIC, 0) ||
            get(sweep, USE_BLOCK_ATOMIC, 0));
}

__attribute__((flatten)) static bool record_if_simple(const struct sweep *sweep)
{
    return sweep->access->use == USE_WRITE && !(sweep->page->uses & ~USES_PLAIN) &&
           record_if_ordered(sweep, USE_WRITE);
}

static void check_cell(struct sweep *sweep)
{
    if (record_if_simple(sweep))
        return;
    if (is_too_early(sweep))
        schedule_rerun_serially_if_parallel(here.worker->launch);
    find_conflicts(sweep);
    record(sweep);
}

void race_check(struct thread *thread, const struct access *access, const struct target *target)
{
    struct sweep sweep;
    begin_sweep(&sweep, thread, access, target->view, access->site);
    const uint64_t end = target->offset + access->size;
    const unsigned cell_shift = __builtin_ctzll(target->offset | end | 1U << LARGEST_CELL_SHIFT);
    for (uint64_t at = target->offset; at < end;) {
        enter_page(&sweep, at >> PAGE_SHIFT, cell_shift);
        do {
            sweep.cell = at % PAGE_BYTES >> sweep.page->cell_shift;
            check_cell(&sweep);
            at += 1U << sweep.page->cell_shift;
        } while (at < end && at % PAGE_BYTES);
        if (sweep.page->form == FORM_ARRAYS)
            shadow_open_fast_paths(sweep.page);
    }
    if (sweep.conflict_count && access->kind == ACCESS_READ)
        race_note_bad_read(target, access->size);
    if (sweep.conflict_count)
        report_conflicts(&sweep);
}
