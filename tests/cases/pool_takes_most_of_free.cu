// expect: clean
// Correct: a pool sized from cudaMemGetInfo, of which little is touched.
#include <cstdio>
int main()
{
    size_t available, total;
    cudaMemGetInfo(&available, &total);
    void *pool;
    printf("%s\n", cudaGetErrorName(cudaMalloc(&pool, available / 10 * 8)));
    return 0;
}
