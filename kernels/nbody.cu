// The pull of all bodies on each, in C++ with operators on float4. A body's w is its mass.
//
//     cuemu run nbody.cu --grid 2 --block 64 --print pulls
#include <cuemu/kernel.h>

constexpr int TILE = 64; // and the block's size
constexpr float SOFTENING = 0.25f;

static __device__ float4 operator-(const float4 &a, const float4 &b)
{
    return make_float4(a.x - b.x, a.y - b.y, a.z - b.z, 0);
}

static __device__ float4 operator*(const float4 &a, float scale)
{
    return make_float4(a.x * scale, a.y * scale, a.z * scale, 0);
}

static __device__ void operator+=(float4 &a, const float4 &b)
{
    a.x += b.x;
    a.y += b.y;
    a.z += b.z;
}

static __device__ float dot(const float4 &a, const float4 &b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

__global__ void nbody(float4 *pulls, const float4 *bodies, int n)
{
    __shared__ float4 tile[TILE];
    int i = blockIdx.x * TILE + threadIdx.x;
    float4 self = bodies[min(i, n - 1)], pull = make_float4(0, 0, 0, 0);
    for (int start = 0; start < n; start += TILE) {
        int count = min(TILE, n - start);
        if ((int)threadIdx.x < count)
            tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < count; j++) {
            float4 other = tile[j], distance = other - self;
            float squared = dot(distance, distance) + SOFTENING;
            pull += distance * (other.w / (squared * sqrtf(squared)));
        }
        __syncthreads();
    }
    if (i < n)
        pulls[i] = pull;
}

CUEMU_DEFAULTS(nbody, "pulls=empty:100 bodies=random:100:1 n=100");
