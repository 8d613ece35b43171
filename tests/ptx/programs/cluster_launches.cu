// What the runtime answers to launches in clusters, right and wrong, and to questions about them.
#include <cstdio>
#include <initializer_list>

__device__ unsigned seen[4];

__device__ void note_cluster()
{
    if (blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x)
        return;
    seen[0] = __clusterDim().x;
    seen[1] = __clusterDim().y;
    seen[2] = __clusterDim().z;
    seen[3] = __clusterDimIsSpecified();
}

template <int> __global__ void any_size()
{
    note_cluster();
}

__global__ void __cluster_dims__(2, 2) two_by_two()
{
    note_cluster();
}

__global__ void __cluster_dims__() some_size()
{
    note_cluster();
}

template <int Size> __global__ void __cluster_dims__(Size) in_a_row()
{
    note_cluster();
}

__global__ void __launch_bounds__(64, 1, 2) at_most_two()
{
    note_cluster();
}

typedef void (*kernel)();

static void say(const char *what, cudaError_t status)
{
    cudaGetLastError();
    printf("%s: %s\n", what, cudaGetErrorName(status));
}

static void show(const char *what, cudaError_t status)
{
    unsigned got[4] = {0}, zeros[4] = {0};
    cudaGetLastError();
    cudaMemcpyFromSymbol(got, seen, sizeof got);
    cudaMemcpyToSymbol(seen, zeros, sizeof zeros);
    printf("%s: %s, clusters of %u,%u,%u, explicit %u\n", what, cudaGetErrorName(status), got[0],
           got[1], got[2], got[3]);
}

struct launch {
    cudaLaunchAttribute attributes[2];
    cudaLaunchConfig_t config;

    launch(dim3 grid, dim3 cluster, unsigned count = 1) : attributes(), config()
    {
        attributes[0].id = cudaLaunchAttributeClusterDimension;
        attributes[0].val.clusterDim.x = cluster.x;
        attributes[0].val.clusterDim.y = cluster.y;
        attributes[0].val.clusterDim.z = cluster.z;
        config.gridDim = grid;
        config.blockDim = 32;
        config.attrs = attributes;
        config.numAttrs = count;
    }
};

#define LAUNCH(function, ...)                                                                      \
    show(#function " " #__VA_ARGS__,                                                               \
         cudaLaunchKernelEx(&(const cudaLaunchConfig_t &)launch(__VA_ARGS__).config, function))
