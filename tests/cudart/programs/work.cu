// Correct uses of pitched memory, symbols, streams and graphs. work.out is what a real GPU printed.
#include <cstdio>
#include <thread>
#include <vector>

#define OK(call) ((call) == cudaSuccess ? (void)0 : (void)printf("line %d failed\n", __LINE__))

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int total;

__global__ void affine(int *data, int times, int plus)
{
    data[threadIdx.x] = data[threadIdx.x] * times + plus;
}

__global__ void weigh()
{
    atomicAdd(&total, weights[threadIdx.x]);
}
__global__ void say(int n)
{
    printf("kernel %d\n", n);
}

static unsigned digest(const int *data, int count)
{
    unsigned sum = 0;
    for (int i = 0; i < count; i++)
        sum = sum * 31 + data[i];
    return sum;
}

static unsigned device_digest(const int *data, int count)
{
    std::vector<int> copy(count);
    OK(cudaMemcpy(copy.data(), data, count * sizeof(int), cudaMemcpyDefault));
    return digest(copy.data(), count);
}

static void pitched()
{
    int host[4][5][6], back[4][5][6] = {};
    for (int i = 0; i < 120; i++)
        (&host[0][0][0])[i] = i;
    cudaPitchedPtr volume;
    OK(cudaMalloc3D(&volume, make_cudaExtent(24, 5, 4)));
    OK(cudaMemset3D(volume, 1, make_cudaExtent(24, 5, 4)));
    cudaMemcpy3DParms in = {}, out = {};
    in.srcPtr = make_cudaPitchedPtr(host, 24, 6, 5);
    in.srcPos = make_cudaPos(4, 1, 0);
    in.dstPtr = out.srcPtr = volume;
    in.dstPos = make_cudaPos(8, 2, 1);
    in.extent = make_cudaExtent(12, 3, 2);
    in.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&in));
    OK(cudaMemset2D(volume.ptr, volume.pitch, 0, 8, 3));
    out.dstPtr = make_cudaPitchedPtr(back, 24, 6, 5);
    out.extent = make_cudaExtent(24, 5, 4);
    out.kind = cudaMemcpyDeviceToHost;
    OK(cudaMemcpy3D(&out));
    printf("pitch %zu volume %08x\n", volume.pitch, digest(&back[0][0][0], 120));
    OK(cudaMemcpy2D(back, 12, (char *)volume.ptr + 8, volume.pitch, 12, 20,
                    cudaMemcpyDeviceToHost));
    printf("columns %08x\n", digest(&back[0][0][0], 60));
    OK(cudaFree(volume.ptr));
}

static void symbols()
{
    const int ten = 10;
    int sum = 0;
    size_t size;
    void *address;
    OK(cudaMemcpyToSymbol(weights, &ten, sizeof ten, 8));
    weigh<<<1, 4>>>();
    OK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
    OK(cudaGetSymbolSize(&size, weights));
    OK(cudaGetSymbolAddress(&address, total));
    affine<<<1, 1>>>((int *)address, 2, 0);
    printf("sum %d size %zu doubled %u\n", sum, size, device_digest((int *)address, 1));
}

static void count(void *counter)
{
    ++*(int *)counter;
}

static cudaGraph_t capture(cudaStream_t main, cudaStream_t side, int *data, int plus, int *calls)
{
    cudaEvent_t fork, join;
    cudaGraph_t graph;
    OK(cudaEventCreate(&fork));
    OK(cudaEventCreate(&join));
    OK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
    affine<<<1, 16, 0, main>>>(data, 2, plus);
    OK(cudaEventRecord(fork, main));
    OK(cudaStreamWaitEvent(side, fork));
    affine<<<1, 8, 0, side>>>(data + 8, 3, 0);
    OK(cudaMemsetAsync(data, 0, 8, main));
    OK(cudaEventRecord(join, side));
    OK(cudaStreamWaitEvent(main, join));
    OK(cudaLaunchHostFunc(main, count, calls));
    OK(cudaStreamEndCapture(main, &graph));
    return graph;
}

