/* tensor_map.c - the driver API's tensor maps, and looking their functions up by name. */
#include "module/tensor_map.h"

#include "base/alloc.h"
#include "runtime/state/call.h"
#include "runtime/state/program.h"

#include <cuemu/cuda/cuda.h>
#include <string.h>

/* The driver's functions leave the runtime's last error alone. */
#define DRIVER_API(work)                                                                           \
    ((CUresult)leave_driver(call_enter(__func__, __builtin_return_address(0)) ?: (work)))

enum { FIRST_CAPABILITY = 90, FIRST_VERSION = 12000 };

static cudaError_t leave_driver(cudaError_t status)
{
    call_leave(cudaSuccess, false);
    return status;
}

/* The arguments that both kinds of map take. */
struct tensor {
    CUtensorMapDataType type;
    cuuint32_t rank;
    void *address;
    const cuuint64_t *sizes, *strides;
    const cuuint32_t *steps;
    CUtensorMapInterleave interleave;
    CUtensorMapSwizzle swizzle;
    CUtensorMapL2promotion promotion;
    CUtensorMapFloatOOBfill fill;
};

/* A value that is too large for its field stays too large for the check. */
static unsigned at_most(unsigned value, unsigned most)
{
    return value < most ? value : most;
}

static uint8_t element_of(CUtensorMapDataType type)
{
    switch (type) {
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT64:
        return CUEMU_ELEMENT_F64;
    case CU_TENSOR_MAP_DATA_TYPE_BFLOAT16:
        return CUEMU_ELEMENT_BF16;
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ:
        return CUEMU_ELEMENT_F32_FTZ;
    default:
        return at_most(type, UINT8_MAX);
    }
}

static cudaError_t refuse(const char *reason)
{
    return call_misuse(cudaErrorInvalidValue,
                       "the arrays go from the innermost dimension outwards. globalStrides leaves "
                       "that one out and counts bytes; the others count elements.",
                       "cannot make this map: %s", reason);
}

static cudaError_t give_map(CUtensorMap *out, struct tensor_map map, const struct tensor *tensor)
{
    if (program_capability()->number < FIRST_CAPABILITY)
        return call_misuse(cudaErrorNotSupported, "choose one with --cc.",
                           "needs capability 9.0 or later");
    if ((unsigned)tensor->promotion > CU_TENSOR_MAP_L2_PROMOTION_L2_256B)
        return refuse("l2Promotion is no CUtensorMapL2promotion");
    map.address = (uintptr_t)tensor->address;
    map.rank = at_most(tensor->rank, UINT8_MAX);
    map.element = element_of(tensor->type);
    map.interleave = at_most(tensor->interleave, UINT8_MAX);
    map.swizzle = at_most(tensor->swizzle, UINT8_MAX);
    map.fills_nan = at_most(tensor->fill, UINT8_MAX);
    for (unsigned i = 0; map.rank <= TENSOR_MOST_RANK && i < map.rank; i++) {
        map.sizes[i] = tensor->sizes[i];
        map.steps[i] = at_most(tensor->steps[i], UINT8_MAX);
        if (i)
            map.strides[i - 1] = tensor->strides[i - 1];
    }
    struct error error;
    if (!tensor_map_check(&map, &error))
        return refuse(error.message);
    memcpy((void *)out, &map, sizeof map);
    return cudaSuccess;
}

static struct tensor_map tiled(cuuint32_t rank, const cuuint32_t *box)
{
    struct tensor_map map = {0};
    for (unsigned i = 0; rank <= TENSOR_MOST_RANK && i < rank; i++)
        map.box[i] = at_most(box[i], UINT16_MAX);
    return map;
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *tensorMap, CUtensorMapDataType tensorDataType,
                                cuuint32_t tensorRank, void *globalAddress,
                                const cuuint64_t *globalDim, const cuuint64_t *globalStrides,
                                const cuuint32_t *boxDim, const cuuint32_t *elementStrides,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion l2Promotion, CUtensorMapFloatOOBfill oobFill)
{
    const struct tensor tensor = {tensorDataType, tensorRank,     globalAddress, globalDim,
                                  globalStrides,  elementStrides, interleave,    swizzle,
                                  l2Promotion,    oobFill};
    return DRIVER_API(NEED(tensorMap) ?: NEED(globalDim) ?: NEED(globalStrides) ?: NEED(boxDim)
        ?: NEED(elementStrides) ?: give_map(tensorMap, tiled(tensorRank, boxDim), &tensor));
}

