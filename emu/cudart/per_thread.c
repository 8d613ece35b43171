/* The twins that cuemu/runtime/per_thread.h describes. */
#include "runtime/state/call.h"

#define DECLARE(name) CUEMU_EXPORT __typeof__(name) name##_per_thread;
CUEMU_STREAM_FUNCTIONS(DECLARE)

#define TWIN(name, parameters, ...)                                                                \
    cudaError_t name##_per_thread parameters                                                       \
    {                                                                                              \
        call_make_next_per_thread(__builtin_return_address(0));                                    \
        return name(__VA_ARGS__);                                                                  \
    }

/* clang-format off */
TWIN(cudaMemPrefetchAsync, (const void *a, size_t b, int c, cudaStream_t d), a, b, c, d)
TWIN(cudaMemPrefetchAsync_v2, (const void *a, size_t b, struct cudaMemLocation c, unsigned d,
     cudaStream_t e), a, b, c, d, e)
TWIN(cudaStreamAttachMemAsync, (cudaStream_t a, void *b, size_t c, unsigned d), a, b, c, d)
TWIN(cudaMallocAsync, (void **a, size_t b, cudaStream_t c), a, b, c)
TWIN(cudaMallocFromPoolAsync, (void **a, size_t b, cudaMemPool_t c, cudaStream_t d), a, b, c, d)
TWIN(cudaFreeAsync, (void *a, cudaStream_t b), a, b)
TWIN(cudaMemcpy, (void *a, const void *b, size_t c, enum cudaMemcpyKind d), a, b, c, d)
TWIN(cudaMemcpyAsync, (void *a, const void *b, size_t c, enum cudaMemcpyKind d, cudaStream_t e),
     a, b, c, d, e)
TWIN(cudaMemcpyPeer, (void *a, int b, const void *c, int d, size_t e), a, b, c, d, e)
TWIN(cudaMemcpyPeerAsync, (void *a, int b, const void *c, int d, size_t e, cudaStream_t f),
     a, b, c, d, e, f)
TWIN(cudaMemcpy2D, (void *a, size_t b, const void *c, size_t d, size_t e, size_t f,
     enum cudaMemcpyKind g), a, b, c, d, e, f, g)
TWIN(cudaMemcpy2DAsync, (void *a, size_t b, const void *c, size_t d, size_t e, size_t f,
     enum cudaMemcpyKind g, cudaStream_t h), a, b, c, d, e, f, g, h)
TWIN(cudaMemcpy3D, (const struct cudaMemcpy3DParms *a), a)
TWIN(cudaMemcpy3DAsync, (const struct cudaMemcpy3DParms *a, cudaStream_t b), a, b)
TWIN(cudaMemcpy3DPeer, (const struct cudaMemcpy3DPeerParms *a), a)
TWIN(cudaMemcpy3DPeerAsync, (const struct cudaMemcpy3DPeerParms *a, cudaStream_t b), a, b)
TWIN(cudaMemset, (void *a, int b, size_t c), a, b, c)
TWIN(cudaMemsetAsync, (void *a, int b, size_t c, cudaStream_t d), a, b, c, d)
TWIN(cudaMemset2D, (void *a, size_t b, int c, size_t d, size_t e), a, b, c, d, e)
TWIN(cudaMemset2DAsync, (void *a, size_t b, int c, size_t d, size_t e, cudaStream_t f),
     a, b, c, d, e, f)
TWIN(cudaMemset3D, (struct cudaPitchedPtr a, int b, struct cudaExtent c), a, b, c)
TWIN(cudaMemset3DAsync, (struct cudaPitchedPtr a, int b, struct cudaExtent c, cudaStream_t d),
     a, b, c, d)
TWIN(cudaMemcpyToSymbol, (const void *a, const void *b, size_t c, size_t d, enum cudaMemcpyKind e),
     a, b, c, d, e)
TWIN(cudaMemcpyToSymbolAsync, (const void *a, const void *b, size_t c, size_t d,
     enum cudaMemcpyKind e, cudaStream_t f), a, b, c, d, e, f)
TWIN(cudaMemcpyFromSymbol, (void *a, const void *b, size_t c, size_t d, enum cudaMemcpyKind e),
     a, b, c, d, e)
TWIN(cudaMemcpyFromSymbolAsync, (void *a, const void *b, size_t c, size_t d, enum cudaMemcpyKind e,
     cudaStream_t f), a, b, c, d, e, f)
TWIN(cudaLaunchKernel, (const void *a, dim3 b, dim3 c, void **d, size_t e, cudaStream_t f),
     a, b, c, d, e, f)
TWIN(cudaLaunchCooperativeKernel, (const void *a, dim3 b, dim3 c, void **d, size_t e,
     cudaStream_t f), a, b, c, d, e, f)
