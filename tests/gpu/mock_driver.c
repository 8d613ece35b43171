/* Stands in for NVIDIA's driver, with the kernels of subjects.cu written as loops that run their
 * threads in descending order. Device memory is the heap.
 *
 * MOCK_INIT and MOCK_FAULT are error codes for cuInit and for the wait after a launch.
 * MOCK_CAPABILITY is the GPU's. MOCK_STORE, "INDEX=FLOAT ...", alters the first buffer afterwards.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { NOT_FOUND = 500 };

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

static const struct kernel {
    const char *symbol;
    void (*thread)(unsigned index, void **args);
} kernels[] = {
    {"_Z7plantedPf", planted}, {"_Z5scalePfPKfi", scale}, {"_Z3sumPfPKf", sum},
    {"_Z5chainP4node", chain}, {"_Z5speaki", speak},      {"_Z6repeatILi7EEvPi", repeat_seven},
};

int cuInit(void)
{
    return setting("MOCK_INIT", 0);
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
    snprintf(name, room, "Mock GPU");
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
    return 0;
}

int cuMemAlloc_v2(void **address, size_t size)
{
    *address = allocations[allocation_count++] = malloc(size);
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(void)
{
    while (allocation_count)
        free(allocations[--allocation_count]);
    return 0;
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
                   unsigned block_x, unsigned block_y, unsigned block_z,
                   __attribute__((unused)) unsigned shared_bytes,
                   __attribute__((unused)) void *stream, void **args)
{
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

int cuCtxSynchronize(void)
{
    return setting("MOCK_FAULT", 0);
}

int cuCtxSetCurrent(void)
{
    return 0;
}

int cuMemcpyDtoH_v2(void *, const void *, size_t) __attribute__((alias("cuMemcpyHtoD_v2")));
int cuDeviceGet(void) __attribute__((alias("cuCtxSetCurrent")));
int cuDevicePrimaryCtxRetain(void) __attribute__((alias("cuCtxSetCurrent")));
int cuCtxSetLimit(void) __attribute__((alias("cuCtxSetCurrent")));
int cuModuleLoadData(void) __attribute__((alias("cuCtxSetCurrent")));
int cuFuncSetAttribute(void) __attribute__((alias("cuCtxSetCurrent")));
int cuLaunchCooperativeKernel(void) __attribute__((alias("cuCtxSetCurrent")));