static void captured(int *data)
{
    cudaStream_t main, side;
    cudaGraphExec_t executable;
    cudaGraphExecUpdateResultInfo info;
    int calls = 0;
    size_t nodes = 0;
    OK(cudaStreamCreate(&main));
    OK(cudaStreamCreate(&side));
    OK(cudaMemset(data, 0, 64));
    cudaGraph_t graph = capture(main, side, data, 1, &calls);
    OK(cudaGraphGetNodes(graph, nullptr, &nodes));
    printf("%zu nodes, untouched %08x\n", nodes, device_digest(data, 16));
    OK(cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    OK(cudaGraphDestroy(graph));
    for (int i = 0; i < 3; i++)
        OK(cudaGraphLaunch(executable, main));
    printf("three launches %08x\n", device_digest(data, 16));
    OK(cudaGraphExecUpdate(executable, capture(main, side, data, 7, &calls), &info));
    OK(cudaGraphLaunch(executable, main));
    OK(cudaStreamSynchronize(main));
    printf("updated %08x, %d calls\n", device_digest(data, 16), calls);
    OK(cudaGraphExecDestroy(executable));
}

// The nodes are added in the opposite order to the one that they must run in.
static void built(int *data)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaGraphNode_t kernel, fill;
    int times = 5, plus = 1;
    void *args[] = {&data, &times, &plus};
    cudaKernelNodeParams launch = {(void *)affine, 1, 16, 0, args, nullptr};
    const cudaMemsetParams pattern = {data, 0, 0x01020304, 4, 16, 1};
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
    OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &pattern));
    OK(cudaGraphAddDependencies(graph, &fill, &kernel, nullptr, 1));
    OK(cudaGraphInstantiate(&executable, graph));
    times = 9;
    OK(cudaGraphLaunch(executable, 0));
    printf("built %08x\n", device_digest(data, 16));
    OK(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch));
    OK(cudaGraphLaunch(executable, 0));
    printf("changed %08x\n", device_digest(data, 16));
}

static int launch_and_give(int *data, int value)
{
    affine<<<1, 4>>>(data, 0, value);
    return value;
}

static void launches(int *data)
{
    affine<<<1, 16>>>(data, launch_and_give(data, 3), 1);
    cudaLaunchConfig_t config = {};
    config.gridDim = 1;
    config.blockDim = 2;
    OK(cudaLaunchKernelEx(&config, affine, data, (char)2, 4L));
    printf("nested %08x\n", device_digest(data, 16));
    say<<<1, 1>>>(1);
    printf("host first\n");
    OK(cudaDeviceSynchronize());
    printf("host last\n");
}

static void threads()
{
    unsigned results[4];
    std::vector<std::thread> workers;
    for (int id = 0; id < 4; id++)
        workers.emplace_back([id, &results] {
            int *data;
            OK(cudaMallocAsync(&data, 64, cudaStreamPerThread));
            OK(cudaMemsetAsync(data, 0, 64, cudaStreamPerThread));
            for (int i = 0; i < 20; i++)
                affine<<<1, 4 * id + 4, 0, cudaStreamPerThread>>>(data, 3, id);
            results[id] = device_digest(data, 16);
            OK(cudaFreeAsync(data, cudaStreamPerThread));
        });
    for (std::thread &worker : workers)
        worker.join();
    printf("threads %08x\n", digest((int *)results, 4));
}

static void mapped()
{
    static int host[16] = {5, 6, 7};
    int *seen;
    OK(cudaHostRegister(host, sizeof host, cudaHostRegisterMapped));
    OK(cudaHostGetDevicePointer(&seen, host, 0));
    affine<<<1, 16>>>(seen, 2, 1);
    OK(cudaDeviceSynchronize());
    printf("registered %08x\n", digest(host, 16));
    OK(cudaHostUnregister(host));
}

int main()
{
    int *data;
    OK(cudaMalloc(&data, 64));
    pitched();
    symbols();
    captured(data);
    built(data);
    launches(data);
    threads();
    mapped();
    OK(cudaDeviceReset());
    symbols();
}
