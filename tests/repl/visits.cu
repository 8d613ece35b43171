/* Threads that come to a line at different times, and names that only C++'s scopes tell apart.
 * The transcripts name these lines by number. */
#include <cstdio>

__device__ int twice(int x)
{
    int result = 0;
    for (int k = 0; k < 2; k++)
        result += x;
    return result;
}

__global__ void uneven(int *out, int rounds)
{
    int t = threadIdx.x, sum = 0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j <= t; j++)
            sum += 1;
        if ((i + t) % 2 == 0)
            sum += 100;
        __syncthreads();
    }
    if (t == 5)
        return;
    int turn = 0;
    while (turn < 4) {
        turn++;
        if (turn > t)
            sum += twice(turn) + twice(10 * t);
    } // clang-format off
    for (int k = 0; k < t; k++) out[t] = 10 * t + k; // clang-format on
    printf("thread %d\n", t);
    rounds -= t;
    out[t] = twice(sum);
}

constexpr int WIDTH = 8, N = 100;
const int OFFSET = -3;
constexpr float SCALE = 0.25f;
constexpr int STEPS[] = {4, 5, 6};
enum { LANES = 32 };
enum class mode : char { exact = 1, fast = -2 };
namespace left
{
constexpr int N = 1, DEPTH = 3, SIDE = 1;
__device__ int count = 11;
} // namespace left
namespace right
{
constexpr int N = 2, SIDE = 2;
__device__ int count = 22;
__device__ int pick(int a)
{
    return a + N + count;
}
} // namespace right
struct base {
    static const int N = 7;
};
template <int EDGE> struct tile : base {
    static constexpr int AREA = EDGE * EDGE;
    __device__ int size() { return AREA + N; }
};

template <int BLOCK> __global__ void names(float *out)
{
    enum { INNER = 5 };
    __shared__ float2 pairs[2];
    pairs[1].x = out[1] = nanf("");
    out[0] = WIDTH + N + OFFSET + SCALE + STEPS[1] + LANES + (int)mode::fast + INNER + left::count;
    out[0] += right::pick(BLOCK) + tile<4>().size() + tile<2>().size();
}

int main()
{
    int *out;
    cudaMalloc(&out, 6 * sizeof *out);
    uneven<<<1, 6>>>(out, 9);
    names<16><<<1, 1>>>((float *)out);
    cudaDeviceSynchronize();
}
