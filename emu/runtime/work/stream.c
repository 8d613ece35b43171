#include "runtime/work/stream.h"

#include "base/alloc.h"
#include "runtime/state/handle.h"
#include "runtime/state/host_visible.h"
#include "runtime/state/program.h"
#include "runtime/work/capture.h"
#include "runtime/work/imports.h"
#include "runtime/work/queue.h"
#include "runtime/work/transfer.h"

#include <stdlib.h>

/* What a stream's policy reads as until it is set. */
#define NO_POLICY ((enum cudaSynchronizationPolicy) - 1)

static struct stream legacy = {.kind = STREAM_LEGACY, .id = 1, .policy = NO_POLICY};
static struct work_clock blocking; /* what the default stream's next work has to wait for */
static unsigned live_counts[STREAM_KIND_COUNT];
static bool has_made_non_blocking;
static __thread cudaStream_t own_handle;

static bool is_own(cudaStream_t handle)
{
    return handle == cudaStreamPerThread || (!handle && call_is_per_thread());
}

static void release(void *object)
{
    struct stream *const stream = object;
    capture_drop_stream(stream);
    live_counts[stream->kind]--;
    work_clock_free(&stream->clock);
    free(stream);
}

static cudaStream_t new_stream(unsigned flags, int priority)
{
    static uint64_t last_id = 1;
    struct stream *const stream = alloc_zeroed(1, sizeof *stream);
    stream->id = ++last_id;
    stream->policy = NO_POLICY;
    stream->kind = flags & cudaStreamNonBlocking ? STREAM_NON_BLOCKING : STREAM_BLOCKING;
    stream->flags = flags;
    stream->priority = priority;
    live_counts[stream->kind]++;
    has_made_non_blocking |= stream->kind == STREAM_NON_BLOCKING;
    return handle_new(HANDLE_STREAM, stream, release);
}

struct stream *stream_get(cudaStream_t handle)
{
    if (!is_own(handle))
        return !handle || handle == cudaStreamLegacy ? &legacy : handle_get(HANDLE_STREAM, handle);
    if (!handle_peek(HANDLE_STREAM, own_handle))
        own_handle = new_stream(cudaStreamDefault, 0);
    return handle_peek(HANDLE_STREAM, own_handle);
}

cudaError_t stream_check(cudaStream_t handle)
{
    return stream_get(handle) ? cudaSuccess : HANDLE_ERROR;
}

/* What the stream's next work comes after, for the caller to free. */
static struct work_clock start_of(const struct stream *stream)
{
    struct work_clock clock = {0};
    work_clock_join(&clock, &stream->clock);
    if (stream->kind != STREAM_NON_BLOCKING)
        work_clock_join(&clock, stream->kind == STREAM_LEGACY ? &blocking : &legacy.clock);
    return clock;
}

/* Takes the clock. */
static void advance(struct stream *stream, struct work_clock clock)
{
    work_clock_free(&stream->clock);
    stream->clock = clock;
    if (stream->kind == STREAM_BLOCKING)
        work_clock_join(&blocking, &clock);
    if (stream->kind == STREAM_LEGACY)
        work_clock_free(&blocking);
}

/* Whether a non-blocking stream may ever run beside the default stream. */
static bool may_make_non_blocking(void)
{
    static enum { UNREAD, NO, YES } is_imported;
    if (is_imported == UNREAD)
        is_imported = imports_mention("cudaStreamCreateWith") ? YES : NO;
    return is_imported == YES || has_made_non_blocking;
}

static enum overlap overlap_of(const struct stream *stream)
{
    if (live_counts[STREAM_NON_BLOCKING] > 0)
        return OVERLAP_NOW;
    if (stream->kind == STREAM_LEGACY)
        return may_make_non_blocking() ? OVERLAP_LATER : OVERLAP_NEVER;
    return live_counts[STREAM_BLOCKING] > 1 ? OVERLAP_NOW : OVERLAP_LATER;
}

static cudaError_t issue(struct stream *stream, const struct operation *operation)
{
    struct work_clock clock = start_of(stream);
    struct operation staged = *operation;
    cudaError_t status = cudaSuccess;
    const bool is_late = !work_clock_is_done(&clock);
    /* What runs at once is checked as it runs. */
    if (is_late || operation->type == cudaGraphNodeTypeKernel)
        status = operation_check(operation);
    if (status == cudaSuccess && is_late && operation->type == cudaGraphNodeTypeMemcpy)
        status = transfer_stage(&staged.copy);
    if (status == cudaSuccess)
        status = graph_issue(&staged, &clock, overlap_of(stream));
    advance(stream, clock);
    const cudaError_t run_status = queue_run_added();
    return status ?: run_status;
}

