// PTX's texture and surface instructions. texture.out is what a real GPU printed.
// With an argument, every value is printed in place of a digest.
#include <cstdio>
#include <cstring>
#include <vector>

#define OK(call) ((call) == cudaSuccess ? (void)0 : (void)printf("line %d failed\n", __LINE__))

const int THREADS = 64, WIDTH = 8, HEIGHT = 4, DEPTH = 3;
typedef unsigned long long Handle;
static bool verbose;
static uint4 *results;

// Around and inside each axis.
struct Point {
    int i, j, k, layer;
    float x, y, z;
    __device__ Point()
    {
        const int t = threadIdx.x;
        i = t % 11 - 1, j = t / 11 % 6 - 1, k = t % 5 - 1, layer = t % 4;
        x = i + t / 64.0f, y = j + t % 8 / 8.0f, z = k + 0.375f;
    }
};

#define OUTPUTS "=r"(d.x), "=r"(d.y), "=r"(d.z), "=r"(d.w)
#define KERNEL(name, ...)                                                                          \
    __global__ void name(Handle h, uint4 *out)                                                     \
    {                                                                                              \
        const Point p;                                                                             \
        uint4 d = {};                                                                              \
        __VA_ARGS__;                                                                               \
        out[threadIdx.x] = d;                                                                      \
    }
#define FETCH(name, form, at, ...)                                                                 \
    KERNEL(name, asm(form " {%0, %1, %2, %3}, [%4, {" at "}];" : OUTPUTS : "l"(h), __VA_ARGS__))

FETCH(linear, "tex.1d.v4.f32.s32", "%5", "r"(p.i))
FETCH(line, "tex.1d.v4.f32.f32", "%5", "f"(p.x))
FETCH(plane, "tex.2d.v4.f32.f32", "%5, %6", "f"(p.x), "f"(p.y))
FETCH(plane_base, "tex.base.2d.v4.f32.f32", "%5, %6", "f"(p.x), "f"(p.y))
FETCH(plane_signed, "tex.2d.v4.s32.f32", "%5, %6", "f"(p.x), "f"(p.y))
FETCH(plane_unsigned, "tex.2d.v4.u32.f32", "%5, %6", "f"(p.x), "f"(p.y))
FETCH(volume, "tex.3d.v4.f32.f32", "%5, %6, %7, %7", "f"(p.x), "f"(p.y), "f"(p.z))
FETCH(lines, "tex.a1d.v4.f32.f32", "%5, %6", "r"(p.layer), "f"(p.x))
FETCH(planes, "tex.a2d.v4.f32.f32", "%5, %6, %7, %7", "r"(p.layer), "f"(p.x), "f"(p.y))
FETCH(cube, "tex.cube.v4.f32.f32", "%5, %6, %7, %7", "f"(p.x - 4), "f"(p.y - 2), "f"(p.z))
FETCH(cubes, "tex.acube.v4.f32.f32", "%5, %6, %7, %8", "r"(p.layer), "f"(p.x - 4), "f"(p.y - 2),
      "f"(p.z))
FETCH(plane_texel, "tex.2d.v4.f32.s32", "%5, %6", "r"(p.i), "r"(p.j))
FETCH(volume_texel, "tex.3d.v4.f32.s32", "%5, %6, %7, %7", "r"(p.i), "r"(p.j), "r"(p.k))
FETCH(lines_texel, "tex.a1d.v4.f32.s32", "%5, %6", "r"(p.layer), "r"(p.i))
FETCH(planes_texel, "tex.a2d.v4.f32.s32", "%5, %6, %7, %7", "r"(p.layer), "r"(p.i), "r"(p.j))
FETCH(gather_red, "tld4.r.2d.v4.f32.f32", "%5, %6", "f"(p.x), "f"(p.y))
FETCH(gather_green, "tld4.g.2d.v4.s32.f32", "%5, %6", "f"(p.x), "f"(p.y))
FETCH(gather_blue, "tld4.b.2d.v4.u32.f32", "%5, %6", "f"(p.x), "f"(p.y))
FETCH(gather_alpha, "tld4.a.2d.v4.f32.f32", "%5, %6", "f"(p.x), "f"(p.y))

