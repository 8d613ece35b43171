/* Each block clears a histogram in dynamic shared memory. --shmem counts bytes, not elements.
 *
 *     cuemu run clear_bins.c --grid 4,96 --block 32,8 --shmem 88     overruns the array
 *     cuemu run clear_bins.c --grid 4,96 --block 32,8 --shmem 352    88 floats fit
 */
#include <cuemu/kernel.h>

__global__ void clear_bins(int bins)
{
    extern __shared__ float histogram[];
    int bin = threadIdx.y * blockDim.x + threadIdx.x;
    if (bin < bins)
        histogram[bin] = 0;
}

CUEMU_DEFAULTS(clear_bins, "bins=88");
