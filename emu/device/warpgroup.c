#include "device/warpgroup.h"

#include "base/alloc.h"
#include "base/text.h"
#include "core/schedule.h"
#include "device/running.h"

#include <cuemu/device/warpgroup_calls.h>

#include <stdlib.h>

enum { LEAST_REGISTERS = 24, MOST_REGISTERS = 256, REGISTER_STEP = 8, BLOCK_REGISTERS = 1 << 16 };

static unsigned warpgroup_count(const struct block *block)
{
    return (block->worker->launch->plan.block_threads + WARPGROUP_SIZE - 1) / WARPGROUP_SIZE;
}

struct warpgroup *warpgroup_of(const struct thread *thread)
{
    struct warpgroup **const all = &device_block(thread->block)->run.warpgroups;
    if (!*all) {
        *all = alloc_zeroed(warpgroup_count(thread->block), sizeof **all);
        thread->block->exit_watchers++;
    }
    return &(*all)[thread->number / WARPGROUP_SIZE];
}

static struct warp_registers *registers_of(const struct thread *thread)
{
    return &warpgroup_of(thread)->registers[thread->number / WARP_SIZE % WARPGROUP_WARPS];
}

void warpgroup_keep_place(struct kept_place *place, const struct cuemu_site *site)
{
    const struct cuemu_frame *frame = cuemu_rt_running.frame;
    place->site = site;
    place->has_frames = frame != NULL;
    for (size_t i = 0; frame && i < WARPGROUP_MOST_CALLERS; i++, frame = frame->parent) {
        const bool has_more = frame->parent && i + 1 < WARPGROUP_MOST_CALLERS;
        place->frames[i] = (struct cuemu_frame){.parent = has_more ? &place->frames[i + 1] : NULL,
                                                .call = frame->call};
    }
}

/* For a thread that has exited, and so has no calls of its own. */
static struct finding *finding_at(struct thread *thread, const struct tally_key *key,
                                  const struct kept_place *place, const char *message)
{
    thread->calls = cuemu_rt_running.frame = place->has_frames ? place->frames : NULL;
    struct finding *const finding = findings_create(thread, key, "%s", message);
    thread->calls = cuemu_rt_running.frame = NULL;
    return finding;
}

void warpgroup_word_missing_wait(struct finding *finding, const struct warp_products *products,
                                 unsigned ticket)
{
    const bool is_committed = ticket <= products->committed;
    if (products->wait && is_committed)
        finding_relate(finding, "wait", module_site_place(products->wait),
                       "this wait leaves %u group%s in flight", products->groups_left,
                       text_plural(products->groups_left));
    else if (products->wait)
        finding_relate(finding, "wait", module_site_place(products->wait),
                       "this waits only for products that were committed");
    finding->hardware = alloc_string("the product may still be writing its registers, unless "
                                     "ptxas notices and makes every product wait.");
    finding->hint =
        is_committed
            ? alloc_format("run wgmma.wait_group %u before its sums are used.",
                           products->committed - ticket)
            : alloc_string(
                  "run wgmma.commit_group and then wgmma.wait_group 0 before its sums are used.");
}

static void check_waited(struct thread *thread)
{
    const struct warp_products *const products = warpgroup_products(thread);
    const struct tally_key key = {
        .kind = FINDING_RACE, .severity = SEVERITY_ERROR, .site = products->product.site};
    if (products->ticket <= products->completed || products->early_ticket ||
        !findings_is_new(thread, &key))
        return;
    struct finding *const finding =
        finding_at(thread, &key, &products->product,
                   products->ticket > products->committed
                       ? "this wgmma is never committed, so nothing waits for it"
                       : "the kernel ends with no wait for this wgmma");
    warpgroup_word_missing_wait(finding, products, products->ticket);
    findings_submit(thread, &key, finding);
}

/* Its warps may set their counts at different places, as those with different roles do. */
static void check_same_counts(struct thread *thread)
{
    const struct warp_registers *const mine = registers_of(thread);
    const struct warp_registers *const all = warpgroup_of(thread)->registers;
    const struct warp_registers *other = all;
    while (other < all + WARPGROUP_WARPS && other->history == mine->history)
        other++;
    const struct tally_key key = {
        .kind = FINDING_WARP_MASK, .severity = SEVERITY_ERROR, .site = mine->place.site};
    if (!mine->count || other == all + WARPGROUP_WARPS || !findings_is_new(thread, &key))
        return;
    struct finding *const finding = finding_at(
        thread, &key, &mine->place, "the warps of a warpgroup do not all run this setmaxnreg");
    const unsigned warp =
        thread->number / WARPGROUP_SIZE * WARPGROUP_WARPS + (unsigned)(other - all);
    if (other->count)
        finding_relate(finding, "other-call", module_site_place(other->place.site),
                       "warp %u last sets %u registers here", warp, other->count);
    else
        finding_note(finding,
                     warp < plan_of(thread)->block_warps ? "warp %u runs none."
                                                         : "the block has no warp %u.",
                     warp);
    finding->hardware = alloc_string("a GPU may hang.");
    finding->hint = alloc_string("all four warps must set the same counts. Choose the branch by "
                                 "threadIdx.x / 128, in a block of whole warpgroups.");
    findings_submit(thread, &key, finding);
}

