#include "cudart/stream.h"

#include "base/alloc.h"
#include "cudart/capture.h"
#include "cudart/handle.h"
#include "cudart/life.h"

#include <stdlib.h>

static struct stream legacy = {.order.bond = STREAM_LEGACY};
static __thread cudaStream_t own_handle;
static bool is_per_thread;

void cuemu_rt_streams_per_thread(void)
{
    is_per_thread = true;
}

static bool is_own(cudaStream_t handle)
{
    return handle == cudaStreamPerThread || (!handle && is_per_thread);
}

static void release(void *object)
{
    capture_drop_stream(object);
    free(object);
}

static cudaStream_t new_stream(unsigned flags, int priority)
{
    struct stream *const stream = alloc_zeroed(1, sizeof *stream);
    stream->order.bond = flags & cudaStreamNonBlocking ? STREAM_FREE : STREAM_BLOCKING;
    stream->flags = flags;
    stream->priority = priority;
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

/* During a callback, another thread may destroy the stream. */
static cudaError_t run(cudaStream_t handle, struct stream *stream,
                       const struct operation *operation)
{
    waits_begin(&stream->order);
    const cudaError_t status = operation_run(operation);
    const bool exists =
        stream == &legacy || handle_peek(HANDLE_STREAM, is_own(handle) ? own_handle : handle);
    waits_end(exists ? &stream->order : NULL);
    return status;
}

cudaError_t stream_submit(cudaStream_t handle, const struct operation *operation)
{
    struct stream *const stream = stream_get(handle);
    if (!stream)
        return HANDLE_ERROR;
    if (stream->capture)
        return operation_check(operation) ?: capture_add(stream, operation);
    return capture_check_idle(stream) ?: run(handle, stream, operation);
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

cudaError_t stream_wait(cudaStream_t handle)
{
    const struct stream *const stream = stream_get(handle);
    if (!stream)
        return HANDLE_ERROR;
    waits_for_stream(&stream->order);
    return capture_check_idle(stream) ?: call_waited();
}

static cudaError_t set_attribute(struct stream *stream, cudaStreamAttrID attribute,
                                 const cudaStreamAttrValue *value)
{
    if (attribute == cudaStreamAttributeAccessPolicyWindow)
        stream->window = value->accessPolicyWindow;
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
    else if (attribute == cudaStreamAttributePriority)
        value->priority = stream->priority;
    else
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

struct callback {
    cudaStreamCallback_t function;
    cudaStream_t stream;
    cudaError_t status;
    void *data;
};

static void run_callback(void *context)
{
    const struct callback *const callback = context;
    callback->function(callback->stream, callback->status, callback->data);
}

/* Unlike a host function, this is called after a fault too, and is told of it. */
static cudaError_t add_callback(cudaStream_t stream, cudaStreamCallback_t function, void *data)
{
    call_back(run_callback, &(struct callback){function, stream, call_fault(), data});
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
    return API(stream_wait(stream) ?: capture_check_unsafe());
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return API(stream_wait(stream));
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags)
{
    return API(stream_check(stream) ?: GIVE(flags, stream_get(stream)->flags));
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
{
    return API(stream_check(stream) ?: GIVE(priority, stream_get(stream)->priority));
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value)
{
    return API(stream_check(stream) ?: NEED(value) ?: set_attribute(stream_get(stream), attribute, value));
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue *value)
{
    return API(stream_check(stream) ?: NEED(value) ?: get_attribute(stream_get(stream), attribute, value));
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags)
{
    return API(NEED(callback) ?: VALID(flags == 0) ?: stream_wait(stream) ?: add_callback(stream, callback, data));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    const struct operation operation = {.type = cudaGraphNodeTypeHost, .host = {function, data}};
    return API(NEED(function) ?: stream_submit(stream, &operation));
}
