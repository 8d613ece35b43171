/* A signal of 230 samples is processed in chunks of 150. These arguments are those of the last
 * chunk, whose image has room for 80 samples a pixel, while chunk_length still says 150.
 *
 *     cuemu run beamform.c --grid 2,3,2 --block 128                            overruns the image
 *     cuemu run beamform.c --grid 2,3,2 --block 128 --const chunk_length=80    correct
 */
#include <cuemu/kernel.h>

__constant__ float chunk_start = 150;
__constant__ int chunk_length = 150;

__global__ void beamform(float *image, const float *samples)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    int pixel = blockIdx.z * gridDim.y + blockIdx.y;
    if (t < chunk_length)
        image[pixel * chunk_length + t] = samples[(int)chunk_start + t] + pixel;
}

CUEMU_DEFAULTS(beamform, "image=empty:480 samples=iota:300");
