// What the device says of itself, and what it then does. The argument names the subject.
#include <cfenv>
#include <cooperative_groups.h>
#include <cstdio>
#include <cstring>
#include <cuda.h>
#include <xmmintrin.h>

__global__ void meet(unsigned *out)
{
    unsigned id, count;
    asm("mov.u32 %0, %%smid;" : "=r"(id));
    asm("mov.u32 %0, %%nsmid;" : "=r"(count));
    atomicMax(out, id);
    cooperative_groups::this_grid().sync();
    atomicMax(out + 1, count);
}

static void multiprocessors()
{
    int count, each;
    unsigned *out;
    cudaMallocManaged(&out, 2 * sizeof *out);
    cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, meet, 1, 0);
    void *arguments[] = {&out};
    for (int blocks : {count * each, count * each + 1})
        puts(cudaGetErrorName(cudaLaunchCooperativeKernel((void *)meet, blocks, 1, arguments)));
    cudaDeviceSynchronize();
    printf("%d of %d, last %u of %u\n", count, each, out[0], out[1]);
}

__global__ void touch_ends(char *bytes, size_t size)
{
    bytes[0] = 1;
    bytes[size - 1] = bytes[0] + 1;
}

static void memory()
{
    enum { ROW = 1 << 20 };
    char *small, *pinned, *all;
    cudaMalloc(&small, 12345);
    for (int form = 0; form < 4; form++) {
        size_t size, total, pitch;
        cudaMemGetInfo(&size, &total);
        cudaMallocHost(&pinned, ROW);
        size = form == 3 ? size / ROW * ROW : size;
        const cudaError_t status = form == 0   ? cudaMalloc(&all, size)
                                   : form == 1 ? cudaMallocManaged(&all, size)
                                   : form == 2 ? cudaMallocAsync(&all, size, 0)
                                               : cudaMallocPitch(&all, &pitch, ROW, size / ROW);
        touch_ends<<<1, 1>>>(all, size);
        cudaMemcpy(pinned, all + size - 1, 1, cudaMemcpyDefault);
        printf("%s %d %s\n", cudaGetErrorName(status), *pinned,
               cudaGetErrorName(cudaMalloc(&small, total)));
        cudaFree(all);
    }
}

static void visibility()
{
    int count = 0, version = 0;
    const CUresult started = cuInit(0);
    const cudaError_t status = cudaGetDeviceCount(&count);
    cudaRuntimeGetVersion(&version);
    printf("%d %s %d %d\n", started, cudaGetErrorName(status), count, version > 0);
}

__global__ void compute(float one, float tiny, unsigned *out)
{
    for (int i = 0; i < 50; i++) // long enough for workers to join
        out[4 * blockIdx.x] = __float_as_uint(one / 3);
    out[4 * blockIdx.x + 1] = __float_as_uint(tiny / 16);
    out[4 * blockIdx.x + 2] = __float_as_uint(one / (one - 1));
    out[4 * blockIdx.x + 3] = __float_as_uint(sqrtf(-one));
}

__global__ void print(double value)
{
    printf("%.2f\n", value);
}

static void floats()
{
    enum { BLOCKS = 4096 };
    static unsigned out[4 * BLOCKS];
    static int callback_rounding;
    unsigned *device;
    cudaEvent_t start, stop;
    float elapsed;
    cudaMalloc(&device, sizeof out);
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    fesetround(FE_DOWNWARD);
    _mm_setcsr(_mm_getcsr() | 0x8040); // flush to zero, and denormals are zero
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT);
    const unsigned before = _mm_getcsr();

    cudaEventRecord(start);
    compute<<<BLOCKS, 1>>>(1, 0x1p-126f, device);
    print<<<1, 1>>>(0.339);
    cudaEventRecord(stop);
    cudaLaunchHostFunc(
        0, [](void *) { callback_rounding = fegetround(); }, nullptr);
    cudaMemcpy(out, device, sizeof out, cudaMemcpyDeviceToHost);
    cudaEventElapsedTime(&elapsed, start, stop);

    printf("%08x %08x %08x %08x\n", out[0], out[1], out[2], out[3]);
    printf("alike %d, kept %d, flags %d, callback %d\n", !memcmp(out, out + 4, sizeof out - 16),
           _mm_getcsr() == before && fegetround() == FE_DOWNWARD, fetestexcept(FE_ALL_EXCEPT),
           callback_rounding == FE_DOWNWARD);
}

int main(int, char **argv)
{
    static const struct {
        const char *name;
        void (*show)();
    } subjects[] = {{"multiprocessors", multiprocessors},
                    {"memory", memory},
                    {"visibility", visibility},
                    {"floats", floats}};
    for (const auto &subject : subjects)
        if (strcmp(subject.name, argv[1]) == 0)
            subject.show();
}
