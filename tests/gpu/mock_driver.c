/* Stands in for NVIDIA's driver, with the kernels of subjects.cu and kernels/stencil.c written as
 * loops that run their threads in descending order. Device memory is the heap. It holds its caller
 * to the driver's rules on initialization, the current context and shared memory.
 *
 * MOCK_INIT and MOCK_FAULT are error codes for cuInit and for the wait after a launch.
 * MOCK_IMAGE is a file that gets the text of the module.
 * MOCK_NAME and MOCK_CAPABILITY are the GPU's.
 * MOCK_STORE, "INDEX=FLOAT ...", alters the first buffer afterwards.
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { INVALID_VALUE = 1, NOT_INITIALIZED = 3, INVALID_CONTEXT = 201, NOT_FOUND = 500 };

static int is_initialized, retained, shared_limit = 48 * 1024;
static unsigned largest_cluster = 8;
static const void *current;
static float weights[2] = {0.6f, 0.1f};
static float factor = 2;
static unsigned visits;
static void *allocations[16];
static size_t allocation_count;

static int setting(const char *name, int otherwise)
{
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : otherwise;
}

static void planted(unsigned i, void **args)
{
    (*(float **)args[0])[i] = 0.5f * i + (i == 37);
}

static void scale(unsigned i, void **args)
{
    if ((int)i < *(int *)args[2])
        (*(float **)args[0])[i] = factor * (*(float **)args[1])[i];
    visits++;
}

static void sum(unsigned i, void **args)
{
    **(float **)args[0] += (*(float **)args[1])[i];
}

static void chain(unsigned i, void **args)
{
    struct node {
        char tag;
        struct node *next;
    } *nodes = *(struct node **)args[0];
    nodes[i].tag = (char)('a' + i);
    nodes[i].next = &nodes[i + 1];
}

static void speak(unsigned i, void **args)
{
    printf("thread %d\n", (int)i + *(int *)args[0]);
}

static void repeat_seven(unsigned i, void **args)
{
    (*(int **)args[0])[i] = 7;
}

static void stencil(unsigned i, void **args)
{
    const float *in = *(float **)args[1];
    int width = *(int *)args[2], height = *(int *)args[3], x = (int)i % width, y = (int)i / width;
    if (y >= height)
        return;
    float around = (y > 0 ? in[i - width] : 0) + (y + 1 < height ? in[i + width] : 0) +
                   (x > 0 ? in[i - 1] : 0) + (x + 1 < width ? in[i + 1] : 0);
    (*(float **)args[0])[i] = fmaf(weights[0], in[i], weights[1] * around);
}

static void last_wins(unsigned i, void **args)
{
    **(unsigned **)args[0] = i;
}

static const struct kernel {
    const char *symbol;
    void (*thread)(unsigned index, void **args);
} kernels[] = {
    {"_Z7plantedPf", planted},      {"_Z5scalePfPKfi", scale}, {"_Z3sumPfPKf", sum},
    {"_Z5chainP4node", chain},      {"_Z5speaki", speak},      {"_Z6repeatILi7EEvPi", repeat_seven},
    {"_Z7stencilPfPKfii", stencil}, {"last_wins", last_wins},
};

int cuInit(void)
{
    is_initialized = setting("MOCK_INIT", 0) == 0;
    return setting("MOCK_INIT", 0);
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return is_initialized ? 0 : NOT_INITIALIZED;
}

int cuDevicePrimaryCtxRetain(void **context)
{
    *context = &retained;
    retained++;
    return 0;
}

int cuCtxSetCurrent(const void *context)
{
    current = context;
    return 0;
}

static int context_status(void)
{
    return current == &retained && retained ? 0 : INVALID_CONTEXT;
}

__attribute__((destructor)) static void check_nothing_is_left(void)
{
    if (retained || current)
        abort();
}

int cuFuncSetAttribute(__attribute__((unused)) void *function, int attribute, int value)
{
    if (attribute == 14)
        largest_cluster = value ? 16 : 8;
    else
        shared_limit = value;
    return attribute == 14 || (attribute == 8 && value <= 227 * 1024) ? 0 : INVALID_VALUE;
}

int cuGetErrorName(int status, const char **name)
{
    *name = status == 700 ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR_OTHER";
    return 0;
}

int cuGetErrorString(int status, const char **string)
{
    *string = status == 700 ? "a bad address" : "another error";
    return 0;
}

int cuDeviceGetName(char *name, int room)
{
    snprintf(name, room, "%s", getenv("MOCK_NAME") ? getenv("MOCK_NAME") : "Mock GPU");
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute)
{
    int capability = setting("MOCK_CAPABILITY", 90);
    *value = attribute == 75 ? capability / 10 : capability % 10;
    return 0;
}

int cuModuleGetFunction(const void **function, __attribute__((unused)) void *module,
                        const char *symbol)
{
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        *function = &kernels[i];
        if (strcmp(kernels[i].symbol, symbol) == 0)
            return 0;
    }
    return NOT_FOUND;
}

int cuModuleGetGlobal_v2(void **address, size_t *size, __attribute__((unused)) void *module,
                         const char *symbol)
{
    *address = strcmp(symbol, "visits") == 0 ? (void *)&visits : (void *)&factor;
    *size = 4;
    if (strcmp(symbol, "weights") == 0) {
        *address = weights;
        *size = sizeof weights;
    }
    return 0;
}

int cuMemAlloc_v2(void **address, size_t size)
{
    *address = allocations[allocation_count++] = malloc(size);
    return size ? context_status() : INVALID_VALUE;
}

int cuDevicePrimaryCtxRelease_v2(void)
{
    while (allocation_count)
        free(allocations[--allocation_count]);
    return retained-- ? 0 : INVALID_CONTEXT;
}

int cuMemsetD8_v2(void *address, unsigned char value, size_t size)
{
    memset(address, value, size);
    return 0;
}

int cuMemcpyHtoD_v2(void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
    return 0;
}

int cuLaunchKernel(const struct kernel *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   __attribute__((unused)) void *stream, void **args)
{
    if (shared_bytes > (unsigned)shared_limit)
        return INVALID_VALUE;
    if (setting("MOCK_FAULT", 0))
        return 0;
    for (unsigned i = grid_x * grid_y * grid_z * block_x * block_y * block_z; i-- > 0;)
        kernel->thread(i, args);
    for (char *at = getenv("MOCK_STORE"); at && *at;) {
        long index = strtol(at, &at, 10);
        (*(float **)args[0])[index] = strtof(at + 1, &at);
    }
    return 0;
}

struct launch {
    unsigned grid[3], block[3], shared_bytes;
    void *stream;
    const struct {
        int id, padding;
        unsigned value[16];
    } * attributes;
    unsigned attribute_count;
};

int cuLaunchKernelEx(const struct launch *launch, const struct kernel *kernel, void **args)
{
    for (unsigned i = 0; i < launch->attribute_count; i++) {
        const unsigned *size = launch->attributes[i].value;
        if (launch->attributes[i].id == 4 && size[0] * size[1] * size[2] <= largest_cluster)
            printf("clusters of %u,%u,%u\n", size[0], size[1], size[2]);
    }
    return cuLaunchKernel(kernel, launch->grid[0], launch->grid[1], launch->grid[2],
                          launch->block[0], launch->block[1], launch->block[2],
                          launch->shared_bytes, launch->stream, args);
}

int cuModuleLoadData(__attribute__((unused)) void **module, const char *image)
{
    FILE *file = getenv("MOCK_IMAGE") ? fopen(getenv("MOCK_IMAGE"), "w") : NULL;
    if (file) {
        fputs(image, file);
        fclose(file);
    }
    return context_status();
}

int cuCtxSynchronize(void)
{
    return setting("MOCK_FAULT", 0);
}

int cuMemcpyDtoH_v2(void *, const void *, size_t) __attribute__((alias("cuMemcpyHtoD_v2")));
int cuCtxSetLimit(void) __attribute__((alias("context_status")));
int cuLaunchCooperativeKernel(void) __attribute__((alias("context_status")));
