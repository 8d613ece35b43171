// Graphs, and capturing them from streams.
#include "scene.h"

#include <pthread.h>

static cudaGraph_t graph, other_graph;
static cudaGraphExec_t executable;
static cudaGraphNode_t node, next_node;

// error[api-misuse]
SCENE(bad_nodes)
{
    cudaGraphCreate(&graph, 0);
    cudaGraphCreate(&other_graph, 0);
    cudaGraphAddMemcpyNode1D(&node, graph, NULL, 0, device, host, 0, up);
    cudaMemsetParams fill = {(char *)device + 1, 0, 0, 3, 1, 1};
    cudaGraphAddMemsetNode(&node, graph, NULL, 0, &fill);
    fill.elementSize = 2;
    cudaGraphAddMemsetNode(&node, graph, NULL, 0, &fill);
    cudaGraphAddMemcpyNode1D(&node, graph, NULL, 0, device, host, 4, up);
    const cudaGraphNode_t twice[] = {node, node};
    cudaGraphAddEmptyNode(&next_node, graph, twice, 2);
    cudaGraphAddEmptyNode(&next_node, other_graph, &node, 1);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphExecMemcpyNodeSetParams1D(executable, node, host, device, 4, down);
}

// error[api-misuse]
SCENE(bad_edges)
{
    cudaGraphCreate(&graph, 0);
    cudaGraphAddEmptyNode(&node, graph, NULL, 0);
    cudaGraphAddEmptyNode(&next_node, graph, &node, 1);
    cudaGraphAddDependencies(graph, &node, &node, 1);
    cudaGraphAddDependencies(graph, &node, &next_node, 1);
    cudaGraphRemoveDependencies(graph, &next_node, &node, 1);
    cudaGraphAddDependencies(graph, &next_node, &node, 1);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
}

// error[race]
SCENE(two_nodes_write)
{
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemcpyNode1D(&node, graph, NULL, 0, device, device + 1, 4, across);
    cudaGraphAddMemcpyNode1D(&node, graph, NULL, 0, device + 2, device, 4, across);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphLaunch(executable, first);
}

static void begin(cudaStream_t stream)
{
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
}

// error[api-misuse]
SCENE(bad_graph_memory)
{
    int *own;
    begin(first);
    cudaFreeAsync(device, first);
    cudaMallocAsync(&own, 4, first);
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphLaunch(executable, first);
    cudaGraphLaunch(executable, first);
}

static void *end_first(void *)
{
    cudaStreamEndCapture(first, &graph);
    return NULL;
}

// error[api-misuse]
SCENE(bad_ends_of_a_capture)
{
    size_t count = 1;
    cudaStreamCaptureStatus status;
    pthread_t thread;
    begin(0);
    cudaStreamEndCapture(first, &graph);
    begin(first);
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    put<<<1, 1, 0, first>>>(device);
    cudaStreamGetCaptureInfo(first, &status, NULL, &graph);
    cudaGraphGetNodes(graph, &node, &count);
    cudaGraphDestroyNode(node);
    cudaGraphDestroy(graph);
    pthread_create(&thread, NULL, end_first, NULL);
    pthread_join(thread, NULL);
    cudaStreamEndCapture(first, &graph);
}

// error[api-misuse]
SCENE(calls_during_a_capture)
{
    cudaGraphCreate(&graph, 0);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    begin(first);
    cudaGraphLaunch(executable, first);
    cudaStreamSynchronize(first);
    cudaDeviceSynchronize();
    cudaMemset(device, 0, 4);
    cudaMalloc(&device, 4);
    cudaStreamEndCapture(first, &graph);
}

// error[api-misuse]
SCENE(events_of_a_capture)
{
    cudaEvent_t event, outside;
    cudaEventCreate(&event);
    cudaEventCreate(&outside);
    cudaEventRecord(outside, second);
    begin(first);
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event);
    put<<<1, 1, 0, second>>>(device);
    cudaStreamEndCapture(first, &graph);
    begin(first);
    cudaEventRecord(event, first);
    begin(second);
    cudaStreamWaitEvent(second, event);
    cudaStreamEndCapture(second, &graph);
    cudaStreamWaitEvent(second, event);
    cudaStreamEndCapture(second, &graph);
    cudaStreamWaitEvent(first, outside);
    cudaStreamWaitEvent(0, event);
    cudaEventSynchronize(event);
    cudaStreamEndCapture(first, &graph);
}
