/* A five-point stencil over a row-major image, with weights in constant memory. Each block loads
 * its tile and a border of one pixel into shared memory. Pixels outside the image count as zero.
 *
 *     cuemu run stencil.c --grid 3,2 --block 16,16 --print out
 */
#include <cuemu/kernel.h>

enum { TILE = 16, SPAN = TILE + 2 };

__constant__ float weights[2] = {0.6f, 0.1f}; /* the centre, and each neighbour */

__global__ void stencil(float *out, const float *in, int width, int height)
{
    __shared__ float tile[SPAN][SPAN];
    int left = blockIdx.x * TILE - 1, top = blockIdx.y * TILE - 1;
    for (int i = threadIdx.y * TILE + threadIdx.x; i < SPAN * SPAN; i += TILE * TILE) {
        int column = left + i % SPAN, row = top + i / SPAN;
        int inside = column >= 0 && column < width && row >= 0 && row < height;
        tile[i / SPAN][i % SPAN] = inside ? in[row * width + column] : 0;
    }
    __syncthreads();
    int x = threadIdx.x + 1, y = threadIdx.y + 1;
    float around = tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1];
    if (left + x < width && top + y < height)
        out[(top + y) * width + left + x] = weights[0] * tile[y][x] + weights[1] * around;
}

CUEMU_DEFAULTS(stencil, "out=empty:1000 in=random:1000:1 width=40 height=25");
