/* Everyday floating-point kernels, each printed as a digest of its results' bits. fusing.recorded
 * is the output on a GPU, built by nvcc with no flag but -arch. */
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <cuComplex.h>

enum { THREADS = 128, INPUTS = 16, OUTPUTS = 3 };

template <class T> __device__ T times(T a, T b)
{
    return a * b;
}
template <class T> __device__ T plus(T a, T b)
{
    return a + b;
}
template <class T> __device__ T minus(T a, T b)
{
    return a - b;
}
template <class T> __device__ T square(T a)
{
    return times(a, a);
}
template <class T> __device__ T mix(T a, T b, T t)
{
    return a + t * (b - a);
}
template <class T> __device__ void add_to(T &sum, T term)
{
    sum += term;
}

__device__ float3 operator*(float3 a, float s)
{
    return make_float3(a.x * s, a.y * s, a.z * s);
}
__device__ float3 operator+(float3 a, float3 b)
{
    return make_float3(a.x + b.x, a.y + b.y, a.z + b.z);
}
static __device__ void operator+=(float3 &a, const float3 &b)
{
    a.x += b.x;
    a.y += b.y;
    a.z += b.z;
}
__device__ float dot(float3 a, float3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

struct pair {
    float u, v;
    __device__ pair(float first, float second) : u(first), v(second) {}
    __device__ pair operator*(float s) const { return pair(u * s, v * s); }
    __device__ pair operator-(const pair &other) const { return pair(u - other.u, v - other.v); }
};

template <class T> static void run(const char *name, void (*kernel)(const T *, T *, int))
{
    static T in[THREADS * INPUTS], out[THREADS * OUTPUTS];
    uint64_t state = 1;
    for (T &value : in) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        value = (T)((double)(int64_t)state / 0x1p62);
    }
    T *device_in, *device_out;
    cudaMalloc(&device_in, sizeof in);
    cudaMalloc(&device_out, sizeof out);
    cudaMemcpy(device_in, in, sizeof in, cudaMemcpyHostToDevice);
    cudaMemset(device_out, 0, sizeof out);
    kernel<<<1, THREADS>>>(device_in, device_out, INPUTS / 2);
    cudaMemcpy(out, device_out, sizeof out, cudaMemcpyDeviceToHost);
    uint32_t digest = 0;
    for (size_t i = 0; i < sizeof out; i++)
        digest = digest * 16777619 ^ ((const unsigned char *)out)[i];
    printf("%s %08x\n", name, digest);
    cudaFree(device_in);
    cudaFree(device_out);
}

