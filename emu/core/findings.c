#include "core/findings.h"

#include "base/alloc.h"
#include "base/text.h"
#include "core/schedule.h"
#include "core/steps.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_CALLERS = 16 };

static uint64_t line_key(const struct cuemu_site *site)
{
    return site ? hash_string(site->line, site->file) : 0;
}

/* Interned strings are compared by address. Buffers made on one line of a program are one. */
uint64_t findings_object(const struct region *region)
{
    if (!region)
        return 0;
    return hash_number(hash_number((uintptr_t)region->name, region->allocated.line),
                       (uintptr_t)region->allocated.file + region->space);
}

static uint64_t key_with(const struct tally_key *key, enum severity severity)
{
    const uint64_t where = hash_number(line_key(key->site) + line_key(key->other), key->kind);
    return hash_number(hash_number(where, key->access), findings_object(key->region) + severity);
}

struct tally *findings_find(const struct thread *thread, const struct tally_key *key)
{
    return map_get(&launch_of(thread)->tally_by_key, key_with(key, key->severity));
}

static void count_thread(const struct thread *thread, const struct tally *tally)
{
    struct map *const counted = &thread->block->counted;
    struct thread_set *threads = map_get(counted, tally->key);
    if (!threads) {
        threads = alloc_zeroed(1, sizeof *threads);
        map_put(counted, tally->key, threads);
    }
    tally->finding->count += !thread_set_has(threads, thread->number);
    thread_set_add(threads, thread->number);
}

bool findings_is_new(struct thread *thread, const struct tally_key *key)
{
    struct launch *const launch = launch_of(thread);
    if (!checks_include(launch->plan.checks, key->kind))
        return false;
    steps_charge(STEPS_PER_REPORT);
    schedule_rerun_serially_if_parallel(launch);
    const struct tally *const tally = findings_find(thread, key);
    if (tally)
        count_thread(thread, tally);
    return !tally;
}

bool findings_is_unseen(const struct thread *thread, const struct tally_key *key)
{
    const struct launch *const launch = launch_of(thread);
    return checks_include(launch->plan.checks, key->kind) &&
           !map_get(&launch->tally_by_key, key_with(key, SEVERITY_WARNING)) &&
           !map_get(&launch->tally_by_key, key_with(key, SEVERITY_ERROR));
}

static void add_callers(struct finding *finding, const struct cuemu_frame *frame)
{
    uint64_t left_out = 0;
    for (; frame; frame = frame->parent) {
        if (finding->caller_count < MOST_CALLERS || !frame->parent)
            *APPEND(finding->callers, finding->caller_count) = module_site_place(frame->call);
        else
            left_out++;
    }
    if (left_out)
        finding_note(finding, "%" PRIu64 " more calls are left out.", left_out);
}

const struct cuemu_site *findings_kernel_call(void)
{
    const struct cuemu_frame *frame = cuemu_rt_running.frame;
    while (frame && frame->parent)
        frame = frame->parent;
    return frame ? frame->call : NULL;
}

void findings_set_call(struct finding *finding, const struct cuemu_site *call)
{
    finding->caller_count = 0;
    if (call)
        *APPEND(finding->callers, finding->caller_count) = module_site_place(call);
}

static bool may_miss_other_blocks(const struct tally_key *key)
{
    return key->kind == FINDING_DEADLOCK || (key->kind == FINDING_UNINITIALIZED && key->region &&
                                             key->region->space == CUEMU_SPACE_GLOBAL);
}

struct finding *findings_create(const struct thread *thread, const struct tally_key *key,
                                const char *format, ...)
{
    const struct launch *const launch = launch_of(thread);
    const struct cuemu_site *site = key->site;
    const struct cuemu_frame *frame =
        thread == here.thread ? cuemu_rt_running.frame : thread->calls;
    for (; site && site->flags & CUEMU_SITE_SYSTEM && frame; frame = frame->parent)
        site = frame->call;
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&message, format, arguments);
    va_end(arguments);
    const struct place place = site && site->file ? module_site_place(site)
                                                  : module_kernel_place(launch->plan.config.kernel);
    struct finding *const finding =
        finding_new(key->kind, key->severity, place, "%s", text_string(&message));
    text_free(&message);
    finding->kernel = intern(launch->plan.config.kernel->info->name);
    finding->launch = launch->plan.number;
    finding->has_thread = true;
    finding->block = thread->block->index;
    finding->thread = thread->index;
    finding->fold_key = hash_string(key_with(key, key->severity), finding->kernel);
    add_callers(finding, frame);
    if (launch->device->options.only_blocks && may_miss_other_blocks(key))
        finding_note(finding, "the blocks that --only-blocks leaves out may be the cause.");
    return finding;
}

