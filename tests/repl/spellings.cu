// GCC calls this kernel put<long unsigned int>, and its users do not.
template <typename T> __device__ float scaled(T n)
{
    return 3e9f * n;
}

template <typename T> __global__ void put(float *out, T n)
{
    out[0] = scaled(n);
}

template __global__ void put<unsigned long>(float *, unsigned long);
