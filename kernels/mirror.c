/* Each block reverses a row of doubles through dynamic shared memory. A launch that leaves out the
 * shared size works by luck on capability 1.x, and faults from 2.0 on.
 *
 *     cuemu run mirror.c --grid 4 --block 128 --cc 1.3        right, with a warning
 *     cuemu run mirror.c --grid 4 --block 128 --cc 2.0        faults
 *     cuemu run mirror.c --grid 4 --block 128 --shmem 1024    correct
 */
#include <cuemu/kernel.h>

__global__ void mirror(double *out)
{
    extern __shared__ double times[];
    times[threadIdx.x] = blockIdx.x + 0.5 * threadIdx.x;
    __syncthreads();
    out[blockIdx.x * blockDim.x + threadIdx.x] = times[blockDim.x - 1 - threadIdx.x];
}

CUEMU_DEFAULTS(mirror, "out=empty:512");
