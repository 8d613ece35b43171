#include "check/async_copy.h"

#include "base/alloc.h"
#include "base/bits.h"
#include "check/ordering.h"
#include "check/race.h"
#include "check/shared.h"
#include "check/wording.h"
#include "core/findings.h"
#include "core/schedule.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_COPY = 16, MOST_BATCHES_LEFT = 8 };

const char async_copy_source_hint[] =
    "a copy may read its source until it has been waited for. Write the source before the copy or "
    "after the wait, with a barrier between if another thread writes it.";

static const char goes_on_silently[] =
    "from capability 8.0 on, a GPU goes on silently, with the old bytes or the new ones.";

struct async_copy {
    const struct cuemu_site *site;
    uint64_t address, size;
    uint64_t source, read_size;
    unsigned char bytes[LARGEST_COPY]; /* what was read */
    uint64_t batch;
    unsigned char written[LARGEST_COPY / 8]; /* which of its bytes the source had set */
};

/* One thread's copies in flight, oldest first. */
struct async_queue {
    struct async_copy *copies;
    size_t count, capacity;
    uint64_t committed; /* the number of batches, and so the number of the open one */
};

struct async_copies {
    uint16_t *issuers; /* for each shared byte in flight, 1 + the number of its thread */
    struct async_queue queues[];
};

static struct async_queue *queue_of(const struct thread *thread)
{
    struct async_copies **const copies = &check_block(thread->block)->run.async_copies;
    if (!*copies) {
        const struct launch_plan *const plan = plan_of(thread);
        *copies =
            alloc_zeroed(1, sizeof **copies + plan->block_threads * sizeof(struct async_queue));
        (*copies)->issuers = alloc_zeroed(plan->shared_storage_bytes + 1, sizeof(uint16_t));
    }
    return &(*copies)->queues[thread->number];
}

void async_copy_finish_block(struct block *block)
{
    struct async_copies *const copies = check_block(block)->run.async_copies;
    if (!copies)
        return;
    for (unsigned i = 0; i < block->worker->launch->plan.block_threads; i++)
        free(copies->queues[i].copies);
    free(copies->issuers);
    free(copies);
}

static bool is_tracked(const struct view *view)
{
    return view && view->written && view->region->space == CUEMU_SPACE_SHARED;
}

static uint16_t *issuers_at(const struct block *block, const struct target *target)
{
    const struct check_block *const check = check_block(block);
    return &check->run.async_copies->issuers[target->host - check->shared];
}

/* The latest of the queue's copies to this byte, or NULL. */
static struct async_copy *copy_to(const struct async_queue *queue, uint64_t address)
{
    for (size_t i = queue->count; i-- > 0;)
        if (address - queue->copies[i].address < queue->copies[i].size)
            return &queue->copies[i];
    return NULL;
}

static void remove_copies(struct async_queue *queue, size_t first, size_t count)
{
    queue->count -= count;
    memmove(&queue->copies[first], &queue->copies[first + count],
            (queue->count - first) * sizeof *queue->copies);
}

static void hold_back(struct thread *thread, struct async_copy copy, const struct target *target)
{
    struct async_queue *const queue = queue_of(thread);
    uint16_t *const issuers = issuers_at(thread->block, target);
    /* Replacing a copy to the same place bounds the queue of a thread that never waits. */
    const struct async_copy *const older = issuers[0] ? copy_to(queue, copy.address) : NULL;
    if (older && older->address == copy.address && older->size == copy.size)
        remove_copies(queue, (size_t)(older - queue->copies), 1);
    if (queue->count == queue->capacity) {
        queue->capacity = 2 * queue->capacity + 4;
        queue->copies = alloc_resize(queue->copies, queue->capacity, sizeof copy);
    }
    copy.batch = queue->committed;
    bits_copy(copy.written, 0, target->view->written, target->offset, copy.size);
    memcpy(copy.bytes, target->host, copy.read_size);
    queue->copies[queue->count++] = copy;
    bits_set(target->view->written, target->offset, copy.size, false);
    for (uint64_t i = 0; i < copy.size; i++)
        issuers[i] = thread->number + 1;
}

/* False, with no report, unless the bytes lie inside one shared object. */
static bool find_target(const struct thread *thread, uint64_t address, uint64_t size,
                        struct target *target)
{
    struct view *const view = shared_view(thread->block, address);
    if (!is_tracked(view) || !region_contains(view->region, address, size))
        return false;
    *target = access_target(view, address - view->region->base);
    return true;
}

void cuemu_rt_copy_issued(const struct cuemu_site *site, void *to, size_t size, const void *from,
                          size_t read_size)
{
    struct thread *const thread = schedule_caller(site);
    const struct async_copy copy = {.site = site,
                                    .address = (uintptr_t)to,
                                    .size = size,
                                    .source = (uintptr_t)from,
                                    .read_size = read_size};
    struct target target;
    if (checks_include(plan_of(thread)->checks, FINDING_RACE) && size <= LARGEST_COPY &&
        find_target(thread, copy.address, size, &target))
        hold_back(thread, copy, &target);
}

void cuemu_rt_commit_copies(const struct cuemu_site *site)
{
    const struct thread *const thread = schedule_caller(site);
    if (checks_include(plan_of(thread)->checks, FINDING_RACE))
        queue_of(thread)->committed++;
}