#define SET(function, name, value)                                                                 \
    say(#function " " #name " " #value,                                                            \
        cudaFuncSetAttribute(function, cudaFuncAttribute##name, value))
#define ATTRIBUTES(function) show_attributes(#function, function)
#define SIZES(function, ...)                                                                       \
    show_sizes(#function " " #__VA_ARGS__, function, launch(__VA_ARGS__).config)

static void show_attributes(const char *what, kernel function)
{
    cudaFuncAttributes got;
    cudaFuncGetAttributes(&got, function);
    printf("%s: must be set %d, required %d,%d,%d, policy %d, non-portable %d\n", what,
           got.clusterDimMustBeSet, got.requiredClusterWidth, got.requiredClusterHeight,
           got.requiredClusterDepth, got.clusterSchedulingPolicyPreference,
           got.nonPortableClusterSizeAllowed);
}

// How many clusters fit depends on the card.
static void show_sizes(const char *what, kernel function, const cudaLaunchConfig_t &config)
{
    int size = -1, count = -1;
    const cudaError_t first = cudaOccupancyMaxPotentialClusterSize(&size, function, &config);
    const cudaError_t second = cudaOccupancyMaxActiveClusters(&count, function, &config);
    cudaGetLastError();
    printf("%s: largest %s %d, active %s %s\n", what, cudaGetErrorName(first), size,
           cudaGetErrorName(second),
           count < 0 ? "unset"
           : count   ? "some"
                     : "none");
#ifdef PROBE
    printf("   count %d\n", count);
#endif
}

static void launches()
{
    LAUNCH(any_size<0>, 4, 0, 0);
    LAUNCH(any_size<0>, 4, 1);
    LAUNCH(any_size<0>, 6, 3);
    LAUNCH(any_size<0>, dim3(4, 4, 2), dim3(2, 2, 2));
    LAUNCH(any_size<0>, 5, 2);
    LAUNCH(any_size<0>, 2, 4);
    LAUNCH(any_size<0>, 4, dim3(2, 2));
    LAUNCH(any_size<0>, 4, dim3(0, 0, 0));
    LAUNCH(any_size<0>, 4, dim3(2, 0, 0));
    LAUNCH(any_size<0>, 0, 2);
    LAUNCH(any_size<0>, 16, 16);
    SET(any_size<0>, NonPortableClusterSizeAllowed, 1);
    LAUNCH(any_size<0>, 16, 16);
    LAUNCH(any_size<0>, 11, 11);
    LAUNCH(any_size<0>, dim3(1, 1, 16), dim3(1, 1, 16));
    LAUNCH(any_size<0>, 17, 17);
    LAUNCH(two_by_two, dim3(4, 2), 0, 0);
    LAUNCH(two_by_two, dim3(4, 2), dim3(2, 2));
    LAUNCH(two_by_two, dim3(4, 2), dim3(0, 0, 0));
    LAUNCH(two_by_two, dim3(4, 2), 4);
    LAUNCH(two_by_two, dim3(4, 2), 1);
    LAUNCH(two_by_two, 4, 0, 0);
    LAUNCH(some_size, 4, 0, 0);
    LAUNCH(some_size, 4, 2);
    LAUNCH(in_a_row<1>, 4, 0, 0);
    LAUNCH(in_a_row<16>, 16, 0, 0);
    SET(in_a_row<16>, NonPortableClusterSizeAllowed, 1);
    LAUNCH(in_a_row<16>, 16, 0, 0);
    LAUNCH(at_most_two, 4, 2);
    LAUNCH(at_most_two, 4, 4);
    two_by_two<<<3, 32>>>();
    show("two_by_two<<<3, 32>>>", cudaGetLastError());
    for (int policy = 1; policy <= 3; policy++) {
        launch spread(4, 2, 2);
        spread.attributes[1].id = cudaLaunchAttributeClusterSchedulingPolicyPreference;
        spread.attributes[1].val.clusterSchedulingPolicyPreference =
            (cudaClusterSchedulingPolicy)policy;
        show("with a policy", cudaLaunchKernelEx(&spread.config, any_size<0>));
    }
    launch together(4, 2, 2);
    together.attributes[1].id = cudaLaunchAttributeCooperative;
    together.attributes[1].val.cooperative = 1;
    show("cooperative", cudaLaunchKernelEx(&together.config, any_size<0>));
}

static void attributes()
{
    ATTRIBUTES(any_size<1>);
    ATTRIBUTES(two_by_two);
    ATTRIBUTES(some_size);
    ATTRIBUTES(in_a_row<16>);
    SET(any_size<1>, RequiredClusterWidth, 2);
    ATTRIBUTES(any_size<1>);
    LAUNCH(any_size<1>, 4, 0, 0);
    SET(any_size<1>, RequiredClusterHeight, 1);
    SET(any_size<1>, RequiredClusterDepth, 1);
    ATTRIBUTES(any_size<1>);
    LAUNCH(any_size<1>, 4, 0, 0);
    LAUNCH(any_size<1>, 4, 2);
    LAUNCH(any_size<1>, 4, 4);
    SET(any_size<1>, RequiredClusterWidth, -1);
    SET(any_size<1>, RequiredClusterWidth, 32);
    SET(two_by_two, RequiredClusterWidth, 2);
    SET(two_by_two, RequiredClusterWidth, 4);
    SET(some_size, RequiredClusterWidth, 2);
    SET(any_size<2>, ClusterDimMustBeSet, 1);
    SET(any_size<2>, NonPortableClusterSizeAllowed, 2);
    SET(any_size<2>, NonPortableClusterSizeAllowed, -1);
    SET(any_size<2>, ClusterSchedulingPolicyPreference, 2);
    SET(any_size<2>, ClusterSchedulingPolicyPreference, 3);
    ATTRIBUTES(any_size<2>);
    LAUNCH(any_size<2>, 4, 0, 0);
}

static void occupancy()
{
    SIZES(any_size<3>, 16, 0, 0);
    SIZES(any_size<3>, 16, 1);
    SIZES(any_size<3>, 16, 2);
    SIZES(any_size<3>, 16, 8);
    SIZES(any_size<3>, 6, 2);
    SIZES(any_size<3>, 5, 2);
    SIZES(any_size<3>, 0, 2);
    SIZES(any_size<3>, 16, 16);
    SIZES(any_size<0>, 16, 16);
    SIZES(any_size<0>, 32, 32);
    SIZES(two_by_two, dim3(4, 2), 0, 0);
    SIZES(two_by_two, dim3(4, 2), 4);
    SIZES(at_most_two, 16, 2);
    launch large(16, 2);
    large.config.dynamicSmemBytes = 100 << 10;
    show_sizes("too much shared memory", any_size<3>, large.config);
    large.config.dynamicSmemBytes = 0;
    large.config.blockDim = 2048;
    show_sizes("too many threads", any_size<3>, large.config);
    large.config.blockDim = 0;
    show_sizes("no threads", any_size<3>, large.config);
}

static void run_graph(const char *what, cudaGraph_t graph)
{
    cudaGraphExec_t executable;
    cudaError_t status = cudaGraphInstantiate(&executable, graph, 0);
    if (status == cudaSuccess) {
        status = cudaGraphLaunch(executable, 0);
        cudaGraphExecDestroy(executable);
    }
    show(what, status);
}

static void show_node(const char *what, cudaGraphNode_t node)
{
    cudaLaunchAttributeValue value = {};
    const cudaError_t status =
        cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributeClusterDimension, &value);
    printf("%s: %s %u,%u,%u\n", what, cudaGetErrorName(status), value.clusterDim.x,
           value.clusterDim.y, value.clusterDim.z);
}

static void graphs()
{
    cudaStream_t stream;
    cudaGraph_t captured, built;
    cudaGraphNode_t first, node, fixed;
    size_t count = 1;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    launch in_fours(8, 4);
    in_fours.config.stream = stream;
    cudaLaunchKernelEx(&in_fours.config, any_size<3>);
    cudaStreamEndCapture(stream, &captured);
    cudaGraphGetNodes(captured, &first, &count);
    show_node("captured", first);
    run_graph("captured", captured);

    cudaKernelNodeParams parameters = {};
    parameters.func = (void *)any_size<3>;
    parameters.gridDim = 8;
    parameters.blockDim = 32;
    cudaGraphCreate(&built, 0);
    cudaGraphAddKernelNode(&node, built, nullptr, 0, &parameters);
    show_node("new", node);
    for (unsigned size : {2, 3}) {
        const launch sized(8, size);
        say("set the size",
            cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributeClusterDimension,
                                            &sized.attributes[0].val));
        run_graph("with that size", built);
    }
    say("copy attributes", cudaGraphKernelNodeCopyAttributes(node, first));
    show_node("first argument", node);
    show_node("second argument", first);
    say("set parameters", cudaGraphKernelNodeSetParams(first, &parameters));
    run_graph("with new parameters", captured);
    parameters.gridDim = 7;
    say("set an uneven grid", cudaGraphKernelNodeSetParams(first, &parameters));

    cudaLaunchAttributeValue value = {};
    value.priority = -1;
    say("set a priority",
        cudaGraphKernelNodeSetAttribute(first, cudaKernelNodeAttributePriority, &value));
    value.priority = 7;
    cudaGraphKernelNodeGetAttribute(first, cudaKernelNodeAttributePriority, &value);
    printf("priority %d\n", value.priority);
    say("set a stream's attribute",
        cudaGraphKernelNodeSetAttribute(first, cudaLaunchAttributeSynchronizationPolicy, &value));

    cudaGraphDestroy(built);
    cudaGraphCreate(&built, 0);
    parameters.func = (void *)two_by_two;
    parameters.gridDim = dim3(2, 2);
    say("add a kernel with a size", cudaGraphAddKernelNode(&fixed, built, nullptr, 0, &parameters));
    show_node("its own", fixed);
    run_graph("its own", built);
}

int main()
{
    launches();
    attributes();
    occupancy();
    graphs();
}