struct tally *findings_list(struct thread *thread, const struct tally_key *key,
                            struct finding *finding)
{
    struct launch *const launch = launch_of(thread);
    const enum severity other = key->severity == SEVERITY_ERROR ? SEVERITY_WARNING : SEVERITY_ERROR;
    struct tally *const tally = alloc_zeroed(1, sizeof *tally);
    *tally = (struct tally){.finding = finding,
                            .key = key_with(key, key->severity),
                            .twin_key = key_with(key, other),
                            .object = findings_object(key->region),
                            .lines = {line_key(key->site), line_key(key->other)}};
    if (launch->plan.config.place.file)
        finding_relate(finding, "launch", launch->plan.config.place,
                       "in launch %" PRIu64 ", made here", finding->launch);
    *APPEND(launch->tallies, launch->tally_count) = tally;
    *APPEND(launch->findings.items, launch->findings.count) = finding;
    map_put(&launch->tally_by_key, tally->key, tally);
    finding->count--;
    count_thread(thread, tally);
    return tally;
}

void findings_show(struct thread *thread, const struct cuemu_site *site,
                   const struct finding *finding)
{
    const struct observer *const observer = &launch_of(thread)->observer;
    if (!observer->finding)
        return;
    schedule_note_place(thread == here.thread ? site : here.thread->site,
                        __builtin_frame_address(0));
    if (observer->finding(observer->context, thread, finding))
        schedule_stop(thread, site, STOP_OBSERVER);
}

void findings_submit(struct thread *thread, const struct tally_key *key, struct finding *finding)
{
    findings_show(thread, key->site, findings_list(thread, key, finding)->finding);
}

void findings_report(struct thread *thread, const struct tally_key *key, const char *message,
                     const char *hardware, const char *hint)
{
    if (!findings_is_new(thread, key))
        return;
    struct finding *const finding = findings_create(thread, key, "%s", message);
    finding->hardware = alloc_string(hardware);
    finding->hint = alloc_string(hint);
    findings_submit(thread, key, finding);
}

void findings_announce(struct thread *thread, const struct cuemu_site *site,
                       struct finding *finding)
{
    /* The launch keeps it, since one that is rewound never comes back here. */
    struct launch *const launch = launch_of(thread);
    if (launch->announced)
        finding_free(launch->announced);
    launch->announced = finding;
    findings_show(thread, site, finding);
}

void findings_set_status(const struct thread *thread, enum launch_status status)
{
    struct launch *const launch = launch_of(thread);
    schedule_rerun_serially_if_parallel(launch);
    if (launch->run.status == LAUNCH_OK)
        launch->run.status = status;
}

static bool has_plain_race(const struct launch *launch, uint64_t object)
{
    for (size_t i = 0; i < launch->tally_count; i++) {
        const struct tally *const race = launch->tallies[i];
        if (race->finding->kind == FINDING_RACE && race->finding->severity == SEVERITY_ERROR &&
            race->object == object && !race->is_side_effect)
            return true;
    }
    return false;
}

/* A read that comes before its write for want of a barrier is one bug, and that is the race. */
static bool is_explained(const struct launch *launch, const struct tally *tally)
{
    const struct finding *const finding = tally->finding;
    if (tally->is_side_effect)
        return has_plain_race(launch, tally->object);
    if (finding->kind == FINDING_RACE && finding->severity == SEVERITY_WARNING)
        return map_get(&launch->tally_by_key, tally->twin_key) != NULL;
    for (size_t i = 0; finding->kind == FINDING_UNINITIALIZED && i < launch->tally_count; i++) {
        const struct tally *const race = launch->tallies[i];
        const bool with_itself = race->lines[0] == race->lines[1];
        if (race->finding->kind == FINDING_RACE && race->finding->severity == SEVERITY_ERROR &&
            race->object == tally->object && !with_itself &&
            (race->lines[0] == tally->lines[0] || race->lines[1] == tally->lines[0]))
            return true;
    }
    return false;
}

void findings_conclude(struct launch *launch)
{
    launch->findings.count = 0;
    for (size_t i = 0; i < launch->tally_count; i++) {
        struct tally *const tally = launch->tallies[i];
        if (tally->conclude)
            tally->conclude(launch, tally);
        if (!is_explained(launch, tally))
            launch->findings.items[launch->findings.count++] = tally->finding;
    }
}

void findings_publish(struct launch *launch)
{
    size_t listed = 0;
    for (size_t i = 0; i < launch->tally_count && listed < launch->findings.count; i++) {
        struct tally *const tally = launch->tallies[i];
        if (tally->finding != launch->findings.items[listed])
            continue;
        finding_list_add(&launch->device->findings, tally->finding);
        tally->finding = NULL;
        listed++;
    }
    findings_clear(launch);
}

void findings_clear(struct launch *launch)
{
    for (size_t i = 0; i < launch->tally_count; i++) {
        if (launch->tallies[i]->finding)
            finding_free(launch->tallies[i]->finding);
        free(launch->tallies[i]);
    }
    if (launch->announced)
        finding_free(launch->announced);
    free(launch->tallies);
    free(launch->findings.items);
    launch->tallies = NULL;
    launch->tally_count = 0;
    launch->announced = NULL;
    launch->findings = (struct finding_list){0};
    map_free(&launch->tally_by_key, NULL);
}
