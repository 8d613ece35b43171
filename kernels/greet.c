/* One thread prints its index, an int, with the conversion for a float.
 *
 *     cuemu run greet.c --grid 4 --block 4 --kernel greet          warns of the format
 *     cuemu run greet.c --grid 4 --block 4 --kernel greet_fixed    correct
 */
#include <cuemu/kernel.h>

/* The compiler would catch this one too, if asked. */
#pragma GCC diagnostic ignored "-Wformat"

__global__ void greet(int chosen)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index == chosen)
        printf("thread %f\n", index);
}

__global__ void greet_fixed(int chosen)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index == chosen)
        printf("thread %d\n", index);
}

CUEMU_DEFAULTS(greet, "chosen=6");
CUEMU_DEFAULTS(greet_fixed, "chosen=6");
