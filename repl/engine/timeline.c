#include "repl/engine/timeline.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum action_kind { ACTION_POKE, ACTION_POKE_STACK, ACTION_LOCK, ACTION_UNLOCK };

struct action {
    uint64_t serial;
    uint64_t number; /* done on arriving at this event */
    enum action_kind kind;
    struct thread_id who;
    uint64_t address; /* in a stack, the distance from its top: stacks move between runs */
    void *bytes;
    size_t size;
};

struct track {
    struct thread_id who;
    bool is_open;
    const struct cuemu_site *last_step;
    const struct cuemu_frame *last_calls;
};

struct timeline_state {
    struct observer observer;
    event_filter *filter;
    void *context;
    uint64_t limit;
    bool is_open; /* a thread has been */

    struct map tracks; /* by thread */
    const struct thread *last_thread;
    struct track *last_track;

    struct action *actions; /* in the order of their events */
    size_t action_count, actions_done;
    uint64_t actions_made;
    bool locked;
    struct thread_id lock;
};

volatile sig_atomic_t timeline_interrupted;

static void reset_track(struct track *track, const struct thread *thread)
{
    struct thread_view view;
    thread_view(thread, &view);
    *track = (struct track){.who = {view.block_number, view.thread_number}};
}

static struct track *track_of(struct timeline_state *state, const struct thread *thread)
{
    if (thread == state->last_thread)
        return state->last_track;
    struct track *track = map_get(&state->tracks, (uintptr_t)thread);
    if (!track) {
        track = alloc_zeroed(1, sizeof *track);
        reset_track(track, thread);
        map_put(&state->tracks, (uintptr_t)thread, track);
    }
    state->last_thread = thread;
    state->last_track = track;
    return track;
}

/* In code without line calls, the accesses that follow each other on a line are one visit to it. */
static bool begins_line(struct track *track, enum event_kind kind, const struct cuemu_site *site)
{
    const struct cuemu_site *last = track->last_step;
    track->last_step = site;
    track->last_calls = cuemu_rt_running.frame;
    return kind == EVENT_LINE || !last || last->line != site->line || site->order <= last->order;
}

static bool announce(struct timeline *timeline, enum event_kind kind, const struct thread *thread,
                     const struct cuemu_site *site)
{
    struct timeline_state *state = timeline->state;
    struct event *event = &timeline->now;
    struct track *track = track_of(state, thread);
    if (kind == EVENT_START || kind == EVENT_FINDING) {
        struct track fresh;
        reset_track(&fresh, thread);
        if (kind == EVENT_START || !thread_id_equals(fresh.who, track->who))
            *track = fresh;
    }
    event->number++;
    event->kind = kind;
    event->who = track->who;
    event->site = site;
    event->calls = site ? cuemu_rt_running.frame : NULL;
    event->is_step = site && !(site->flags & CUEMU_SITE_SYSTEM) &&
                     (kind == EVENT_LINE || (!timeline->has_lines && kind != EVENT_LOOP));
    event->stays = event->is_step && site == track->last_step &&
                   !(site->flags & CUEMU_SITE_ENTRY) && event->calls == track->last_calls;
    event->begins_line = event->is_step && begins_line(track, kind, site);
    event->opens_thread =
        !track->is_open && (timeline->has_lines ? event->is_step : kind == EVENT_START);
    event->opens_launch = event->opens_thread && !state->is_open;
    if (event->opens_thread)
        track->is_open = state->is_open = true;
    bool is_wanted = state->filter && state->filter(state->context, event);
    if (timeline_interrupted) {
        /* An event can be found again, so it is a better place to stop than the core's own. */
        launch_device(timeline->launch)->interrupt = 0;
        if (site)
            return true;
    }
    return is_wanted || event->number >= state->limit;
}

static bool on_start(void *context, struct thread *thread)
{
    return announce(context, EVENT_START, thread, NULL);
}

static bool on_line(void *context, struct thread *thread, const struct cuemu_site *site)
{
    return announce(context, site->flags & CUEMU_SITE_LINE ? EVENT_LINE : EVENT_LOOP, thread, site);
}

static bool on_access(void *context, struct thread *thread, const struct access_event *access)
{
    struct timeline *timeline = context;
    timeline->now.access = *access;
    timeline->now.owner = thread_shared_owner(thread, access->address);
    return announce(timeline, EVENT_ACCESS, thread, access->site);
}

static bool on_barrier(void *context, struct thread *thread, const struct cuemu_site *site,
                       bool last)
{
    struct timeline *timeline = context;
    timeline->now.ends_barrier = last;
    return announce(timeline, EVENT_BARRIER, thread, site);
}

static bool on_finding(void *context, struct thread *thread, const struct finding *finding)
{
    struct timeline *timeline = context;
    timeline->now.finding = finding;
    if (timeline->furthest_result <= timeline->now.number)
        timeline->furthest_result = timeline->now.number + 1;
    return announce(timeline, EVENT_FINDING, thread, NULL);
}

static bool on_exit_thread(void *context, struct thread *thread)
{
    return announce(context, EVENT_EXIT, thread, NULL);
}

