// Fetches from textures of every shape, format and mode. textures.out is what a real GPU printed.
// With an argument, every value is printed in place of a digest.
#include <cstdio>
#include <cstring>
#include <vector>

#define OK(call) ((call) == cudaSuccess ? (void)0 : (void)printf("line %d failed\n", __LINE__))

enum Fetch { LINE, PLANE, VOLUME, LAYERS, CUBE, GATHER };
const int COUNT = 512;
static bool verbose;
static float4 *points, *results;

__global__ void sample(cudaTextureObject_t t, Fetch fetch, const float4 *points, float4 *results)
{
    const float4 p = points[threadIdx.x];
    results[threadIdx.x] = fetch == LINE     ? tex1D<float4>(t, p.x)
                           : fetch == PLANE  ? tex2D<float4>(t, p.x, p.y)
                           : fetch == VOLUME ? tex3D<float4>(t, p.x, p.y, p.z)
                           : fetch == LAYERS ? tex2DLayered<float4>(t, p.x, p.y, (int)p.z)
                           : fetch == CUBE   ? texCubemap<float4>(t, p.x, p.y, p.z)
                                             : tex2Dgather<float4>(t, p.x, p.y, 0);
}

__global__ void paint(cudaSurfaceObject_t s)
{
    surf2Dwrite(1.0f + threadIdx.x, s, 4 * threadIdx.x, 1, cudaBoundaryModeZero);
}

__global__ void scan(cudaSurfaceObject_t s, float4 *results)
{
    const int x = 4 * (threadIdx.x % 16) - 16, y = threadIdx.x / 16 % 8 - 2;
    results[threadIdx.x] = {surf2Dread<float>(s, x, y, cudaBoundaryModeZero),
                            surf2Dread<float>(s, x, y, cudaBoundaryModeClamp), 0, 0};
}

static unsigned next()
{
    static unsigned state = 1;
    return (state = state * 1664525 + 1013904223) >> 8;
}

static void show(const char *name, const float4 *at)
{
    float4 got[COUNT];
    OK(cudaMemcpy(got, results, sizeof got, cudaMemcpyDeviceToHost));
    unsigned digest = 0, bits[4 * COUNT];
    memcpy(bits, got, sizeof got);
    for (unsigned word : bits)
        digest = digest * 31 + word;
    printf("%s %08x\n", name, digest);
    for (int i = 0; verbose && i < COUNT; i++)
        printf("  %s %.9g %.9g %.9g: %.9g %.9g %.9g %.9g\n", name, at[i].x, at[i].y, at[i].z,
               got[i].x, got[i].y, got[i].z, got[i].w);
}

