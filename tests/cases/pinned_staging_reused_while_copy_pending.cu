// expect: race
// A helper stages a descriptor in a pooled pinned block and returns; the next call overwrites it
// before the copy has run.
#include <stdio.h>
#include <string.h>

struct View {
    int first, count;
};
static View *staging;

static void upload(View *device, View view, cudaStream_t stream)
{
    memcpy(staging, &view, sizeof view);                                           // FAULT
    cudaMemcpyAsync(device, staging, sizeof view, cudaMemcpyHostToDevice, stream); // FAULT
#ifdef FIXED
    cudaStreamSynchronize(stream);
#endif
}

__global__ void addRange(const View *view, int *total)
{
    if (threadIdx.x < view->count)
        atomicAdd(total, view->first + threadIdx.x);
}

int main(void)
{
    View *views;
    int *total, sum;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMallocHost(&staging, sizeof(View));
    cudaMalloc(&views, 3 * sizeof(View));
    cudaMalloc(&total, sizeof(int));
    cudaMemsetAsync(total, 0, sizeof(int), stream);
    for (int i = 0; i < 3; i++) {
        upload(views + i, View{100 * i, 10 + i}, stream);
        addRange<<<1, 32, 0, stream>>>(views + i, total);
    }
    if (cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost) != cudaSuccess)
        return 1;
    printf("sum %d\n", sum);
    cudaStreamDestroy(stream);
    cudaFreeHost(staging);
    cudaFree(views);
    cudaFree(total);
    return 0;
}
