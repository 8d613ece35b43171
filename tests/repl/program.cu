// What the debugger's tests of whole programs step through. They name these lines by number.
#include <cstdio>

namespace geometry
{
constexpr int lanes = 4;
enum class Mode { Keep, Flip };

template <typename T> struct Pair {
    T first, second;
    __device__ T sum() const
    {
        return first + second; // members of this
    }
};

__device__ __forceinline__ void add_to(float &total, float amount)
{
    total += amount;
}

template <typename T, int Factor> __global__ void scale(T *data, Mode mode)
{
    __shared__ T staged[lanes];
    Pair<T> pair = {data[threadIdx.x], T(Factor)};
    staged[threadIdx.x] = pair.sum();
    float total = 0;
    add_to(total, 1);
    add_to(total, 2);
    auto signed_by_mode = [&](T value) {
        return mode == Mode::Flip ? -value * total : value * total;
    };
    data[threadIdx.x] = signed_by_mode(staged[threadIdx.x]);
}
} // namespace geometry

int main(int argc, char **argv)
{
    using namespace geometry;
    float *reals, result[lanes];
    int *integers;
    cudaMalloc(&reals, sizeof result);
    cudaMalloc(&integers, lanes * sizeof(int));
    cudaMemset(reals, 0, sizeof result);
    cudaMemset(integers, 0, lanes * sizeof(int));
    for (int pass = 0; pass < 2; pass++)
        scale<float, 2><<<1, lanes>>>(reals, Mode::Keep);
    scale<int, 5><<<1, lanes>>>(integers, Mode::Flip);
    cudaMemcpy(result, reals, sizeof result, cudaMemcpyDeviceToHost);
    printf("result %g\n", result[0]);
    cudaFree(reals);
    if (argc > 1)
        cudaFree(reals);
    if (argc > 1)
        scale<int, 5><<<0, lanes>>>(integers, Mode::Flip);
    cudaFree(integers);
    return 0;
}
