extern __device__ int total;
__device__ int twice(int x);

struct Shape {
    __device__ virtual int corners() const;
};

template <int N> __global__ void add()
{
    atomicAdd(&total, N);
}
