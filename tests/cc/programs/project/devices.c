#include <cuda_runtime.h>

int count_devices(void)
{
    int new = 0; /* a keyword, were this taken for C++ */
    cudaGetDeviceCount(&new);
    return new;
}
