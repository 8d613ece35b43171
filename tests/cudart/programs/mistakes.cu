// Mistakes that a kernel could get away with here, and their correct twins. The argument picks one.
#include <cstdio>
#include <cstring>

static const float weights[3] = {1, 2, 3};
__device__ const char *greeting = "from the device";

__global__ void weigh(const float *by, float *out)
{
    out[threadIdx.x] = 2 * by[1 + threadIdx.x % 2];
}
__global__ void say(const char *text)
{
    printf("%s\n", text);
}
__global__ void run_away(float *out, size_t count)
{
    for (size_t i = 0; i < count - 1; i++)
        out[i] = 1;
}
__global__ void shuffle_half(float *out)
{
    if (threadIdx.x < 16)
        out[threadIdx.x] = __shfl_down_sync(~0U, 1, 8);
    __syncthreads();
}

int main(int, char **argv)
{
    float *out;
    const char *text = "from the host";
    cudaMalloc(&out, 32 * sizeof *out);
    if (strcmp(argv[1], "device_literal") == 0)
        cudaMemcpyFromSymbol(&text, greeting, sizeof text);
    if (strstr(argv[1], "_literal"))
        say<<<1, 1>>>(text);
    if (strcmp(argv[1], "host_table") == 0)
        weigh<<<1, 3>>>(weights, out);
    if (strcmp(argv[1], "run_away") == 0)
        run_away<<<1, 1>>>(out, 0);
    if (strcmp(argv[1], "wide_mask") == 0)
        shuffle_half<<<1, 32>>>(out);
    cudaDeviceSynchronize();
}
