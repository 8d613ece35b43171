#include <cuemu/kernel.h>

__global__ void divide(int *out, int by)
{
    out[threadIdx.x] = 7 / by;
}

/* The first block overruns the buffer, and the second never ends. */
__global__ void endless(int *out)
{
    if (blockIdx.x == 0) {
        out[4] = 1;
        return;
    }
    for (unsigned i = 1; i != 0; i += 2)
        out[0] = (int)i;
}
