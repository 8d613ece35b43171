/* c = a b for row-major n by n matrices, through 16 by 16 tiles in shared memory.
 *
 *     cuemu run matrix_product.c --grid 3,3 --block 16,16 --print c
 */
#include <cuemu/kernel.h>

enum { TILE = 16 };

__global__ void matrix_product(float *c, const float *a, const float *b, int n)
{
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}

CUEMU_DEFAULTS(matrix_product, "c=empty:1600 a=random:1600:1 b=random:1600:2 n=40");
