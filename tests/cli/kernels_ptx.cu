// What kernels.ptx could have been made from.
__constant__ float weights[2];

template <class T> __global__ void scale(T *x, int n, T factor)
{
    __shared__ T tile[4];
    if (threadIdx.x < n)
        x[threadIdx.x] = (tile[threadIdx.x] = x[threadIdx.x]) * factor + weights[1];
}

struct span {
    int count;
    int *data;
};

__global__ void measure(span whole);
