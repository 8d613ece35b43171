// The codes that wrong and doubtful calls return. codes.out is what a real GPU printed.
#include <cstdio>
#include <initializer_list>

#define SHOW(call) (printf("%s: %s\n", #call, cudaGetErrorName(call)), (void)cudaGetLastError())

__constant__ int table[4];
__global__ void idle() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void store(int *p)
{
    *p = 1;
}
static void not_a_kernel() {}
static void nothing(void *) {}

static int host[1024], *device, *pinned;
static const cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;

static void memory()
{
    void *p;
    cudaPointerAttributes attributes;
    SHOW(cudaMalloc(nullptr, 4));
    SHOW(cudaFree(pinned));
    SHOW(cudaFree(device + 1));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFreeHost(host));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaHostGetDevicePointer(&p, host, 0));
    SHOW(cudaHostRegister(host, sizeof host, 0));
    SHOW(cudaHostRegister(host, sizeof host, 0));
    SHOW(cudaHostUnregister(host + 1));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaHostAlloc(&p, 4, 64));
    SHOW(cudaPointerGetAttributes(&attributes, host));
    printf("host %d %d\n", attributes.type, attributes.device);
    cudaPointerGetAttributes(&attributes, device + 5);
    printf("device %d %d\n", attributes.type, attributes.hostPointer != nullptr);
    SHOW(cudaMemcpy(device, host, 4, (cudaMemcpyKind)7));
    SHOW(cudaMemcpy(device, nullptr, 4, up));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, up));
    SHOW(cudaMemcpy(host, host + 8, 4, up));
    SHOW(cudaMemcpy(device, host, 4, down));
    SHOW(cudaMemcpy(device, host, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(device, pinned, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(pinned, device, 2048, down));
    SHOW(cudaMemcpy2D(device, 16, host, 64, 32, 2, up));
    SHOW(cudaMemcpy2D(device, 16, host, 64, 32, 1, up));
    SHOW(cudaMemcpy2D(device, 2048, host, 64, 32, 3, up));
    SHOW(cudaMemset(host, 0, 4));
    SHOW(cudaMemset(pinned, 0, 4));
    SHOW(cudaMemset2D(device, 16, 0, 32, 2));
    SHOW(cudaMemcpyToSymbol(table, host, 20));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 16));
    SHOW(cudaMemcpyToSymbol(&table, host, 4));
    SHOW(cudaMemcpyToSymbol(device, host, 4));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 0, down));
    SHOW(cudaMemcpy(table, host, 4, up));
}

static void kernels()
{
    int blocks = -1, value;
    size_t size;
    SHOW((bounded<<<1, 65>>>(), cudaGetLastError()));
    SHOW(cudaLaunchKernel((void *)not_a_kernel, 1, 1, nullptr, 0, 0));
    SHOW(cudaLaunchCooperativeKernel((void *)idle, 100000, 1024, nullptr, 0, 0));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 0, 0));
    const int shapes[][2] = {{32, 0}, {96, 0}, {1024, 0}, {1025, 0}, {64, 20000}, {64, 60000}};
    for (const auto &shape : shapes) {
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, shape[0], shape[1]);
        printf("%d threads, %d bytes: %d blocks\n", shape[0], shape[1], blocks);
    }
    cudaOccupancyMaxPotentialBlockSize(&value, &blocks, idle);
    printf("best block %d\n", blocks);
    for (cudaLimit limit : {cudaLimitStackSize, cudaLimitMallocHeapSize}) {
        cudaDeviceGetLimit(&size, limit);
        printf("limit %d: %zu\n", limit, size);
    }
    SHOW(cudaDeviceGetAttribute(&value, (cudaDeviceAttr)255, 0));
    SHOW(cudaDeviceCanAccessPeer(&value, 0, 0));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceDisablePeerAccess(0));
}

static void captures()
{
    cudaStream_t first, second;
    cudaEvent_t event, outside;
    cudaGraph_t graph;
    float time;
    void *p;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreate(&event);
    cudaEventCreate(&outside);
    SHOW(cudaEventElapsedTime(&time, event, event));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(first, &graph));
    cudaEventRecord(outside, second);
