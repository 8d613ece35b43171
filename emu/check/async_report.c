#include "check/async_report.h"

#include "base/alloc.h"
#include "base/text.h"
#include "check/mbarrier_report.h"
#include "check/ordering.h"
#include "check/race.h"
#include "check/wording.h"
#include "core/findings.h"

#include <stdlib.h>

static const struct {
    const char *article, *name, *short_name;
    const char *commit, *wait; /* for the kinds that complete in groups */
} kinds[] = {
    [ASYNC_PIPELINE_COPY] = {"an", "asynchronous copy", "copy", "__pipeline_commit()",
                             "__pipeline_wait_prior"},
    [ASYNC_COPY] = {"an", "asynchronous copy", "copy", "cp.async.commit_group",
                    "cp.async.wait_group"},
    [ASYNC_BULK_LOAD] = {"a", "bulk copy", "copy", NULL, NULL},
    [ASYNC_BULK_STORE] = {"a", "bulk store", "store", "cp.async.bulk.commit_group",
                          "cp.async.bulk.wait_group"},
    [ASYNC_REMOTE_STORE] = {"an", "asynchronous store", "store", NULL, NULL},
    [ASYNC_PRODUCT] = {"a", "wgmma", "wgmma", "wgmma.commit_group", "wgmma.wait_group"},
};

static const char goes_on_silently[] =
    "from capability 8.0 on, a GPU goes on silently, with the old bytes or the new ones.";

static const char *preposition(enum async_kind kind, enum access_kind access)
{
    return access != ACCESS_READ ? "to" : kind == ASYNC_PRODUCT ? "that reads" : "from";
}

char *async_report_phrase(const struct access *access, const struct region *region,
                          uint64_t address)
{
    const struct async_operation *const operation = access->async;
    char *const element = wording_element(region, address);
    char *phrase = NULL;
    if (!operation)
        phrase =
            alloc_format("%s %s %s", access->frees ? "free" : finding_access_name(access->kind),
                         access->kind == ACCESS_ATOMIC ? "on" : "of", element);
    else if (operation->kind == ASYNC_PRODUCT)
        phrase = alloc_format("wgmma's read of %s", element);
    else
        phrase = alloc_format("%s %s %s", kinds[operation->kind].name,
                              preposition(operation->kind, access->kind), element);
    free(element);
    return phrase;
}

static const struct cuemu_site *site_of(const struct thread *thread, stamp_t stamp)
{
    return module_site(stamp_site_id(&plan_of(thread)->stamps, stamp));
}

static void relate_stamp(struct finding *finding, const struct thread *thread, const char *role,
                         stamp_t stamp, const char *message, const char *noun)
{
    const struct writer writer = race_writer(launch_of(thread), stamp);
    wording_writer(finding_relate(finding, role, writer.place, "%s %s", message, noun), &writer);
}

static void add_wait(struct text *hint, const struct hold *hold, unsigned left)
{
    const bool is_source = hold->kind == ASYNC_BULK_STORE && hold->access == ACCESS_READ;
    if (hold->kind == ASYNC_PIPELINE_COPY)
        text_addf(hint, "%s(%u)", kinds[hold->kind].wait, left);
    else
        text_addf(hint, "%s%s %u", kinds[hold->kind].wait, is_source ? ".read" : "", left);
}

static void relate_short_wait(struct finding *finding, const struct thread *issuer,
                              const struct hold *hold, const struct async_progress *progress)
{
    const struct place place = module_site_place(progress->wait);
    const unsigned left = progress->groups_left;
    if (progress->only_sources && hold->access != ACCESS_READ)
        wording_thread(finding_relate(finding, "wait", place,
                                      "with .read, this waits only until the source has been read"),
                       issuer);
    else if (hold->completion->number < progress->committed_before_wait &&
             hold->completion->number + left >= progress->committed_before_wait)
        wording_thread(finding_relate(finding, "wait", place,
                                      "this wait leaves %u group%s in flight", left,
                                      text_plural(left)),
                       issuer);
}