TWIN(cudaLaunchKernelExC, (const cudaLaunchConfig_t *a, const void *b, void **c), a, b, c)
TWIN(cudaStreamSynchronize, (cudaStream_t a), a)
TWIN(cudaStreamQuery, (cudaStream_t a), a)
TWIN(cudaStreamGetFlags, (cudaStream_t a, unsigned *b), a, b)
TWIN(cudaStreamGetPriority, (cudaStream_t a, int *b), a, b)
TWIN(cudaStreamGetId, (cudaStream_t a, unsigned long long *b), a, b)
TWIN(cudaStreamGetDevice, (cudaStream_t a, int *b), a, b)
TWIN(cudaStreamCopyAttributes, (cudaStream_t a, cudaStream_t b), a, b)
TWIN(cudaStreamSetAttribute, (cudaStream_t a, cudaStreamAttrID b, const cudaStreamAttrValue *c),
     a, b, c)
TWIN(cudaStreamGetAttribute, (cudaStream_t a, cudaStreamAttrID b, cudaStreamAttrValue *c), a, b, c)
TWIN(cudaStreamWaitEvent, (cudaStream_t a, cudaEvent_t b, unsigned c), a, b, c)
TWIN(cudaStreamAddCallback, (cudaStream_t a, cudaStreamCallback_t b, void *c, unsigned d),
     a, b, c, d)
TWIN(cudaLaunchHostFunc, (cudaStream_t a, cudaHostFn_t b, void *c), a, b, c)
TWIN(cudaEventRecord, (cudaEvent_t a, cudaStream_t b), a, b)
TWIN(cudaEventRecordWithFlags, (cudaEvent_t a, cudaStream_t b, unsigned c), a, b, c)
TWIN(cudaStreamBeginCapture, (cudaStream_t a, enum cudaStreamCaptureMode b), a, b)
TWIN(cudaStreamEndCapture, (cudaStream_t a, cudaGraph_t *b), a, b)
TWIN(cudaStreamIsCapturing, (cudaStream_t a, enum cudaStreamCaptureStatus *b), a, b)
TWIN(cudaStreamGetCaptureInfo, (cudaStream_t a, enum cudaStreamCaptureStatus *b,
     unsigned long long *c), a, b, c)
TWIN(cudaStreamGetCaptureInfo_v3, (cudaStream_t a, enum cudaStreamCaptureStatus *b,
     unsigned long long *c, cudaGraph_t *d, const cudaGraphNode_t **e, const cudaGraphEdgeData **f,
     size_t *g), a, b, c, d, e, f, g)
TWIN(cudaMemcpyToArray, (cudaArray_t a, size_t b, size_t c, const void *d, size_t e,
     enum cudaMemcpyKind f), a, b, c, d, e, f)
TWIN(cudaMemcpyToArrayAsync, (cudaArray_t a, size_t b, size_t c, const void *d, size_t e,
     enum cudaMemcpyKind f, cudaStream_t g), a, b, c, d, e, f, g)
TWIN(cudaMemcpyFromArray, (void *a, cudaArray_const_t b, size_t c, size_t d, size_t e,
     enum cudaMemcpyKind f), a, b, c, d, e, f)
TWIN(cudaMemcpyFromArrayAsync, (void *a, cudaArray_const_t b, size_t c, size_t d, size_t e,
     enum cudaMemcpyKind f, cudaStream_t g), a, b, c, d, e, f, g)
TWIN(cudaMemcpy2DToArray, (cudaArray_t a, size_t b, size_t c, const void *d, size_t e, size_t f,
     size_t g, enum cudaMemcpyKind h), a, b, c, d, e, f, g, h)
TWIN(cudaMemcpy2DToArrayAsync, (cudaArray_t a, size_t b, size_t c, const void *d, size_t e,
     size_t f, size_t g, enum cudaMemcpyKind h, cudaStream_t i), a, b, c, d, e, f, g, h, i)
TWIN(cudaMemcpy2DFromArray, (void *a, size_t b, cudaArray_const_t c, size_t d, size_t e, size_t f,
     size_t g, enum cudaMemcpyKind h), a, b, c, d, e, f, g, h)
TWIN(cudaMemcpy2DFromArrayAsync, (void *a, size_t b, cudaArray_const_t c, size_t d, size_t e,
     size_t f, size_t g, enum cudaMemcpyKind h, cudaStream_t i), a, b, c, d, e, f, g, h, i)
TWIN(cudaMemcpyArrayToArray, (cudaArray_t a, size_t b, size_t c, cudaArray_const_t d, size_t e,
     size_t f, size_t g, enum cudaMemcpyKind h), a, b, c, d, e, f, g, h)
TWIN(cudaMemcpy2DArrayToArray, (cudaArray_t a, size_t b, size_t c, cudaArray_const_t d, size_t e,
     size_t f, size_t g, size_t h, enum cudaMemcpyKind i), a, b, c, d, e, f, g, h, i)
TWIN(cudaGraphUpload, (cudaGraphExec_t a, cudaStream_t b), a, b)
TWIN(cudaGraphLaunch, (cudaGraphExec_t a, cudaStream_t b), a, b)
/* clang-format on */

void cuemu_rt_launch_stub_per_thread(const void *stub, void **args)
{
    call_make_next_per_thread(NULL);
    cuemu_rt_launch_stub(stub, args);
}