/* Every thread starts with the same count, so that is all that the block has to share out. */
static void check_pool(struct block *block)
{
    const unsigned warps = block->worker->launch->plan.block_warps;
    const unsigned each = BLOCK_REGISTERS / (warps * WARP_SIZE) / REGISTER_STEP * REGISTER_STEP;
    struct thread *greediest = block->threads;
    unsigned total = 0;
    for (size_t warp = 0; warp < warps; warp++) {
        struct thread *const thread = &block->threads[warp * WARP_SIZE];
        const unsigned count = registers_of(thread)->count;
        total += count ? count : LEAST_REGISTERS;
        greediest = count > registers_of(greediest)->count ? thread : greediest;
    }
    const struct kept_place *const place = &registers_of(greediest)->place;
    const struct tally_key key = {
        .kind = FINDING_DEADLOCK, .severity = SEVERITY_ERROR, .site = place->site};
    if (total <= each * warps || !findings_is_new(greediest, &key))
        return;
    struct finding *const finding =
        finding_at(greediest, &key, place, "setmaxnreg asks for more registers than the block has");
    finding_note(finding,
                 "its warps need %u in all, and it starts with at most %u: %u for each thread.",
                 total * WARP_SIZE, each * warps * WARP_SIZE, each);
    finding->hardware = alloc_string("a GPU waits for the registers for ever.");
    finding->hint =
        alloc_format("lower the counts, until the warpgroups' average at most %u.", each);
    findings_submit(greediest, &key, finding);
}

void warpgroup_thread_exited(struct thread *thread)
{
    struct block *const block = thread->block;
    const struct device_block_run *const run = &device_block(block)->run;
    /* Threads that a finding ended or put out of step are no news. */
    if (block->live || !run->warpgroups || run->split_warps ||
        launch_of(thread)->run.status != LAUNCH_OK)
        return;
    for (unsigned i = 0; i < plan_of(thread)->block_threads; i += WARP_SIZE) {
        check_waited(&block->threads[i]);
        check_same_counts(&block->threads[i]);
    }
    check_pool(block);
}

void warpgroup_finish_block(struct block *block)
{
    struct warpgroup *const all = device_block(block)->run.warpgroups;
    for (unsigned i = 0; all && i < warpgroup_count(block) * WARPGROUP_SIZE; i++)
        free(all[i / WARPGROUP_SIZE].sums[i % WARPGROUP_SIZE].held);
    free(all);
}

struct register_change {
    bool increases;
    unsigned count;
};

static void set_registers(struct thread *thread)
{
    const struct register_change *const change = aligned_operands(thread);
    const struct cuemu_site *const site = thread->site;
    struct warp_registers *const registers = registers_of(thread);
    const unsigned count = change->count;
    if (count < LEAST_REGISTERS || count > MOST_REGISTERS || count % REGISTER_STEP) {
        running_report(site, FINDING_API_MISUSE, SEVERITY_ERROR, LAUNCH_OK,
                       "setmaxnreg is given a count that ptxas refuses",
                       "use a multiple of 8 from 24 to 256.");
        return;
    }
    if (registers->count && count != registers->count &&
        change->increases != (count > registers->count))
        running_report(
            site, FINDING_API_MISUSE, SEVERITY_ERROR, LAUNCH_OK,
            change->increases ? "setmaxnreg.inc lowers the number of registers"
                              : "setmaxnreg.dec raises the number of registers",
            "use .inc for a count above the warp's current one, and .dec for one below.");
    registers->count = count;
    registers->history = hash_number(registers->history, count);
    warpgroup_keep_place(&registers->place, site);
}

void cuemu_rt_setmaxnreg(const struct cuemu_site *site, int increases, unsigned count)
{
    static const struct aligned_instruction setmaxnreg = {.name = "setmaxnreg",
                                                          .for_warp = set_registers};
    struct register_change change = {.increases = increases, .count = count};
    aligned_meet(schedule_caller(site), site, &setmaxnreg, &change);
}