/* For a group that its thread has not waited for. That thread is known if it is in the cluster. */
static void explain_group(struct finding *finding, struct text *hint, const struct thread *thread,
                          const struct hold *hold)
{
    const struct thread *const issuer = holds_thread_of(thread, hold->issue);
    const uint32_t number = hold->completion->number;
    const struct async_progress progress = issuer
                                               ? async_progress_of(issuer, hold->kind)
                                               : (struct async_progress){.committed = number + 1};
    if (progress.committed == number) {
        text_addf(hint, "use %s and then ", kinds[hold->kind].commit);
        add_wait(hint, hold, 0);
        text_add(hint, ": a wait covers only what has been committed.");
        return;
    }
    /* Groups that were committed after the wait do not count for it. */
    const uint32_t committed = number < progress.committed_before_wait
                                   ? progress.committed_before_wait
                                   : progress.committed;
    const unsigned later = committed - number - 1;
    text_add(hint, "first wait with ");
    add_wait(hint, hold, later);
    if (hold->kind == ASYNC_PIPELINE_COPY)
        text_addf(hint, ", or for a group's copy wait_prior<%u>(group) or wait(group)", later);
    text_add(hint, ".");
    if (progress.wait && (progress.groups_left || progress.only_sources))
        relate_short_wait(finding, issuer, hold, &progress);
}

/* The instruction is mostly in a wrapper, whose line says little. */
static void relate_call(struct finding *finding, const struct thread *thread,
                        const struct hold *hold)
{
    const struct cuemu_site *const site = site_of(thread, hold->issue);
    if (hold->call && site && hold->call->line != site->line)
        finding_relate(finding, "call", module_site_place(hold->call),
                       "it was issued in this call");
}

static const char *late_wait_hint(const struct access *access, const struct hold *hold)
{
    if (hold->kind != ASYNC_PRODUCT)
        return "a wait covers only the thread that makes it. Put a barrier after the wait.";
    return access->async
               ? "free a stage only after that wait, and refill it only after every warpgroup that "
                 "reads it has freed it."
               : "a wait covers only the warp that makes it. Put a barrier after the wait.";
}

static void explain_hold(struct finding *finding, const struct thread *thread,
                         const struct access *access, const struct hold *hold)
{
    const struct completion *const completion = hold->completion->also ?: hold->completion;
    const char *const noun = kinds[hold->kind].short_name;
    const bool is_own = holds_thread_of(thread, hold->issue) == thread;
    struct text hint = {0};
    relate_stamp(finding, thread, "other-access", hold->issue,
                 completion->mbarrier || completion->waited ? "the thread has not waited for this"
                                                            : "nothing has waited for this",
                 noun);
    relate_call(finding, thread, hold);
    if (hold->access == ACCESS_READ)
        text_addf(&hint, "change what the %s reads only after the wait for it: ", noun);
    if (completion->mbarrier) {
        mbarrier_report_explain_phase(finding, &hint, thread, completion);
    } else if (completion->waited) {
        relate_stamp(finding, thread, "wait", completion->waited,
                     "nothing orders it after this wait for the", noun);
        text_add(&hint, late_wait_hint(access, hold));
    } else {
        explain_group(finding, &hint, thread, hold);
        if (!is_own)
            text_addf(&hint, " The %s that issues the %s must wait, and then pass a barrier.",
                      hold->kind == ASYNC_PRODUCT ? "warpgroup" : "thread", noun);
    }
    if (hold->access == ACCESS_READ && !access->async &&
        !ordering_is_before(thread, hold->issue, true))
        text_addf(&hint,
                  " If the %s is meant to read this write, put a barrier between the write and its "
                  "issue.",
                  noun);
    finding->hint = text_take(&hint);
}

void async_report_early(struct thread *thread, const struct access *access,
                        const struct held_byte *met)
{
    const struct hold *const hold = met->hold;
    const struct tally_key key = {.kind = FINDING_RACE,
                                  .severity = SEVERITY_ERROR,
                                  .site = access->site,
                                  .region = met->region,
                                  .other = site_of(thread, hold->issue)};
    if (access->kind != ACCESS_WRITE)
        thread->taint |= TAINT_VALUE;
    if (thread->taint & TAINT_ADDRESS || !findings_is_new(thread, &key))
        return;
    char *const phrase = async_report_phrase(access, met->region, met->address);
    struct finding *const finding =
        findings_create(thread, &key, "%s in %s memory races with %s %s %s it", phrase,
                        finding_space_name(met->region->space), kinds[hold->kind].article,
                        kinds[hold->kind].name, preposition(hold->kind, hold->access));
    wording_access(finding, access, met->region);
    finding->label = phrase;
    finding->hardware = alloc_string(goes_on_silently);
    explain_hold(finding, thread, access, hold);
    if (access->async)
        mbarrier_report_explain_late_copy(finding, access->async);
    /* A pipeline whose readers are out of step also refills a stage that is still being filled. */
    findings_list(thread, &key, finding)->is_side_effect =
        access->async && access->kind == ACCESS_WRITE && hold->access == ACCESS_WRITE &&
        hold->kind == ASYNC_BULK_LOAD;
    findings_show(thread, key.site, finding);
}