static void report_changed_source(struct thread *thread, const struct access *read,
                                  const struct region *region, stamp_t write)
{
    const struct launch *const launch = launch_of(thread);
    const struct tally_key key = {.kind = FINDING_RACE,
                                  .severity = SEVERITY_ERROR,
                                  .site = read->site,
                                  .region = region,
                                  .other = module_site(stamp_site_id(&launch->plan.stamps, write))};
    if (!findings_is_new(thread, &key))
        return;
    char *const element = wording_element(region, read->address);
    struct finding *const finding = findings_create(
        thread, &key, "asynchronous copy from %s in global memory races with a write to it",
        element);
    wording_access(finding, read, region);
    finding->label = alloc_format("copy from %s", element);
    const struct writer writer = race_writer(launch, write);
    wording_writer(finding_relate(finding, "other-access", writer.place,
                                  "this write comes before the wait for the copy"),
                   &writer);
    finding->hardware = alloc_string(goes_on_silently);
    finding->hint = alloc_string(async_copy_source_hint);
    free(element);
    findings_submit(thread, &key, finding);
}

/* A GPU may read the source as late as now. Recording that read finds the writes that nothing
 * orders against the wait, and what is left are those that surely came before it. */
static void read_source_again(struct thread *thread, const struct async_copy *copy)
{
    struct view *const view = access_known_view(thread, copy->source);
    if (!copy->read_size || !view || !view->pages || view->region->space != CUEMU_SPACE_GLOBAL ||
        view->region->is_freed || !region_contains(view->region, copy->source, copy->read_size))
        return;
    const uint64_t offset = copy->source - view->region->base;
    const struct target target = access_target(view, offset);
    const struct access read = {.site = copy->site,
                                .address = copy->source,
                                .size = copy->read_size,
                                .alignment = 1,
                                .kind = ACCESS_READ,
                                .use = USE_READ};
    access_record(thread, &read, &target);
    for (uint64_t i = 0; i < copy->read_size; i++) {
        const stamp_t write =
            target.host[i] != copy->bytes[i] ? shadow_last_write(view, offset + i) : 0;
        if (write && ordering_is_before(thread, write, false)) {
            report_changed_source(thread, &read, view->region, write);
            return;
        }
    }
}

static void complete(struct thread *thread, const struct async_copy *copy)
{
    const struct access write = {.site = copy->site,
                                 .address = copy->address,
                                 .size = copy->size,
                                 .alignment = 1,
                                 .kind = ACCESS_WRITE,
                                 .use = USE_WRITE};
    struct target target;
    if (!find_target(thread, copy->address, copy->size, &target))
        return;
    read_source_again(thread, copy);
    access_record(thread, &write, &target);
    schedule_settle(here.worker);
    bits_copy(target.view->written, target.offset, copy->written, 0, copy->size);
    memset(issuers_at(thread->block, &target), 0, copy->size * sizeof(uint16_t));
}

void cuemu_rt_wait_for_copies(const struct cuemu_site *site, size_t batches_left)
{
    struct thread *const thread = schedule_caller(site);
    if (!check_block(thread->block)->run.async_copies)
        return;
    struct async_queue *const queue = queue_of(thread);
    const size_t left = batches_left < MOST_BATCHES_LEFT ? batches_left : MOST_BATCHES_LEFT;
    size_t done = 0;
    for (; done < queue->count && queue->copies[done].batch + left < queue->committed; done++)
        complete(thread, &queue->copies[done]);
    if (done)
        remove_copies(queue, 0, done);
}

static char *wait_hint(const struct thread *reader, const struct thread *issuer,
                       const struct async_copy *copy)
{
    const uint64_t committed = queue_of(issuer)->committed;
    const char *const barrier =
        reader == issuer ? "" : " The thread that copies must wait, and then pass a barrier.";
    if (copy->batch == committed)
        return alloc_format("call __pipeline_commit() and then __pipeline_wait_prior(0): a wait "
                            "covers only committed copies.%s",
                            barrier);
    const unsigned long long later = committed - copy->batch - 1;
    return alloc_format("first call __pipeline_wait_prior(%llu), or for a group's copy "
                        "wait_prior<%llu>(group) or wait(group).%s",
                        later, later, barrier);
}

static void report_early_read(struct thread *thread, const struct access *read,
                              const struct region *region, const struct thread *issuer,
                              const struct async_copy *copy)
{
    const struct tally_key key = {.kind = FINDING_RACE,
                                  .severity = SEVERITY_ERROR,
                                  .site = read->site,
                                  .region = region,
                                  .other = copy->site};
    thread->taint |= TAINT_VALUE;
    if (!findings_is_new(thread, &key))
        return;
    char *const element =
        wording_element(region, read->address > copy->address ? read->address : copy->address);
    struct finding *const finding = findings_create(
        thread, &key, "read of %s in shared memory races with an asynchronous copy to it", element);
    wording_access(finding, read, region);
    finding->label = alloc_format("read of %s", element);
    wording_thread(finding_relate(finding, "other-access", module_site_place(copy->site),
                                  "nothing has waited for this copy"),
                   issuer);
    finding->hardware = alloc_string(goes_on_silently);
    finding->hint = wait_hint(thread, issuer, copy);
    free(element);
    findings_submit(thread, &key, finding);
}

bool async_copy_check_read(struct thread *thread, const struct access *read,
                           const struct target *target)
{
    const struct block *const block = thread->block;
    if (!check_block(block)->run.async_copies || !is_tracked(target->view))
        return false;
    const uint16_t *const issuers = issuers_at(block, target);
    for (uint64_t i = 0; i < read->size; i++) {
        const struct thread *const issuer = issuers[i] ? &block->threads[issuers[i] - 1] : NULL;
        const struct async_copy *const copy =
            issuer ? copy_to(queue_of(issuer), read->address + i) : NULL;
        if (copy) {
            report_early_read(thread, read, target->view->region, issuer, copy);
            return true;
        }
    }
    return false;
}
