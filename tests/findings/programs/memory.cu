// Allocating, copying and freeing.
#include "scene.h"

#include <sys/mman.h>

// error[api-misuse]
SCENE(bad_frees)
{
    cudaMalloc((void **)NULL, 4);
    cudaFree(table);
    cudaFree(host);
    cudaFree(pinned);
    cudaFreeHost(device);
    cudaFree(device + 1);
    cudaHostRegister(device, 4, 0);
    cudaFree(device);
    cudaFree(device);
}

// warning[leak] CUEMU_OPTIONS=--check=all,leak
SCENE(leaks)
{
    cudaFree(managed);
}

// error[api-misuse]
SCENE(bad_managed_ranges)
{
    cudaMemPrefetchAsync(device, 4, 0);
    cudaMemPrefetchAsync(managed + 1, 4096, 0);
    cudaStreamAttachMemAsync(first, managed, 4);
    cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachSingle);
    cudaFree(managed);
    cudaMemPrefetchAsync(managed, 4, 0);
}

// error[api-misuse]
SCENE(bad_ends)
{
    cudaMemcpy(NULL, host, 4, up);
    cudaMemcpy((char *)device + (1ULL << 40), host, 4, up);
    cudaMemcpy(device, host, 1025, up);
    cudaMemcpy(device, host, 4096, up);
    cudaMemcpy(host, device + 1, 1024, down);
    cudaMemcpy(device + 256, host, 1, up);
    cudaMemset(host, 0, 4);
    cudaMemset(table, 0, 4);
    cudaFree(device);
    cudaMemcpy(host, device, 4, down);
}

__global__ void export_pointers(int **to)
{
    __shared__ int common;
    to[0] = &common;
    to[1] = (int *)malloc(4);
}

// error[api-misuse]
SCENE(ends_that_only_kernels_reach)
{
    int **pointers = (int **)managed;
    export_pointers<<<1, 1>>>(pointers);
    cudaDeviceSynchronize();
    cudaMemcpy(host, pointers[0], 4, down);
    cudaMemcpy(host, pointers[1], 4, down);
    cudaMemcpy(pointers[1], host, 4, up);
    cudaFree(pointers[1]);
}

// error[api-misuse]
SCENE(bad_directions)
{
    cudaMemcpy(device, host, 4, (cudaMemcpyKind)7);
    cudaMemcpy(host, device, 4, up);
    cudaMemcpy(host, device, 4, across);
    cudaMemcpy(device, device + 1, 4, down);
    cudaMemcpy(table, host, 4, up);
}

// error[api-misuse]
SCENE(bad_host_ends)
{
    void *small = malloc(104);
    cudaMemcpy(small, device, 1024, down);
    void *closed = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cudaMemcpy(device, closed, 4, up);
    cudaMemcpy(closed, device, 4, down);
}

// warning[uninitialized]
SCENE(doubtful_copies)
{
    int *unset;
    cudaMalloc(&unset, 4);
    cudaMemcpy(host, unset, 4, down);
    cudaMemcpy(device, device + 2, 8, across);
    cudaMemcpy(device, device + 1, 8, across);
    cudaMemset(device, 1024, 0);
    cudaMemset(device, 1, 0);
}

// error[api-misuse]
SCENE(bad_pitches)
{
    cudaMemcpy2D(device, 8, host, 16, 16, 2, up);
    cudaMemcpy2D(device, 16, host, 8, 16, 2, up);
    cudaMemset3D(make_cudaPitchedPtr(device, 16, 16, 2), 0, make_cudaExtent(16, 3, 2));
    cudaMemcpy3DParms copy = {};
    copy.kind = up;
    copy.extent = make_cudaExtent(16, 3, 2);
    cudaMemcpy3D(&copy);
    copy.srcPtr = make_cudaPitchedPtr(host, 16, 16, 3);
    copy.dstPtr = make_cudaPitchedPtr(device, 16, 16, 2);
    cudaMemcpy3D(&copy);
    copy.dstPtr.ysize = 3;
    copy.dstPos.x = 1;
    cudaMemcpy3D(&copy);
}

__constant__ const int fixed[2] = {1, 2};

// error[api-misuse]
SCENE(bad_symbols)
{
    cudaMemcpyToSymbol(&table, host, 4);
    cudaMemcpyToSymbol(device, host, 4);
    cudaMemcpyToSymbol("missing", host, 4);
    cudaMemcpyToSymbol(host, host, 4);
    cudaMemcpyToSymbol(table, host, 4, 16);
    cudaMemcpyToSymbol(table, host, 4, 0, down);
    cudaMemcpyFromSymbol(host, table, 4, 0, up);
    cudaMemcpyToSymbol(fixed, host, 4);
}