static char *exit_hint(const struct hold *hold)
{
    if (hold->kind == ASYNC_BULK_STORE)
        return alloc_string("before it exits, let the thread that issues the store use "
                            "cp.async.bulk.commit_group and then cp.async.bulk.wait_group.read 0.");
    if (hold->access == ACCESS_READ)
        return alloc_string("only the block that receives a copy can wait for it. Put a cluster "
                            "barrier after that wait, and before this block exits.");
    return alloc_string("let some thread of the block wait on the mbarrier for every copy that is "
                        "issued, or issue none past the end of the loop.");
}

void async_report_exit(struct thread *thread, const struct held_byte *met)
{
    const struct hold *const hold = met->hold;
    struct thread *const issuer = holds_thread_of(thread, hold->issue);
    const struct tally_key key = {.kind = FINDING_RACE,
                                  .severity = SEVERITY_ERROR,
                                  .site = site_of(thread, hold->issue),
                                  .region = met->region,
                                  .access = hold->access};
    if (!findings_is_new(issuer, &key))
        return;
    const bool reads = hold->access == ACCESS_READ;
    char *const element = wording_element(met->region, met->address);
    struct finding *const finding = findings_create(
        issuer, &key, "block " XYZ_FORMAT " exits while %s %s may still %s its shared memory",
        XYZ_ARGUMENTS(thread->block->index), kinds[hold->kind].article, kinds[hold->kind].name,
        reads ? "read" : "write to");
    wording_target(finding, met->region, met->address);
    findings_set_call(finding, hold->call);
    finding->label = alloc_format("%s %s", reads ? "reads" : "writes", element);
    finding->hardware = alloc_string("a GPU may give that memory to another block first.");
    finding->hint = exit_hint(hold);
    free(element);
    findings_submit(issuer, &key, finding);
}

void async_report_unfenced(const struct async_operation *operation, const struct region *region,
                           uint64_t address, stamp_t write)
{
    struct thread *const thread = operation->thread;
    const struct tally_key key = {.kind = FINDING_RACE,
                                  .severity = SEVERITY_ERROR,
                                  .site = operation->access.site,
                                  .region = region,
                                  .other = site_of(thread, write)};
    if (!findings_is_new(thread, &key))
        return;
    char *const phrase = async_report_phrase(&operation->access, region, address);
    struct finding *const finding =
        findings_create(thread, &key, "%s in %s memory follows a write with no proxy fence between",
                        phrase, finding_space_name(region->space));
    wording_access(finding, &operation->access, region);
    finding->label = phrase;
    relate_stamp(finding, thread, "other-access", write, "no fence.proxy.async comes after this",
                 "write");
    finding->hardware = alloc_string("a GPU goes on silently, and may read the old bytes.");
    finding->hint = alloc_format(
        "%s %s reads through the async proxy, which barriers do not reach. Let each thread that "
        "writes use fence.proxy.async.%s after its writes, and before the barrier.",
        kinds[operation->kind].article, kinds[operation->kind].name,
        region->space == CUEMU_SPACE_SHARED ? "shared::cta" : "global");
    findings_submit(thread, &key, finding);
}

void async_report_add_hint(struct text *hint, const struct conflict *conflict)
{
    const enum async_kind kind = conflict->access.async->kind;
    const char *const noun = kinds[kind].short_name;
    if (conflict->access.kind == ACCESS_READ)
        text_addf(
            hint,
            "the %s may read its source at any time until it has been waited for. Write the source "
            "before it or after the wait, with a barrier between if another thread writes it.",
            noun);
    else if (!(USES_READING >> conflict->other_use & 1))
        text_addf(hint,
                  "put a barrier between the write and the %s, or give each its own "
                  "bytes. If only one thread is meant to issue the %s, check that.",
                  noun, noun);
    else
        text_addf(hint,
                  "if the read is for the new bytes, %s. If it is for the old ones, issue the %s "
                  "only after "
                  "a barrier, or after a wait on an mbarrier at which every reader arrives.",
                  kinds[kind].wait
                      ? "the issuing thread must wait and then pass a barrier before it"
                      : "its thread must first wait on the mbarrier, as every reader must",
                  noun);
}