KERNEL(resident,
       asm("{ .reg .pred p; .reg .b32 w; tex.2d.v4.f32.f32 {%0, %1, %2, w}|p, [%4, {%5, %6}];"
           "selp.u32 %3, 7, 9, p; }"
           : OUTPUTS
           : "l"(h), "f"(p.x), "f"(p.y)))
KERNEL(halves, asm("{ .reg .b16 h<4>; tex.2d.v4.f16.f32 {h0, h1, h2, h3}, [%2, {%3, %4}];"
                   "mov.b32 %0, {h0, h1}; mov.b32 %1, {h2, h3}; }"
                   : "=r"(d.x), "=r"(d.y)
                   : "l"(h), "f"(p.x), "f"(p.y)))
KERNEL(half_pairs, asm("tex.2d.v2.f16x2.f32 {%0, %1}, [%2, {%3, %4}];"
                       : "=r"(d.x), "=r"(d.y)
                       : "l"(h), "f"(p.x), "f"(p.y)))

#define SIZES(name, query)                                                                         \
    KERNEL(name, asm(query ".width.b32 %0, [%3];" query ".height.b32 %1, [%3];" query              \
                           ".depth.b32 %2, [%3];"                                                  \
                     : "=&r"(d.x), "=&r"(d.y), "=&r"(d.z)                                          \
                     : "l"(h)))
SIZES(texture_sizes, "txq")
SIZES(surface_sizes, "suq")

#define LOAD(name, form, to, at, ...)                                                              \
    KERNEL(name, asm volatile(form " {" to "}, [%4, {" at "}];"                                    \
                              : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w)                         \
                              : "l"(h), __VA_ARGS__))
LOAD(load_line, "suld.b.1d.b32.zero", "%0", "%5", "r"(4 * p.i))
LOAD(load_plane, "suld.b.2d.v2.b32.clamp", "%0, %1", "%5, %6", "r"(8 * p.i), "r"(p.j))
LOAD(load_volume, "suld.b.3d.cg.v4.b32.zero", "%0, %1, %2, %3", "%5, %6, %7, %7", "r"(16 * p.i),
     "r"(p.j), "r"(p.k))
LOAD(load_lines, "suld.b.a1d.b32.zero", "%0", "%5, %6", "r"(p.layer), "r"(4 * p.i))
LOAD(load_planes, "suld.b.a2d.b32.trap", "%0", "%5, %6, %7, %7", "r"(p.layer % DEPTH),
     "r"(4 * (p.i & 7)), "r"(p.j & 3))
KERNEL(load_bytes,
       asm volatile("{ .reg .b16 h<4>; suld.b.2d.v4.b8.zero {h0, h1, h2, h3}, [%2, {%3, %4}];"
                    "mov.b32 %0, {h0, h1}; mov.b32 %1, {h2, h3}; }"
                    : "=r"(d.x), "=r"(d.y)
                    : "l"(h), "r"(4 * p.i), "r"(p.j)))

#define STORE(name, text, ...) KERNEL(name, asm volatile(text::"l"(h), __VA_ARGS__ : "memory"))
STORE(store_line, "sust.b.1d.b32.zero [%0, {%1}], {%2};", "r"(4 * threadIdx.x), "r"(p.i))
STORE(store_plane, "sust.b.2d.v2.b32.zero [%0, {%1, %2}], {%1, %3};", "r"(8 * p.i), "r"(p.j),
      "r"(p.k))
STORE(store_volume, "sust.b.3d.v2.b64.zero [%0, {%1, %2, %3, %3}], {%4, %4};", "r"(16 * p.i),
      "r"(p.j), "r"(p.k), "l"(-3ll * threadIdx.x))
STORE(store_planes, "sust.b.a2d.v2.b16.zero [%0, {%1, %2, %3, %3}], {%4, %4};", "r"(p.layer),
      "r"(4 * p.i), "r"(p.j), "h"((short)threadIdx.x))
STORE(store_bytes, "sust.b.2d.b8.zero [%0, {%1, %2}], {%3};", "r"(p.i), "r"(p.j),
      "h"((short)(250 + threadIdx.x)))

#define REDUCE(name, form, size, ...)                                                              \
    STORE(name, "sured.b." form ".trap [%0, {%1, %2}], %3;", "r"(size * (p.i & 3)), "r"(p.j & 3),  \
          __VA_ARGS__)
