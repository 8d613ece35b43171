#include "runtime/work/stream.h"

#include "base/alloc.h"
#include "runtime/state/handle.h"
#include "runtime/state/host_visible.h"
#include "runtime/state/life.h"
#include "runtime/work/capture.h"
#include "runtime/work/imports.h"
#include "runtime/work/queue.h"
#include "runtime/work/transfer.h"

#include <stdlib.h>

/* What a stream's policy reads as until it is set. */
#define NO_POLICY ((enum cudaSynchronizationPolicy) - 1)

static struct stream legacy = {.bond = STREAM_LEGACY, .id = 1, .policy = NO_POLICY};
static struct horizon blocking; /* what the default stream's next work has to wait for */
static unsigned live_counts[STREAM_FREE + 1];
static bool has_made_free_stream;
static __thread cudaStream_t own_handle;

static bool is_own(cudaStream_t handle)
{
    return handle == cudaStreamPerThread || (!handle && call_is_per_thread());
}

static void release(void *object)
{
    struct stream *const stream = object;
    capture_drop_stream(stream);
    live_counts[stream->bond]--;
    horizon_free(&stream->horizon);
    free(stream);
}

static cudaStream_t new_stream(unsigned flags, int priority)
{
    static uint64_t last_id = 1;
    struct stream *const stream = alloc_zeroed(1, sizeof *stream);
    stream->id = ++last_id;
    stream->policy = NO_POLICY;
    stream->bond = flags & cudaStreamNonBlocking ? STREAM_FREE : STREAM_BLOCKING;
    stream->flags = flags;
    stream->priority = priority;
    live_counts[stream->bond]++;
    has_made_free_stream |= stream->bond == STREAM_FREE;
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
static struct horizon start_of(const struct stream *stream)
{
    struct horizon horizon = {0};
    horizon_join(&horizon, &stream->horizon);
    if (stream->bond != STREAM_FREE)
        horizon_join(&horizon, stream->bond == STREAM_LEGACY ? &blocking : &legacy.horizon);
    return horizon;
}

/* Takes the horizon. */
static void advance(struct stream *stream, struct horizon horizon)
{
    horizon_free(&stream->horizon);
    stream->horizon = horizon;
    if (stream->bond == STREAM_BLOCKING)
        horizon_join(&blocking, &horizon);
    if (stream->bond == STREAM_LEGACY)
        horizon_free(&blocking);
}

/* Whether a non-blocking stream may ever run beside the default stream. */
static bool may_make_free_streams(void)
{
    static enum { UNREAD, NO, YES } is_imported;
    if (is_imported == UNREAD)
        is_imported = imports_mention("cudaStreamCreateWith") ? YES : NO;
    return is_imported == YES || has_made_free_stream;
}

static enum overlap overlap_of(const struct stream *stream)
{
    if (live_counts[STREAM_FREE] > 0)
        return OVERLAP_NOW;
    if (stream->bond == STREAM_LEGACY)
        return may_make_free_streams() ? OVERLAP_LATER : OVERLAP_NEVER;
    return live_counts[STREAM_BLOCKING] > 1 ? OVERLAP_NOW : OVERLAP_LATER;
}

static cudaError_t issue(struct stream *stream, const struct operation *operation)
{
    struct horizon horizon = start_of(stream);
    struct operation staged = *operation;
    cudaError_t status = cudaSuccess;
    const bool is_late = !horizon_is_done(&horizon);
    /* What runs at once is checked as it runs. */
    if (is_late || operation->type == cudaGraphNodeTypeKernel)
        status = operation_check(operation);
    if (status == cudaSuccess && is_late && operation->type == cudaGraphNodeTypeMemcpy)
        status = transfer_stage(&staged.copy);
    if (status == cudaSuccess)
        status = graph_issue(&staged, &horizon, overlap_of(stream));
    advance(stream, horizon);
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
    const bool may_hide_race =
        reachable_exists() || live_counts[STREAM_FREE] > 0 || live_counts[STREAM_BLOCKING] > 1;
    if (setting == YES && may_hide_race)
        device_unchecked(life_device(), FINDING_RACE,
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
    return capture_check_idle(stream) ?: issue(stream, operation) ?: blocks ? stream_wait(handle) : cudaSuccess;
}

cudaError_t stream_submit_nothing(cudaStream_t handle)
{
    return stream_check(handle)
               ?: stream_get(handle)->capture
                  ? cudaSuccess
                  : stream_submit(handle, &(struct operation){.type = cudaGraphNodeTypeEmpty});
}

static int clamp_priority(int priority)
{
    if (priority > STREAM_LEAST_PRIORITY)
        return STREAM_LEAST_PRIORITY;
    return priority < STREAM_GREATEST_PRIORITY ? STREAM_GREATEST_PRIORITY : priority;
}

static cudaError_t create(cudaStream_t *stream, unsigned flags, int priority)
{
    return VALID(flags <= cudaStreamNonBlocking)
               ?: GIVE(stream, new_stream(flags, clamp_priority(priority)));
}

static cudaError_t destroy(cudaStream_t handle)
{
    if (!handle || handle == cudaStreamLegacy || handle == cudaStreamPerThread)
        return call_misuse(HANDLE_ERROR, NULL,
                           "is given a default stream, which cannot be destroyed");
    return handle_destroy(HANDLE_STREAM, handle);
}

static cudaError_t check_waitable(cudaStream_t handle)
{
    return stream_check(handle) ?: capture_check_idle(stream_get(handle));
}

/* The default stream's wait covers the other blocking streams. Theirs is not held up by it, but no
 * race with its work is reported afterwards, since a GPU may wait for that too. */
static cudaError_t wait_or_query(const struct stream *stream, bool waits)
{
    struct horizon all = start_of(stream);
    const struct horizon *const goal = stream->bond == STREAM_LEGACY ? &all : &stream->horizon;
    const bool is_done = waits ? (queue_wait(goal), true) : queue_query(goal);
    if (is_done && horizon_is_done(&all))
        queue_wait(&all);
    horizon_free(&all);
    return is_done ? call_waited() : cudaErrorNotReady;
}

cudaError_t stream_wait(cudaStream_t handle)
{
    return check_waitable(handle) ?: wait_or_query(stream_get(handle), true);
}

static cudaError_t set_window(struct stream *stream, struct cudaAccessPolicyWindow window)
{
    return VALID(window.hitRatio >= 0 && window.hitRatio <= 1) ?: GIVE(&stream->window, window);
}

static cudaError_t set_attribute(struct stream *stream, cudaStreamAttrID attribute,
                                 const cudaStreamAttrValue *value)
{
    if (attribute == cudaStreamAttributeAccessPolicyWindow)
        return set_window(stream, value->accessPolicyWindow);
    if (attribute == cudaStreamAttributeSynchronizationPolicy)
        stream->policy = value->syncPolicy;
    else if (attribute == cudaStreamAttributePriority)
        stream->priority = clamp_priority(value->priority);
    else
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

static cudaError_t get_attribute(const struct stream *stream, cudaStreamAttrID attribute,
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

static cudaError_t copy_attributes(struct stream *to, const struct stream *from)
{
    to->window = from->window;
    to->policy = from->policy;
    to->priority = from->priority;
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return API(create(stream, cudaStreamDefault, 0));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return API(create(stream, flags, 0));
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
    return API(create(stream, flags, priority));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return API(destroy(stream));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return API(check_waitable(stream) ?: capture_check_unsafe()
        ?: wait_or_query(stream_get(stream), true));
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return API(check_waitable(stream) ?: capture_check_unsafe()
        ?: wait_or_query(stream_get(stream), false));
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags)
{
    return API(stream_check(stream) ?: GIVE(flags, stream_get(stream)->flags));
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
{
    return API(stream_check(stream) ?: GIVE(priority, stream_get(stream)->priority));
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id)
{
    return API(stream_check(stream) ?: GIVE(id, stream_get(stream)->id));
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device)
{
    return API(stream_check(stream) ?: GIVE(device, 0));
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from)
{
    return API(stream_check(to) ?: stream_check(from)
        ?: copy_attributes(stream_get(to), stream_get(from)));
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value)
{
    return API(stream_check(stream) ?: NEED(value)
        ?: set_attribute(stream_get(stream), attribute, value));
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue *value)
{
    return API(stream_check(stream) ?: NEED(value)
        ?: get_attribute(stream_get(stream), attribute, value));
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags)
{
    const struct operation operation = {.type = cudaGraphNodeTypeHost,
                                        .host = {{NULL, data}, callback, stream, cudaSuccess}};
    return API(NEED(callback) ?: VALID(flags == 0) ?: check_waitable(stream)
        ?: stream_submit(stream, &operation));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    const struct operation operation = {.type = cudaGraphNodeTypeHost,
                                        .host.parameters = {function, data}};
    return API(NEED(function) ?: stream_submit(stream, &operation));
}