void timeline_open(struct timeline *timeline, struct launch *launch)
{
    const struct kernel *kernel = launch_config_of(launch)->kernel;
    struct timeline_state *state = alloc_zeroed(1, sizeof *state);
    state->observer = (struct observer){timeline,   on_start,   on_line,       on_access,
                                        on_barrier, on_finding, on_exit_thread};
    *timeline = (struct timeline){
        .launch = launch,
        .has_lines = (kernel->info->traits | kernel->unit->traits) & CUEMU_TRAIT_LINES,
        .state = state,
    };
    launch_observe(launch, &state->observer);
}

static void forget_actions_from(struct timeline_state *state, size_t first)
{
    while (state->action_count > first)
        free(state->actions[--state->action_count].bytes);
}

void timeline_close(struct timeline *timeline)
{
    static const struct observer nobody;
    launch_observe(timeline->launch, &nobody);
    forget_actions_from(timeline->state, 0);
    free(timeline->state->actions);
    map_free(&timeline->state->tracks, free);
    free(timeline->state);
    *timeline = (struct timeline){0};
}

struct thread *timeline_thread(const struct timeline *timeline, struct thread_id who)
{
    return timeline->launch ? launch_thread(timeline->launch, who.block, who.thread) : NULL;
}

enum thread_state timeline_thread_state(const struct timeline *timeline, struct thread_id who)
{
    const struct thread *thread = timeline_thread(timeline, who);
    struct thread_view view = {.state = THREAD_EXITED};
    if (thread)
        thread_view(thread, &view);
    return view.state;
}

static bool perform(struct timeline *timeline, const struct action *action)
{
    struct timeline_state *state = timeline->state;
    struct thread *thread = timeline_thread(timeline, action->who);
    if (action->kind == ACTION_LOCK || action->kind == ACTION_UNLOCK) {
        state->locked = action->kind == ACTION_LOCK;
        state->lock = action->who;
        launch_run_only(timeline->launch, state->locked ? thread : NULL);
        return true;
    }
    uint64_t address = action->address;
    if (action->kind == ACTION_POKE_STACK) {
        struct thread_view view;
        thread_view(thread, &view);
        address = view.stack_high - address;
    }
    return launch_poke(timeline->launch, thread, address, action->bytes, action->size);
}

static void perform_due(struct timeline *timeline)
{
    struct timeline_state *state = timeline->state;
    while (state->actions_done < state->action_count &&
           state->actions[state->actions_done].number <= timeline->now.number)
        perform(timeline, &state->actions[state->actions_done++]);
}

/* What was to come no longer follows from the past, so it is forgotten. */
static void record(struct timeline *timeline, struct action action)
{
    struct timeline_state *state = timeline->state;
    forget_actions_from(state, state->actions_done);
    timeline->furthest_result = 0;
    action.serial = ++state->actions_made;
    action.number = timeline->now.number;
    *APPEND(state->actions, state->action_count) = action;
    state->actions_done++;
}

uint64_t timeline_past(const struct timeline *timeline, uint64_t number)
{
    const struct timeline_state *state = timeline->state;
    for (size_t i = state->action_count; i-- > 0;)
        if (state->actions[i].number < number)
            return state->actions[i].serial;
    return 0;
}

static void set_threadless_event(struct event *event, enum event_kind kind)
{
    event->number += kind != EVENT_INTERRUPT;
    event->kind = kind;
    event->site = NULL;
    event->is_step = event->begins_line = event->opens_thread = event->opens_launch = false;
}

static void resume(struct timeline *timeline)
{
    struct event *now = &timeline->now;
    switch (launch_resume(timeline->launch)) {
    case STOP_OBSERVER:
        break;
    case STOP_INTERRUPT:
        launch_device(timeline->launch)->interrupt = 0;
        set_threadless_event(now, EVENT_INTERRUPT);
        break;
    case STOP_BLOCKED:
        set_threadless_event(now, EVENT_BLOCKED);
        now->who = timeline->state->lock;
        break;
    case STOP_END:
        set_threadless_event(now, EVENT_END);
        timeline->furthest_result = now->number;
        break;
    }
    perform_due(timeline);
}

void timeline_advance(struct timeline *timeline, event_filter *filter, void *context,
                      uint64_t limit)
{
    struct timeline_state *state = timeline->state;
    const struct event *now = &timeline->now;
    state->filter = filter;
    state->context = context;
    while (now->kind != EVENT_END && now->number < limit) {
        state->limit = limit;
        if (state->actions_done < state->action_count &&
            state->actions[state->actions_done].number < limit)
            state->limit = state->actions[state->actions_done].number;
        resume(timeline);
        if (now->number < state->limit || now->kind == EVENT_BLOCKED || timeline_interrupted ||
            (filter && filter(context, now)))
            return;
    }
}

static void rewind_launch(struct timeline *timeline)
{
    struct timeline_state *state = timeline->state;
    launch_rewind(timeline->launch);
    launch_run_only(timeline->launch, NULL);
    timeline->now = (struct event){0};
    state->actions_done = 0;
    state->locked = state->is_open = false;
    state->last_thread = NULL;
    perform_due(timeline);
}