REDUCE(add, "add.2d.u32", 4, "r"(p.i))
REDUCE(add_wide, "add.2d.u64", 8, "l"(-5ll * p.i))
REDUCE(least, "min.2d.s32", 4, "r"(p.k))
REDUCE(greatest, "max.2d.u32", 4, "r"(p.k))
REDUCE(both, "and.2d.b32", 4, "r"(~(1 << threadIdx.x % 32)))
REDUCE(either, "or.2d.b32", 4, "r"(1 << threadIdx.x % 32))

static unsigned next()
{
    static unsigned state = 1;
    return (state = state * 1664525 + 1013904223) >> 8;
}

template <class T> static void show(const char *name, const std::vector<T> &values)
{
    std::vector<unsigned> words(values.size() * sizeof(T) / 4);
    memcpy(words.data(), values.data(), 4 * words.size());
    unsigned digest = 0;
    for (unsigned word : words)
        digest = (digest ^ digest >> 15) * 2654435761u + word;
    printf("%s %08x\n", name, digest);
    for (size_t i = 0; verbose && i < words.size(); i++)
        printf("%08x%s", words[i], i % 4 == 3 ? "\n" : " ");
}

static void run(const char *name, void (*kernel)(Handle, uint4 *), Handle object)
{
    std::vector<uint4> got(THREADS);
    kernel<<<1, THREADS>>>(object, results);
    OK(cudaGetLastError());
    OK(cudaMemcpy(got.data(), results, THREADS * sizeof(uint4), cudaMemcpyDeviceToHost));
    show(name, got);
}
#define RUN(kernel, object) run(#kernel " " #object, kernel, object)

static float4 any_floats()
{
    return {next() % 4096 / 8.0f, next() % 65536 / 64.0f, next() % 64 / -4.0f, next() % 9 * 1.0f};
}

static char4 any_bytes()
{
    return {(signed char)next(), (signed char)next(), (signed char)next(), (signed char)next()};
}

