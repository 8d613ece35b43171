/* Transposes a row-major matrix through a shared tile, so that reads and writes run along rows.
 *
 *     cuemu run transpose.c --grid 2,1 --block 32,8 --print out
 */
#include <cuemu/kernel.h>

enum { TILE = 32 };

__global__ void transpose(float *out, const float *in, int rows, int columns)
{
    /* The spare column puts the elements of a column in different banks. */
    __shared__ float tile[TILE][TILE + 1];
    int x = threadIdx.x, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        if (top + y < rows && left + x < columns)
            tile[y][x] = in[(top + y) * columns + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        if (left + y < columns && top + x < rows)
            out[(left + y) * rows + top + x] = tile[x][y];
}

CUEMU_DEFAULTS(transpose, "out=empty:1000 in=iota:1000 rows=20 columns=50");
