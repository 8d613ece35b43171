// expect: race
// A buffer is released in the stream that allocated it, although its last reader runs in another.
#include <stdio.h>

__global__ void fill(int *p)
{
    p[threadIdx.x] = threadIdx.x;
}

__global__ void twice(const int *in, int *out)
{
    out[threadIdx.x] = 2 * in[threadIdx.x]; // FAULT
}

int main(void)
{
    const int n = 128;
    int host[n], *scratch, *out, sum = 0;
    cudaStream_t owner, reader;
    cudaEvent_t filled, consumed;
    cudaStreamCreateWithFlags(&owner, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&reader, cudaStreamNonBlocking);
    cudaEventCreate(&filled);
    cudaEventCreate(&consumed);
    cudaMalloc(&out, sizeof host);

    cudaMallocAsync(&scratch, sizeof host, owner);
    fill<<<1, n, 0, owner>>>(scratch);
    cudaEventRecord(filled, owner);
    cudaStreamWaitEvent(reader, filled);
    twice<<<1, n, 0, reader>>>(scratch, out);
#ifdef FIXED
    cudaEventRecord(consumed, reader);
    cudaStreamWaitEvent(owner, consumed);
#endif
    cudaFreeAsync(scratch, owner); // FAULT

    cudaDeviceSynchronize();
    if (cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost) != cudaSuccess)
        return 1;
    for (int v : host)
        sum += v;
    printf("sum %d\n", sum);
    cudaFree(out);
    return 0;
}