template <class T> struct Array {
    cudaArray_t array;
    cudaExtent whole;
    cudaResourceDesc resource = {};

    Array(T (*texel)(), size_t width, size_t height, size_t depth, unsigned flags = 0)
        : whole{width, height ? height : 1, depth ? depth : 1}
    {
        const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
        OK(cudaMalloc3DArray(&array, &format, {width, height, depth}, flags));
        std::vector<T> texels(width * whole.height * whole.depth);
        for (T &each : texels)
            each = texel();
        copy(texels, true);
        resource.resType = cudaResourceTypeArray;
        resource.res.array.array = array;
    }

    void copy(std::vector<T> &texels, bool is_upload)
    {
        cudaMemcpy3DParms copy = {};
        (is_upload ? copy.srcPtr : copy.dstPtr) =
            make_cudaPitchedPtr(texels.data(), whole.width * sizeof(T), whole.width, whole.height);
        (is_upload ? copy.dstArray : copy.srcArray) = array;
        copy.extent = whole;
        copy.kind = is_upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
        OK(cudaMemcpy3D(&copy));
    }

    Handle texture(cudaTextureFilterMode filter = cudaFilterModePoint, bool is_normalized = false)
    {
        cudaTextureDesc sampling = {};
        sampling.filterMode = filter;
        sampling.normalizedCoords = is_normalized;
        cudaTextureObject_t object;
        OK(cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
        return object;
    }

    Handle surface()
    {
        cudaSurfaceObject_t object;
        OK(cudaCreateSurfaceObject(&object, &resource));
        return object;
    }

    void change(const char *name, void (*kernel)(Handle, uint4 *))
    {
        std::vector<T> texels(whole.width * whole.height * whole.depth);
        kernel<<<1, THREADS>>>(surface(), results);
        OK(cudaGetLastError());
        copy(texels, false);
        show(name, texels);
    }
};
#define CHANGE(kernel, array) array.change(#kernel, kernel)

static Handle linear_texture()
{
    float4 texels[WIDTH];
    for (float4 &each : texels)
        each = any_floats();
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.desc = cudaCreateChannelDesc<float4>();
    resource.res.linear.sizeInBytes = sizeof texels;
    OK(cudaMalloc(&resource.res.linear.devPtr, sizeof texels));
    OK(cudaMemcpy(resource.res.linear.devPtr, texels, sizeof texels, cudaMemcpyHostToDevice));
    const cudaTextureDesc sampling = {};
    cudaTextureObject_t object;
    OK(cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
    return object;
}

static void textures()
{
    Array<float4> row(any_floats, WIDTH, 0, 0), box(any_floats, WIDTH, HEIGHT, DEPTH),
        sheet(any_floats, WIDTH, HEIGHT, 0, cudaArrayTextureGather),
        rows(any_floats, WIDTH, 0, DEPTH, cudaArrayLayered),
        sheets(any_floats, WIDTH, HEIGHT, DEPTH, cudaArrayLayered),
        die(any_floats, HEIGHT, HEIGHT, 6, cudaArrayCubemap),
        dice(any_floats, HEIGHT, HEIGHT, 12, cudaArrayCubemap | cudaArrayLayered);
    Array<char4> bytes(any_bytes, WIDTH, HEIGHT, 0, cudaArrayTextureGather);
    const cudaTextureFilterMode blended = cudaFilterModeLinear;
    const Handle memory = linear_texture();
    RUN(linear, memory);
    RUN(line, row.texture(blended));
    RUN(plane, sheet.texture());
    RUN(plane, sheet.texture(blended));
    RUN(plane_base, sheet.texture(blended));
    RUN(plane_signed, bytes.texture());
    RUN(plane_unsigned, bytes.texture());
    RUN(volume, box.texture(blended));
    RUN(lines, rows.texture());
    RUN(planes, sheets.texture());
    RUN(cube, die.texture());
    RUN(cubes, dice.texture());
    RUN(plane_texel, sheet.texture());
    RUN(plane_texel, sheet.texture(blended, true));
    RUN(volume_texel, box.texture());
    RUN(lines_texel, rows.texture());
    RUN(planes_texel, sheets.texture());
    RUN(gather_red, sheet.texture());
    RUN(gather_green, bytes.texture());
    RUN(gather_blue, bytes.texture());
    RUN(gather_alpha, sheet.texture());
    RUN(resident, sheet.texture());
    RUN(halves, sheet.texture());
    RUN(half_pairs, sheet.texture(blended));
    RUN(texture_sizes, memory);
    RUN(texture_sizes, row.texture());
    RUN(texture_sizes, sheet.texture());
    RUN(texture_sizes, box.texture());
    RUN(texture_sizes, rows.texture());
    RUN(texture_sizes, sheets.texture());
    RUN(texture_sizes, die.texture());
    RUN(texture_sizes, dice.texture());
}

static void surfaces()
{
    const unsigned stored = cudaArraySurfaceLoadStore, layered = stored | cudaArrayLayered;
    unsigned (*const word)() = next;
    uint2 (*const pair)() = [] { return uint2{next(), next()}; };
    Array<unsigned> row(word, WIDTH, 0, 0, stored), sheet(word, WIDTH, HEIGHT, 0, stored),
        rows(word, WIDTH, 0, DEPTH, layered), sheets(word, WIDTH, HEIGHT, DEPTH, layered);
    Array<uint2> pairs(pair, WIDTH, HEIGHT, 0, stored);
    Array<float4> box(any_floats, WIDTH, HEIGHT, DEPTH, stored);
    RUN(load_line, row.surface());
    RUN(load_plane, pairs.surface());
    RUN(load_volume, box.surface());
    RUN(load_lines, rows.surface());
    RUN(load_planes, sheets.surface());
    RUN(load_bytes, sheet.surface());
    RUN(surface_sizes, row.surface());
    RUN(surface_sizes, pairs.surface());
    RUN(surface_sizes, box.surface());
    RUN(surface_sizes, rows.surface());
    RUN(surface_sizes, sheets.surface());
    CHANGE(store_line, row);
    CHANGE(store_plane, pairs);
    CHANGE(store_volume, box);
    CHANGE(store_planes, sheets);
    CHANGE(store_bytes, sheet);
    CHANGE(add, sheet);
    CHANGE(add_wide, pairs);
    CHANGE(both, sheet);
    CHANGE(either, sheet);
    CHANGE(least, sheet);
    CHANGE(greatest, sheet);
}

int main(int argc, char **)
{
    verbose = argc > 1;
    OK(cudaMalloc(&results, THREADS * sizeof *results));
    textures();
    surfaces();
}
