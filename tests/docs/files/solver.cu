// The device code that main.cpp calls.
__device__ int result;

__global__ void square(int value)
{
    result = value * value;
}

int solve(int value)
{
    square<<<1, 1>>>(value);
    cudaMemcpyFromSymbol(&value, result, sizeof value);
    return value;
}