static cudaError_t give_im2col(CUtensorMap *out, const struct tensor *tensor, const int *lower,
                               const int *upper, cuuint32_t channels, cuuint32_t pixels)
{
    struct tensor_map map = {.box = {at_most(channels, UINT16_MAX), at_most(pixels, UINT16_MAX)},
                             .is_im2col = 1};
    for (unsigned i = 0; tensor->rank <= TENSOR_MOST_RANK && i + 2 < tensor->rank; i++) {
        map.lower[i] = (int16_t)lower[i];
        map.upper[i] = (int16_t)upper[i];
        if (map.lower[i] != lower[i] || map.upper[i] != upper[i])
            return refuse("a corner of the pixel box does not fit in 16 bits");
    }
    return give_map(out, map, tensor);
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap *tensorMap, CUtensorMapDataType tensorDataType,
                                 cuuint32_t tensorRank, void *globalAddress,
                                 const cuuint64_t *globalDim, const cuuint64_t *globalStrides,
                                 const int *pixelBoxLowerCorner, const int *pixelBoxUpperCorner,
                                 cuuint32_t channelsPerPixel, cuuint32_t pixelsPerColumn,
                                 const cuuint32_t *elementStrides, CUtensorMapInterleave interleave,
                                 CUtensorMapSwizzle swizzle, CUtensorMapL2promotion l2Promotion,
                                 CUtensorMapFloatOOBfill oobFill)
{
    const struct tensor tensor = {tensorDataType, tensorRank,     globalAddress, globalDim,
                                  globalStrides,  elementStrides, interleave,    swizzle,
                                  l2Promotion,    oobFill};
    return DRIVER_API(NEED(tensorMap) ?: NEED(globalDim) ?: NEED(globalStrides)
        ?: NEED(pixelBoxLowerCorner) ?: NEED(pixelBoxUpperCorner) ?: NEED(elementStrides)
        ?: give_im2col(tensorMap, &tensor, pixelBoxLowerCorner, pixelBoxUpperCorner,
                       channelsPerPixel, pixelsPerColumn));
}

static cudaError_t replace_address(CUtensorMap *out, const void *address)
{
    struct tensor_map map;
    memcpy(&map, (const void *)out, sizeof map);
    map.address = (uintptr_t)address;
    struct error error;
    if (!tensor_map_check(&map, &error))
        return call_misuse(cudaErrorInvalidValue,
                           "it takes a map that has been encoded, and an aligned address.",
                           "cannot change this map: %s", error.message);
    memcpy((void *)out, &map, sizeof map);
    return cudaSuccess;
}

CUresult cuTensorMapReplaceAddress(CUtensorMap *tensorMap, void *globalAddress)
{
    return DRIVER_API(NEED(tensorMap) ?: NEED(globalAddress) ?: replace_address(tensorMap, globalAddress));
}

static void *function_named(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"cuTensorMapEncodeTiled", cuTensorMapEncodeTiled},
        {"cuTensorMapEncodeIm2col", cuTensorMapEncodeIm2col},
        {"cuTensorMapReplaceAddress", cuTensorMapReplaceAddress},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return functions[i].function;
    program_refuse("%s cannot look up %s: of the driver's functions it gives only "
                   "cuTensorMapEncodeTiled, cuTensorMapEncodeIm2col and cuTensorMapReplaceAddress",
                   call_name(), name);
}

static cudaError_t look_up(const char *symbol, void **function, unsigned version,
                           enum cudaDriverEntryPointQueryResult *result)
{
    void *const found = function_named(symbol);
    *function = version >= FIRST_VERSION ? found : NULL;
    if (result)
        *result = *function ? cudaDriverEntryPointSuccess : cudaDriverEntryPointVersionNotSufficent;
    return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **function, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *result)
{
    return API_QUERY(NEED(symbol) ?: NEED(function) ?: VALID(flags <= cudaEnablePerThreadDefaultStream)
        ?: look_up(symbol, function, CUDART_VERSION, result));
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *result)
{
    return API_QUERY(NEED(symbol) ?: NEED(function) ?: VALID(flags <= cudaEnablePerThreadDefaultStream)
        ?: look_up(symbol, function, version, result));
}