/* Each body reads x[0] to x[15], may use n, which is 8, and writes y[0] to y[2]. */
// clang-format off
#define KERNELS(FLOAT, BOTH) \
FLOAT(layernorm, T m = 0; for (int i = 0; i < n; i++) m += x[i]; m /= n; T v = 0; for (int i = 0; i < n; i++) { T d = x[i] - m; v += d * d; } T r = 1 / sqrtf(v / n + 1e-5f); y[0] = (x[0] - m) * r * x[8] + x[9]) \
FLOAT(adam, T g = x[0], m = x[1], v = fabsf(x[2]), b1 = x[3], b2 = fabsf(x[4]) / 4; m = b1 * m + (1 - b1) * g; v = b2 * v + (1 - b2) * g * g; y[0] = m; y[1] = v; y[2] = x[5] - x[6] * m / (sqrtf(v) + 1e-8f)) \
FLOAT(heat, T c = x[0]; y[0] = c + x[5] * (x[1] - 2 * c + x[2]) + x[6] * (x[3] - 2 * c + x[4])) \
FLOAT(det3, y[0] = x[0] * (x[4] * x[8] - x[5] * x[7]) - x[1] * (x[3] * x[8] - x[5] * x[6]) + x[2] * (x[3] * x[7] - x[4] * x[6])) \
FLOAT(quat, T a = x[0], b = x[1], c = x[2], d = x[3], e = x[4], f = x[5], g = x[6], h = x[7]; y[0] = a * e - b * f - c * g - d * h; y[1] = a * f + b * e + c * h - d * g; y[2] = a * g - b * h + c * e + d * f) \
FLOAT(rk2, T u = x[0], h = x[1] / 8; for (int i = 0; i < n; i++) { T k1 = -u * u * 0.1f + x[2]; T w = u + 0.5f * h * k1; T k2 = -w * w * 0.1f + x[2]; u += h * k2; } y[0] = u) \
FLOAT(lorenz, T a = x[0], b = x[1], c = x[2]; for (int i = 0; i < n; i++) { T da = 10 * (b - a), db = a * (28 - c) - b, dc = a * b - 2.6667f * c; a += 0.01f * da; b += 0.01f * db; c += 0.01f * dc; } y[0] = a; y[1] = b; y[2] = c) \
FLOAT(sphere, float3 o = make_float3(x[0], x[1], x[2]), d = make_float3(x[3], x[4], x[5]); T b = dot(o, d), c = dot(o, o) - x[6] * x[6]; T q = b * b - c; y[0] = q > 0 ? -b - sqrtf(q) : 0) \
FLOAT(blend3, float3 a = make_float3(x[0], x[1], x[2]), b = make_float3(x[3], x[4], x[5]); T t = x[6]; float3 p = a * (1 - t) + b * t; y[0] = p.x; y[1] = p.y; y[2] = p.z) \
FLOAT(welford, T m = 0, q = 0; for (int i = 0; i < n; i++) { T d = x[i] - m; m += d / (i + 1); q += d * (x[i] - m); } y[0] = m; y[1] = q) \
FLOAT(lj, T r2 = x[0] * x[0] + x[1] * x[1] + 1; T i2 = 1 / r2, i6 = i2 * i2 * i2; T f = 24 * i2 * i6 * (2 * i6 - 1); y[0] = x[2] + f * x[0]; y[1] = x[3] + f * x[1]; y[2] = 4 * (i6 * i6 - i6)) \
FLOAT(shuffle, T v = x[0] * x[1]; for (int o = 16; o; o /= 2) v += __shfl_down_sync(~0u, v, o); y[0] = v) \
FLOAT(ema, T s = x[0], a = x[15]; for (int i = 1; i < n; i++) s = a * x[i] + (1 - a) * s; y[0] = s) \
FLOAT(powers, T t = x[0], t2 = t * t, t3 = t2 * t; y[0] = 1 + t + t2 / 2 + t3 / 6; y[1] = 0.3f * t3 - 0.2f * t2 + t) \
FLOAT(norm4, float4 v=*(const float4*)x, w=*(const float4*)(x + 4); y[0] = v.x * w.x + v.y * w.y + v.z * w.z + v.w * w.w; y[1] = v.y * w.x + v.x * w.y) \
FLOAT(scalar_parameter, T a = n / T(7); y[0] = x[0] * x[1] + a * x[2]) \
FLOAT(momentum, T v = x[0], g = x[1]; v = 0.9f * v + 0.1f * g; y[0] = v; y[1] = x[2] - 0.01f * v) \
FLOAT(momentum_of_squares, T g = x[0]; y[0] = 0.999f * x[1] + 0.001f * g * g) \
FLOAT(bilinear, T s = x[0], t = x[1]; y[0] = (1 - s) * (1 - t) * x[2] + s * (1 - t) * x[3] + (1 - s) * t * x[4] + s * t * x[5]) \
FLOAT(verlet, T h = x[0]; y[0] = x[1] + x[2] * h + 0.5f * x[3] * h * h) \
FLOAT(discriminant, T a = x[0], b = x[1], c = x[2]; y[0] = b * b - 4 * a * c) \
FLOAT(gelu_argument, T v = x[0]; y[0] = 0.79788f * (v + 0.044715f * v * v * v)) \
BOTH(saxpy, y[0] = x[0] * x[1] + x[2]) \
BOTH(product_minus, y[0] = x[0] * x[1] - x[2]) \
FLOAT(minus_product, y[0] = x[0] - x[1] * x[2]) \
FLOAT(negated_product, y[0] = -(x[0] * x[1]) - x[2]) \
BOTH(two_products, y[0] = x[0] * x[1] + x[2] * x[3]) \
BOTH(determinant, y[0] = x[0] * x[1] - x[2] * x[3]) \
FLOAT(negated_first, y[0] = -x[0] * x[1] + x[2] * x[3]) \
FLOAT(negated_whole, y[0] = -(x[0] * x[1]) + x[2] * x[3]) \
FLOAT(negative_weight, y[0] = -0.3f * x[0] + 0.7f * x[1]) \
FLOAT(weighted_difference, y[0] = 0.3f * x[0] - 0.7f * x[1]) \
FLOAT(half_weighted_difference, y[0] = x[2] * x[0] - 0.7f * x[1]) \
BOTH(three_products, y[0] = x[0] * x[1] + x[2] * x[3] + x[4] * x[5]) \
FLOAT(triple_product, y[0] = x[0] * x[1] * x[2] + x[3] * x[4]) \
FLOAT(triple_product_last, y[0] = x[0] * x[1] + x[2] * x[3] * x[4]) \
FLOAT(loaded_in_order, T a = x[0], b = x[1], c = x[2], d = x[3]; y[0] = a * b + c * d) \
BOTH(loaded_in_reverse, T a = x[0], b = x[1], c = x[2], d = x[3]; y[0] = c * d + a * b) \
FLOAT(loaded_crosswise, T a = x[0], b = x[1], c = x[2], d = x[3]; y[0] = a * d + b * c) \
FLOAT(reverse_difference, T a = x[0], b = x[1], c = x[2], d = x[3]; y[0] = c * d - a * b) \
BOTH(complex_product, T a = x[0], b = x[1], c = x[2], d = x[3]; y[0] = a * c - b * d; y[1] = a * d + b * c) \
FLOAT(rotation, T c = x[0], s = x[1], u = x[2], v = x[3]; y[0] = c * u - s * v; y[1] = s * u + c * v) \
FLOAT(blend, T a = x[0], b = x[1], t = x[2]; y[0] = (1 - t) * a + t * b) \
FLOAT(blend_other_way, T a = x[0], b = x[1], t = x[2]; y[0] = t * a + (1 - t) * b) \
FLOAT(distance, T dx = x[0] - x[1], dy = x[2] - x[3], dz = x[4] - x[5]; y[0] = sqrtf(dx * dx + dy * dy + dz * dz + 0.01f)) \
FLOAT(luminance, y[0] = 0.299f * x[0] + 0.587f * x[1] + 0.114f * x[2]) \
BOTH(stencil, y[0] = x[0] + T(0.1) * (x[1] + x[2] + x[3] + x[4] - 4 * x[0])) \
FLOAT(weighted_stencil, y[0] = 0.6f * x[1] + 0.2f * (x[0] + x[2])) \
FLOAT(doubled, y[0] = 2 * x[0] + x[1] * x[2]; y[1] = x[3] * x[4] * 2 + x[5]) \
FLOAT(halved, y[0] = x[0] / 2 + x[1] * x[2]) \
FLOAT(mixed_precision, y[0] = x[0] * 0.1 + x[1]; y[1] = x[2] * x[3] + 0.1) \
BOTH(horner, T t = x[0]; y[0] = ((x[1] * t + x[2]) * t + x[3]) * t + x[4]) \
BOTH(dot_loop, T s = 0; for (int i = 0; i < n; i++) s += x[i] * x[n + i]; y[0] = s) \
FLOAT(unrolled_loop, T s = 0; for (int i = 0; i < 4; i++) s += x[i] * x[4 + i]; y[0] = s) \
FLOAT(invariant_product, T s = 0, a = x[0], b = x[1]; for (int i = 0; i < n; i++) s = s / x[i] + a * b; y[0] = s) \
FLOAT(product_before_loop, T s = 0, p = x[0] * x[1]; for (int i = 0; i < n; i++) s = s / x[i] + p; y[0] = s) \
FLOAT(invariant_and_varying, T s = 0, a = x[0], b = x[1]; for (int i = 0; i < n; i++) s = a * b + s * x[i]; y[0] = s) \
FLOAT(recurrence, T s = 0, a = x[0], b = x[1]; for (int i = 0; i < n; i++) s = a * x[i] + b * s; y[0] = s) \
FLOAT(mandelbrot, T u = 0, v = 0, a = x[0] / 8, b = x[1] / 8; for (int i = 0; i < n && u * u + v * v < 4; i++) { T t = u * u - v * v + a; v = 2 * u * v + b; u = t; } y[0] = u; y[1] = v) \
BOTH(across_statements, T p = x[0] * x[1]; T c = x[2]; y[0] = p + c) \
FLOAT(factor_reassigned, T a = x[0]; T p = a * x[1]; a = x[2]; y[0] = p + a) \
FLOAT(copied_product, T p = x[0] * x[1]; T q = p; q += x[2]; y[0] = q) \
FLOAT(scaled_in_place, T v = x[0]; v *= x[1]; v += x[2]; y[0] = v) \
FLOAT(named_products, T p = x[0] * x[1], q = x[2] * x[3]; y[0] = q + p) \
BOTH(used_twice, T p = x[0] * x[1]; y[0] = p + x[2]; y[1] = p - x[3]) \
FLOAT(used_six_times, T p = x[0] * x[1]; y[0] = (p + x[2]) / (p + x[3]); y[1] = (p + x[4]) / (p + x[5]); y[2] = (p + x[6]) / (p + x[7])) \
BOTH(also_stored, T p = x[0] * x[1]; y[0] = p + x[2]; y[1] = p) \
FLOAT(also_multiplied, T p = x[0] * x[1]; y[0] = p + x[2]; y[1] = p * x[3]) \
FLOAT(also_compared, T p = x[0] * x[1]; y[0] = p > 0 ? p + x[2] : x[3]) \
FLOAT(shared_and_single, T p = x[0] * x[1]; y[0] = p + x[2] * x[3]; y[1] = p) \
FLOAT(sum_and_difference, T p = x[0] * x[1], q = x[2] * x[3]; y[0] = p + q; y[1] = p - q) \
FLOAT(stored_minus_single, T p = x[0] * x[1]; y[0] = p - x[2] * x[3]; y[1] = p) \
FLOAT(twice_minus_single, T p = x[0] * x[1]; y[0] = p - x[2] * x[3]; y[1] = p - x[4]) \
FLOAT(twice_plus_single, T p = x[0] * x[1]; y[0] = p + x[2] * x[3]; y[1] = p + x[4]) \
FLOAT(used_three_times, T p = x[0] * x[1]; y[0] = p + x[2]; y[1] = p + x[3]; y[2] = x[4] - p) \
FLOAT(stored_and_subtracted, T p = x[0] * x[1]; y[0] = p - x[2]; y[1] = p) \
FLOAT(butterfly, T c = x[0], s = x[1], u = x[2], v = x[3]; T t = c * u - s * v; y[0] = x[4] + t; y[1] = x[4] - t) \
FLOAT(cross_product, T a = x[0], b = x[1], c = x[2], u = x[3], v = x[4], w = x[5]; y[0] = b * w - c * v; y[1] = c * u - a * w; y[2] = a * v - b * u) \
FLOAT(difference_before_loop, T s = 0, p = x[0] * x[1]; for (int i = 0; i < n; i++) s = s * 0.5f * x[i] / 3 - p; y[0] = s) \
FLOAT(difference_under_condition, T p = x[0] * x[1]; if (x[2] > 0) y[0] = p - x[3]) \
FLOAT(after_loop, T p = x[0] * x[1], s = 1; for (int i = 0; i < n; i++) s /= x[i]; y[0] = p + s) \
FLOAT(after_division, T p = x[0] * x[1]; y[0] = p - x[2] / x[3]) \
FLOAT(guarded, int i = threadIdx.x; if (i < n * 15) y[0] = x[0] * x[1] + x[2] * x[3]) \
FLOAT(written_twice, T a = x[0], b = x[1]; y[0] = a * b + x[2]; y[1] = a * b) \
FLOAT(rounding_error, T a = x[0], b = x[1]; T p = a * b; y[0] = a * b - p) \
FLOAT(kahan, T s = 0, c = 0; for (int i = 0; i < n; i++) { T v = x[i] * x[n + i] - c; T t = s + v; c = (t - s) - v; s = t; } y[0] = s) \
FLOAT(variance, T s = 0, q = 0; for (int i = 0; i < n; i++) { s += x[i]; q += x[i] * x[i]; } T m = s / n; y[0] = q / n - m * m) \
FLOAT(under_condition, T p = x[0] * x[1]; if (x[2] > 0) y[0] = p + x[3]) \
FLOAT(in_both_branches, T p = x[0] * x[1]; if (x[2] > 0) y[0] = p + x[3]; else y[1] = p - x[4]) \
FLOAT(chosen_product, T p = x[2] > 0 ? x[0] * x[1] : x[3]; y[0] = p + x[4]) \
FLOAT(across_barrier, T p = x[0] * x[1]; __syncthreads(); y[0] = p + x[2]) \
FLOAT(through_memory, y[0] = x[0] * x[1]; y[0] += x[2]) \
FLOAT(through_array, T p[2]; p[0] = x[0] * x[1]; p[1] = x[2]; y[0] = p[0] + p[1]) \
FLOAT(kept_apart, y[0] = __fmul_rn(x[0], x[1]) + x[2]; y[1] = __fadd_rn(x[3] * x[4], x[5])) \
FLOAT(product_into_fma, y[0] = fmaf(x[0], x[1], x[2] * x[3]) + x[4]) \
BOTH(helper_whole, y[0] = mix(x[0], x[1], x[2])) \
BOTH(helper_product, y[0] = times(x[0], x[1]) + x[2]) \
FLOAT(helper_squares, y[0] = square(x[0]) + square(x[1])) \
BOTH(helper_sum, y[0] = plus(x[0] * x[1], x[2]); y[1] = plus(x[3], x[4]); y[2] = minus(x[5], x[6] * x[7])) \
FLOAT(helper_both, y[0] = plus(times(x[0], x[1]), times(x[2], x[3]))) \
FLOAT(helper_reference, T s = x[0]; add_to(s, x[1] * x[2]); y[0] = s) \
FLOAT(vector_step, float3 p = make_float3(x[0], x[1], x[2]) + make_float3(x[3], x[4], x[5]) * x[6]; y[0] = p.x; y[1] = p.y; y[2] = p.z) \
FLOAT(vector_accumulate, float3 p = {}; for (int i = 0; i < n; i++) p += make_float3(x[i], x[i + 1], x[i + 2]) * x[i + 3]; y[0] = p.x; y[1] = p.y; y[2] = p.z) \
FLOAT(vector_dot, y[0] = dot(make_float3(x[0], x[1], x[2]), make_float3(x[3], x[4], x[5]))) \
FLOAT(class_operators, pair a(x[0], x[1]), b(x[2], x[3]); pair c = a - b * x[4]; y[0] = c.u; y[1] = c.v) \
FLOAT(library_complex, cuComplex a = make_cuComplex(x[0], x[1]), b = make_cuComplex(x[2], x[3]); cuComplex c = cuCmulf(a, b); y[0] = c.x; y[1] = c.y)
// clang-format on

#define DEFINE(name, ...)                                                                          \
    template <class T> __global__ void name(const T *in, T *out, int n)                            \
    {                                                                                              \
        const T *x = in + threadIdx.x * INPUTS;                                                    \
        T *y = out + threadIdx.x * OUTPUTS;                                                        \
        __VA_ARGS__;                                                                               \
    }
KERNELS(DEFINE, DEFINE)

#define RUN_FLOAT(name, ...) run<float>(#name, name<float>);
#define RUN_BOTH(name, ...) RUN_FLOAT(name) run<double>(#name " double", name<double>);

/* libgcc's record of the processor. With an argument, the program clears the features in it. */
extern "C" unsigned __cpu_model[4];

int main(int argc, char **)
{
#ifdef __x86_64__
    if (argc > 1)
        __cpu_model[3] = 0;
#endif
    KERNELS(RUN_FLOAT, RUN_BOTH)
}