template <class T>
static cudaArray_t make_array(cudaExtent extent, unsigned flags, T (*texel)(int),
                              cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
{
    cudaArray_t array;
    OK(cudaMalloc3DArray(&array, &format, extent, flags));
    cudaMemcpy3DParms copy = {};
    copy.extent = {extent.width, extent.height ? extent.height : 1,
                   extent.depth ? extent.depth : 1};
    std::vector<T> texels(copy.extent.width * copy.extent.height * copy.extent.depth);
    for (size_t i = 0; i < texels.size(); i++)
        texels[i] = texel(i);
    copy.srcPtr = make_cudaPitchedPtr(texels.data(), extent.width * sizeof(T), extent.width,
                                      copy.extent.height);
    copy.dstArray = array;
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
    return array;
}

static void run(const char *name, cudaArray_t array, Fetch fetch, bool filtered,
                cudaTextureAddressMode mode = cudaAddressModeClamp, bool normalized = false)
{
    cudaResourceDesc resource = {};
    cudaTextureDesc sampling = {{mode, mode, mode}};
    cudaChannelFormatDesc format;
    OK(cudaGetChannelDesc(&format, array));
    resource.res.array.array = array;
    sampling.filterMode = filtered ? cudaFilterModeLinear : cudaFilterModePoint;
    sampling.readMode = format.f == cudaChannelFormatKindFloat ? cudaReadModeElementType
                                                               : cudaReadModeNormalizedFloat;
    sampling.normalizedCoords = normalized;
    sampling.borderColor[0] = 0.5f;
    cudaTextureObject_t texture;
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    // The first points lie on a grid of quarters, where rounding has ties.
    float4 at[COUNT];
    for (int i = 0; i < COUNT; i++) {
        auto pick = [&] {
            const float unit = (i < 128 ? next() % 32 << 19 : next()) / 16777216.0f;
            return fetch == CUBE ? 2 * unit - 1 : normalized ? 4 * unit - 1.5f : 8 * unit - 1.5f;
        };
        at[i] = {pick(), pick(), pick(), 0};
    }
    OK(cudaMemcpy(points, at, sizeof at, cudaMemcpyHostToDevice));
    sample<<<1, COUNT>>>(texture, fetch, points, results);
    show(name, at);
    OK(cudaDestroyTextureObject(texture));
}

static float square(int i)
{
    return i * i % 61;
}
static float4 one_hot(int i)
{
    const int corner = i % 2 + i / 4 % 2 * 2;
    const float lit = i / 16 % 2 == 0;
    return {lit * (corner == 0), lit * (corner == 1), lit * (corner == 2), lit * (corner == 3)};
}

int main(int argc, char **)
{
    verbose = argc > 1;
    OK(cudaMalloc(&points, COUNT * sizeof(float4)));
    OK(cudaMalloc(&results, COUNT * sizeof(float4)));
    cudaArray_t line = make_array({5, 0, 0}, 0, square);
    cudaArray_t plane = make_array({5, 3, 0}, cudaArraySurfaceLoadStore, square);
    run("line", line, LINE, true);
    run("line_wrap", line, LINE, true, cudaAddressModeWrap, true);
    run("line_mirror", line, LINE, true, cudaAddressModeMirror, true);
    run("line_border", line, LINE, true, cudaAddressModeBorder);
    run("line_unnormalized_wrap", line, LINE, true, cudaAddressModeWrap);
    run("point_wrap", plane, PLANE, false, cudaAddressModeWrap, true);
    run("point_mirror", plane, PLANE, false, cudaAddressModeMirror, true);
    run("point_border", plane, PLANE, false, cudaAddressModeBorder);
    run("plane_weights", make_array({4, 4, 0}, 0, one_hot), PLANE, true);
    run("volume_weights", make_array({4, 4, 4}, 0, one_hot), VOLUME, true);
    run("plane", plane, PLANE, true);
    run("volume", make_array({5, 3, 4}, 0, square), VOLUME, true);
    run("layers", make_array({5, 3, 4}, cudaArrayLayered, square), LAYERS, false);
    run("gather", make_array({5, 3, 0}, cudaArrayTextureGather, square), GATHER, false);
    cudaArray_t cube = make_array({4, 4, 6}, cudaArrayCubemap, square);
    run("cube", cube, CUBE, false, cudaAddressModeClamp, true);
    run("cube_filtered", cube, CUBE, true, cudaAddressModeClamp, true);
    run("cube_wrap", cube, CUBE, true, cudaAddressModeWrap, true);
    cudaArray_t bytes =
        make_array<unsigned char>({5, 3, 0}, 0, [](int i) -> unsigned char { return i * 37; });
    cudaArray_t shorts =
        make_array<short>({5, 3, 0}, 0, [](int i) -> short { return i * 9001 - 32768; });
    run("bytes", bytes, PLANE, false);
    run("bytes_filtered", bytes, LINE, true);
    run("shorts", shorts, PLANE, false);
    run("shorts_filtered", shorts, LINE, true);
    cudaArray_t halves = make_array<short>(
        {5, 3, 0}, 0, [](int i) -> short { return i * 2111 + 3; }, cudaCreateChannelDescHalf());
    run("halves", halves, PLANE, false);
    run("fractions", make_array<float>({5, 0, 0}, 0, [](int i) { return 1.0f / (3 + i * i * i); }),
        LINE, true);

    cudaResourceDesc resource = {};
    cudaSurfaceObject_t surface;
    resource.res.array.array = plane;
    OK(cudaCreateSurfaceObject(&surface, &resource));
    paint<<<1, 8>>>(surface);
    scan<<<1, COUNT>>>(surface, results);
    const float4 nowhere[COUNT] = {};
    show("surface", nowhere);

    cudaArray_t corners = make_array({4, 4, 4}, 0, one_hot);
    for (int i = 0; i < 8; i++)
        run("volume_wrap", corners, VOLUME, true, cudaAddressModeWrap, true);
    run("volume_mirror", corners, VOLUME, true, cudaAddressModeMirror, true);
    run("plane_border", plane, PLANE, true, cudaAddressModeBorder);
    run("bytes_plane", bytes, PLANE, true);
    run("shorts_plane", shorts, PLANE, true);
    run("layers_filtered", make_array({5, 3, 4}, cudaArrayLayered, square), LAYERS, true);
    run("plane_as_volume", plane, VOLUME, true);
    run("cube_mirror", cube, CUBE, true, cudaAddressModeMirror, true);
    run("halves_filtered", halves, LINE, true);
    run("bytes_border", bytes, PLANE, false, cudaAddressModeBorder);
}