bool timeline_seek(struct timeline *timeline, uint64_t number)
{
    const struct event *now = &timeline->now;
    if (number < now->number || (number == now->number && now->kind == EVENT_INTERRUPT))
        rewind_launch(timeline);
    while (now->number < number && now->kind != EVENT_END) {
        timeline_advance(timeline, NULL, NULL, number);
        if (timeline_interrupted)
            return false;
    }
    return true;
}

/* Whether it got there without Ctrl-C. */
static bool advance_despite_interrupts(struct timeline *timeline, event_filter *filter,
                                       void *context, uint64_t number)
{
    bool was_interrupted = false;
    while (timeline->now.number < number && timeline->now.kind != EVENT_END) {
        timeline_advance(timeline, filter, context, number);
        was_interrupted |= timeline_interrupted;
        timeline_interrupted = 0;
    }
    return !was_interrupted;
}

bool timeline_replay(struct timeline *timeline, event_filter *filter, void *context)
{
    const uint64_t present = timeline->now.number;
    rewind_launch(timeline);
    return advance_despite_interrupts(timeline, filter, context, present);
}

/* False if the launch ended, or the visitor had seen enough, before that event. */
static bool visit_until(struct timeline *timeline, event_filter *filter, event_filter *visit,
                        void *context, uint64_t limit)
{
    const struct event *now = &timeline->now;
    while (now->number < limit && now->kind != EVENT_END && !timeline_interrupted) {
        timeline_advance(timeline, filter, context, limit);
        const bool has_thread =
            now->kind != EVENT_END && now->kind != EVENT_BLOCKED && now->kind != EVENT_INTERRUPT;
        if (has_thread && filter(context, now) && !visit(context, now))
            return false;
    }
    return now->number == limit;
}

bool timeline_scan(struct timeline *timeline, event_filter *filter, event_filter *visit,
                   void *context)
{
    const struct timeline_state *state = timeline->state;
    const uint64_t present = timeline->now.number, furthest_result = timeline->furthest_result;
    const uint64_t last_action =
        state->action_count ? state->actions[state->action_count - 1].number : 0;
    const uint64_t shown = launch_skip_output(timeline->launch, UINT64_MAX);
    rewind_launch(timeline);
    if (visit_until(timeline, filter, visit, context,
                    last_action > present ? last_action : present)) {
        launch_run_only(timeline->launch, NULL);
        visit_until(timeline, filter, visit, context, TIMELINE_NO_LIMIT);
    }
    const bool is_complete = !timeline_interrupted;
    timeline_interrupted = 0;
    if (timeline->now.number >= present)
        rewind_launch(timeline);
    advance_despite_interrupts(timeline, NULL, NULL, present);
    launch_skip_output(timeline->launch, shown);
    timeline->furthest_result = furthest_result;
    return is_complete;
}

void timeline_restart(struct timeline *timeline)
{
    if (timeline->now.kind == EVENT_BEGIN)
        return;
    forget_actions_from(timeline->state, 0);
    rewind_launch(timeline);
    launch_skip_output(timeline->launch, 0);
    timeline->furthest_result = 0;
}

bool timeline_poke(struct timeline *timeline, struct thread_id who, uint64_t address,
                   const void *bytes, size_t size, struct error *error)
{
    if (timeline->now.kind == EVENT_INTERRUPT)
        return FAIL(error, "the launch stopped in the middle of a line; step before changing it");
    struct action action = {
        .kind = ACTION_POKE, .who = who, .address = address, .bytes = malloc(size), .size = size};
    if (!action.bytes)
        return FAIL(error, "no memory to remember a change of %zu bytes", size);
    memcpy(action.bytes, bytes, size);
    const struct thread *thread = timeline_thread(timeline, who);
    struct thread_view view = {0};
    if (thread)
        thread_view(thread, &view);
    if (address >= view.stack_low && address < view.stack_high) {
        action.kind = ACTION_POKE_STACK;
        action.address = view.stack_high - address;
    }
    if (!perform(timeline, &action)) {
        free(action.bytes);
        return FAIL(error, "cannot write memory at address 0x%llx", (unsigned long long)address);
    }
    record(timeline, action);
    return true;
}

void timeline_run_only(struct timeline *timeline, const struct thread_id *who)
{
    struct timeline_state *state = timeline->state;
    for (size_t i = state->actions_done; i < state->action_count; i++)
        if (state->actions[i].kind == ACTION_LOCK || state->actions[i].kind == ACTION_UNLOCK) {
            forget_actions_from(state, i);
            timeline->furthest_result = 0;
        }
    if (who ? state->locked && thread_id_equals(*who, state->lock) : !state->locked)
        return;
    /* A choice must be made at an event, to be made there again. */
    if (timeline->now.kind == EVENT_INTERRUPT)
        timeline_seek(timeline, timeline->now.number);
    struct action action = {.kind = who ? ACTION_LOCK : ACTION_UNLOCK};
    if (who)
        action.who = *who;
    perform(timeline, &action);
    record(timeline, action);
}
