// Stands for the reader's own program wherever the manual says app.cu.
#include <cstdio>

__global__ void greet(int arguments)
{
    printf("%d arguments\n", arguments);
}

int main(int argc, char **)
{
    greet<<<1, 1>>>(argc - 1);
    return cudaDeviceSynchronize();
}
