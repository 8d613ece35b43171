/* driver.h - NVIDIA's driver, loaded at run time, and the first GPU that it shows.
 *
 * CUEMU_CUDA_DRIVER names the library, if it is not libcuda.so.1. CUDA_VISIBLE_DEVICES chooses the
 * GPU. The calls are those of the driver API, with its handles as plain pointers.
 */
#ifndef CUEMU_GPU_DRIVER_H
#define CUEMU_GPU_DRIVER_H

#include "base/error.h"
#include "base/xyz.h"

#include <stddef.h>
#include <stdint.h>

enum {
    DRIVER_SUCCESS = 0,
    DRIVER_INVALID_VALUE = 1,
    DRIVER_STUB_LIBRARY = 34,
    DRIVER_NOT_FOUND = 500,
    DRIVER_LIMIT_PRINTF_BYTES = 1,
    DRIVER_FUNCTION_MAX_DYNAMIC_SHARED = 8,
    DRIVER_FUNCTION_LARGE_CLUSTERS = 14,
    DRIVER_LAUNCH_COOPERATIVE = 2,
    DRIVER_LAUNCH_CLUSTER_SIZE = 4,
};

struct driver_launch_attribute {
    int id;
    _Alignas(8) unsigned value[16];
};

struct driver_launch {
    struct xyz grid, block;
    unsigned shared_bytes;
    void *stream;
    struct driver_launch_attribute *attributes;
    unsigned attribute_count;
};

struct driver {
    char name[256];      /* of the GPU */
    unsigned capability; /* 90 for 9.0 */
    int device;

    int (*init)(unsigned flags);
    int (*error_name)(int status, const char **name);
    int (*error_string)(int status, const char **string);
    int (*device_get)(int *device, int ordinal);
    int (*device_name)(char *name, int room, int device);
    int (*device_attribute)(int *value, int attribute, int device);
    int (*context_retain)(void **context, int device);
    int (*context_release)(int device);
    int (*context_use)(void *context);
    int (*set_limit)(int limit, size_t value);
    int (*synchronize)(void);
    int (*module_load)(void **module, const void *image);
    int (*module_function)(void **function, void *module, const char *symbol);
    int (*module_global)(uint64_t *address, size_t *size, void *module, const char *symbol);
    int (*function_attribute)(void *function, int attribute, int value);
    int (*allocate)(uint64_t *address, size_t size);
    int (*fill)(uint64_t address, unsigned char value, size_t size);
    int (*upload)(uint64_t to, const void *from, size_t size);
    int (*download)(void *to, uint64_t from, size_t size);
    int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                  void *stream, void **arguments, void **extra);
    int (*launch_cooperative)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                              unsigned block_x, unsigned block_y, unsigned block_z,
                              unsigned shared_bytes, void *stream, void **arguments);
    /* NULL in a driver from before clusters. */
    int (*launch_with_attributes)(const struct driver_launch *launch, void *function,
                                  void **arguments, void **extra);
};

/* Makes no context. The library stays loaded, since the driver has threads of its own. */
bool driver_open(struct driver *driver, struct error *error);

/* "CUDA_ERROR_ILLEGAL_ADDRESS (700): an illegal memory access was encountered". Interned. */
const char *driver_error_text(const struct driver *driver, int status);

/* Whether the status is success; if not, the error says what was being done. */
bool driver_check(const struct driver *driver, int status, const char *doing, struct error *error);

#endif