#define CAPTURED(call)                                                                             \
    (cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal), SHOW(call),                       \
     printf("  ends: %s\n", cudaGetErrorName(cudaStreamEndCapture(first, &graph))),                \
     cudaGetLastError())
    CAPTURED(cudaStreamSynchronize(first));
    CAPTURED(cudaStreamSynchronize(second));
    CAPTURED(cudaDeviceSynchronize());
    CAPTURED(cudaMalloc(&p, 4));
    CAPTURED(cudaMemcpy(device, host, 4, up));
    CAPTURED(cudaMemsetAsync(device, 0, 4, second));
    CAPTURED(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    CAPTURED(cudaStreamWaitEvent(first, outside));
    // clang-format off
    CAPTURED(cudaStreamAddCallback(first, [](cudaStream_t, cudaError_t, void *) {}, nullptr, 0));
    // clang-format on
    CAPTURED((cudaEventRecord(event, first), cudaEventSynchronize(event)));
    CAPTURED((cudaEventRecord(event, first), cudaStreamWaitEvent(second, event)));
    CAPTURED((cudaEventRecord(event, first), cudaStreamWaitEvent(second, event),
              cudaLaunchHostFunc(second, nothing, host)));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaGraphLaunch(nullptr, first));
    SHOW(cudaGraphDestroy(nullptr));
}

static void textures()
{
    cudaArray_t array;
    cudaTextureObject_t object;
    cudaSurfaceObject_t surface;
    const cudaChannelFormatDesc three = {8, 8, 8, 0, cudaChannelFormatKindUnsigned};
    const cudaChannelFormatDesc ints = cudaCreateChannelDesc<int>(),
                                floats = cudaCreateChannelDesc<float>();
    SHOW(cudaMallocArray(&array, &three, 8, 8));
    SHOW(cudaMallocArray(&array, &ints, 0, 8));
    SHOW(cudaMallocArray(&array, &ints, 8, 8));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 64, 64, 2, up));
    cudaResourceDesc resource = {};
    cudaTextureDesc plain = {}, filtered = {}, normalized = {};
    filtered.filterMode = cudaFilterModeLinear;
    normalized.readMode = cudaReadModeNormalizedFloat;
    resource.res.array.array = array;
    SHOW(cudaCreateTextureObject(&object, &resource, &filtered, nullptr));
    SHOW(cudaCreateTextureObject(&object, &resource, &normalized, nullptr));
    SHOW(cudaCreateSurfaceObject(&surface, &resource));
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {device, floats, 64};
    SHOW(cudaCreateTextureObject(&object, &resource, &normalized, nullptr));
    resource.res.linear = {device, ints, 64};
    SHOW(cudaCreateTextureObject(&object, &resource, &filtered, nullptr));
    for (int skip : {1, 4, 8, 64, 128}) {
        resource.res.linear = {device + skip, ints, 64};
        printf("%d bytes in, ", 4 * skip);
        SHOW(cudaCreateTextureObject(&object, &resource, &plain, nullptr));
    }
    resource.res.linear = {device, ints, 8192};
    SHOW(cudaCreateTextureObject(&object, &resource, &plain, nullptr));
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {device, ints, 4, 4, 48};
    SHOW(cudaCreateTextureObject(&object, &resource, &plain, nullptr));
    resource.res.pitch2D = {device + 8, ints, 4, 4, 64};
    SHOW(cudaCreateTextureObject(&object, &resource, &plain, nullptr));
    SHOW(cudaDestroyTextureObject(0));
    SHOW(cudaFreeArray(nullptr));
}

static void after_a_fault()
{
    int value;
    void *p;
    cudaDeviceProp properties;
    store<<<1, 1>>>(nullptr);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaPeekAtLastError());
    SHOW(cudaGetDevice(&value));
    SHOW(cudaSetDevice(0));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    SHOW(cudaMalloc(&p, 4));
    SHOW((idle<<<1, 1>>>(), cudaGetLastError()));
    SHOW(cudaFree(device));
    SHOW(cudaDeviceReset());
}

int main()
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    cudaMalloc(&device, 4096);
    cudaMallocHost(&pinned, 1024);
    cudaMemset(device, 0, 4096);
    memory();
    kernels();
    captures();
    textures();
    after_a_fault();
}