/* A program may set the variable itself, before its first launch. */
static bool launches_block(void)
{
    static enum { UNREAD, NO, YES } setting;
    if (setting == UNREAD) {
        const char *const value = getenv("CUDA_LAUNCH_BLOCKING");
        setting = value && strtol(value, NULL, 10) != 0 ? YES : NO;
    }
    const bool may_hide_race = host_visible_exists() || live_counts[STREAM_NON_BLOCKING] > 0 ||
                               live_counts[STREAM_BLOCKING] > 1;
    if (setting == YES && may_hide_race)
        device_unchecked(program_device(), FINDING_RACE,
                         "CUDA_LAUNCH_BLOCKING makes each launch a wait, so waits that are missing "
                         "after one are not found");
    return setting == YES;
}

cudaError_t stream_submit(cudaStream_t handle, const struct operation *operation)
{
    struct stream *const stream = stream_get(handle);
    if (!stream)
        return HANDLE_ERROR;
    if (stream->capture)
        return capture_add(stream, operation);
    const bool blocks =
        (operation->type == cudaGraphNodeTypeKernel || operation->type == cudaGraphNodeTypeGraph) &&
        launches_block();
    const cudaError_t status = capture_check_idle(stream) ?: issue(stream, operation);
    return status == cudaSuccess && blocks ? stream_wait(handle) : status;
}

cudaError_t stream_submit_nothing(cudaStream_t handle)
{
    const struct stream *const stream = stream_get(handle);
    if (!stream)
        return HANDLE_ERROR;
    return stream->capture
               ? cudaSuccess
               : stream_submit(handle, &(struct operation){.type = cudaGraphNodeTypeEmpty});
}

static int clamp_priority(int priority)
{
    if (priority > STREAM_LEAST_PRIORITY)
        return STREAM_LEAST_PRIORITY;
    return priority < STREAM_GREATEST_PRIORITY ? STREAM_GREATEST_PRIORITY : priority;
}

cudaError_t stream_create(cudaStream_t *stream, unsigned flags, int priority)
{
    return VALID(flags <= cudaStreamNonBlocking)
               ?: GIVE(stream, new_stream(flags, clamp_priority(priority)));
}

cudaError_t stream_destroy(cudaStream_t handle)
{
    if (!handle || handle == cudaStreamLegacy || handle == cudaStreamPerThread)
        return call_misuse(HANDLE_ERROR, NULL,
                           "is given a default stream, which cannot be destroyed");
    return handle_destroy(HANDLE_STREAM, handle);
}

cudaError_t stream_check_waitable(cudaStream_t handle)
{
    return stream_check(handle) ?: capture_check_idle(stream_get(handle));
}

/* The default stream's wait covers the other blocking streams. Theirs is not held up by it, but no
 * race with its work is reported afterwards, since a GPU may wait for that too. */
static cudaError_t wait_or_query(const struct stream *stream, bool waits)
{
    struct work_clock all = start_of(stream);
    const struct work_clock *const goal = stream->kind == STREAM_LEGACY ? &all : &stream->clock;
    if (waits)
        queue_wait(goal);
    const bool is_done = waits || queue_query(goal);
    if (is_done && work_clock_is_done(&all))
        queue_wait(&all);
    work_clock_free(&all);
    return is_done ? call_waited() : cudaErrorNotReady;
}

cudaError_t stream_wait(cudaStream_t handle)
{
    return stream_check_waitable(handle) ?: wait_or_query(stream_get(handle), true);
}

cudaError_t stream_query(cudaStream_t handle)
{
    return stream_check_waitable(handle) ?: wait_or_query(stream_get(handle), false);
}

static bool is_valid_window(struct cudaAccessPolicyWindow window)
{
    return window.hitRatio >= 0 && window.hitRatio <= 1;
}

cudaError_t stream_set_attribute(struct stream *stream, cudaStreamAttrID attribute,
                                 const cudaStreamAttrValue *value)
{
    if (attribute == cudaStreamAttributeAccessPolicyWindow &&
        is_valid_window(value->accessPolicyWindow))
        stream->window = value->accessPolicyWindow;
    else if (attribute == cudaStreamAttributeSynchronizationPolicy)
        stream->policy = value->syncPolicy;
    else if (attribute == cudaStreamAttributePriority)
        stream->priority = clamp_priority(value->priority);
    else
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

cudaError_t stream_get_attribute(const struct stream *stream, cudaStreamAttrID attribute,
                                 cudaStreamAttrValue *value)
{
    if (attribute == cudaStreamAttributeAccessPolicyWindow)
        value->accessPolicyWindow = stream->window;
    else if (attribute == cudaStreamAttributeSynchronizationPolicy)
        value->syncPolicy = stream->policy;
    else if (attribute == cudaStreamAttributePriority)
        value->priority = stream->priority;
    else
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

cudaError_t stream_copy_attributes(struct stream *to, const struct stream *from)
{
    to->window = from->window;
    to->policy = from->policy;
    to->priority = from->priority;
    return cudaSuccess;
}
