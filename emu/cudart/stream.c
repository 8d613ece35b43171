/* stream.c - making streams, waiting for them, capturing them, and host functions in them. */
#include "runtime/work/capture.h"

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return API(stream_create(stream, cudaStreamDefault, 0));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return API(stream_create(stream, flags, 0));
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
    return API(stream_create(stream, flags, priority));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return API(stream_destroy(stream));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return API(stream_check_waitable(stream) ?: capture_check_unsafe() ?: stream_wait(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return API(stream_check_waitable(stream) ?: capture_check_unsafe() ?: stream_query(stream));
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
        ?: stream_copy_attributes(stream_get(to), stream_get(from)));
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value)
{
    return API(stream_check(stream) ?: NEED(value)
        ?: stream_set_attribute(stream_get(stream), attribute, value));
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue *value)
{
    return API(stream_check(stream) ?: NEED(value)
        ?: stream_get_attribute(stream_get(stream), attribute, value));
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags)
{
    const struct operation operation = {.type = cudaGraphNodeTypeHost,
                                        .host = {{NULL, data}, callback, stream, cudaSuccess}};
    return API(NEED(callback) ?: VALID(flags == 0) ?: stream_check_waitable(stream)
        ?: stream_submit(stream, &operation));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    const struct operation operation = {.type = cudaGraphNodeTypeHost,
                                        .host.parameters = {function, data}};
    return API(NEED(function) ?: stream_submit(stream, &operation));
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    return API(stream_check(stream) ?: VALID((unsigned)mode <= cudaStreamCaptureModeRelaxed)
        ?: capture_begin(stream_get(stream), mode));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
    return API(stream_check(stream) ?: capture_end(stream_get(stream), graph));
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
    return API(stream_check(stream) ?: capture_get_status(stream_get(stream), status, NULL));
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                     unsigned long long *id)
{
    return API(stream_check(stream) ?: capture_get_status(stream_get(stream), status, id));
}

cudaError_t cudaStreamGetCaptureInfo_v3(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                        unsigned long long *id, cudaGraph_t *graph,
                                        const cudaGraphNode_t **tail,
                                        const cudaGraphEdgeData **edges, size_t *count)
{
    return API(stream_check(stream) ?: VALID(tail || !edges)
        ?: capture_get_status(stream_get(stream), status, id)
        ?: capture_get_graph(stream_get(stream), graph, tail, edges, count));
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    return API_QUERY(NEED(mode) ?: VALID((unsigned)*mode <= cudaStreamCaptureModeRelaxed)
        ?: capture_exchange_mode(mode));
}
