#include "gpu/driver.h"

#include "base/alloc.h"
#include "report/finding.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76 };

static const struct {
    const char *symbol;
    size_t offset;
} entries[] = {
    {"cuInit", offsetof(struct driver, init)},
    {"cuGetErrorName", offsetof(struct driver, error_name)},
    {"cuGetErrorString", offsetof(struct driver, error_string)},
    {"cuDeviceGet", offsetof(struct driver, device_get)},
    {"cuDeviceGetName", offsetof(struct driver, device_name)},
    {"cuDeviceGetAttribute", offsetof(struct driver, device_attribute)},
    {"cuDevicePrimaryCtxRetain", offsetof(struct driver, context_retain)},
    {"cuDevicePrimaryCtxRelease_v2", offsetof(struct driver, context_release)},
    {"cuCtxSetCurrent", offsetof(struct driver, context_use)},
    {"cuCtxSetLimit", offsetof(struct driver, set_limit)},
    {"cuCtxSynchronize", offsetof(struct driver, synchronize)},
    {"cuModuleLoadData", offsetof(struct driver, module_load)},
    {"cuModuleGetFunction", offsetof(struct driver, module_function)},
    {"cuModuleGetGlobal_v2", offsetof(struct driver, module_global)},
    {"cuFuncSetAttribute", offsetof(struct driver, function_attribute)},
    {"cuMemAlloc_v2", offsetof(struct driver, allocate)},
    {"cuMemsetD8_v2", offsetof(struct driver, fill)},
    {"cuMemcpyHtoD_v2", offsetof(struct driver, upload)},
    {"cuMemcpyDtoH_v2", offsetof(struct driver, download)},
    {"cuLaunchKernel", offsetof(struct driver, launch)},
    {"cuLaunchCooperativeKernel", offsetof(struct driver, launch_cooperative)},
};

static const char elsewhere[] = "For a GPU on another machine, use 'cuemu run --device gpu "
                                "--save-all DIR' there and 'cuemu diff' here";

static bool load_entry_points(struct driver *driver, struct error *error)
{
    const char *path = getenv("CUEMU_CUDA_DRIVER");
    path = path && *path ? path : "libcuda.so.1";
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAIL(error, "there is no GPU to run on: NVIDIA's driver is not installed (%s).\n%s",
                    dlerror(), elsewhere);
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        void *function = dlsym(library, entries[i].symbol);
        if (!function)
            return FAIL(error, "the driver in %s lacks %s; cuemu needs one for CUDA 11 or later",
                        path, entries[i].symbol);
        memcpy((char *)driver + entries[i].offset, &function, sizeof function);
    }
    void *const optional = dlsym(library, "cuLaunchKernelEx");
    memcpy(&driver->launch_with_attributes, &optional, sizeof optional);
    return true;
}

bool driver_open(struct driver *driver, struct error *error)
{
    *driver = (struct driver){0};
    if (!load_entry_points(driver, error))
        return false;
    int major = 0, minor = 0, status = driver->init(0);
    if (status == DRIVER_SUCCESS)
        status = driver->device_get(&driver->device, 0);
    /* It answers every call so, those that would name the error too. */
    if (status == DRIVER_STUB_LIBRARY)
        return FAIL(error,
                    "there is no GPU to run on: the driver is the toolkit's stub; take its folder "
                    "out of LD_LIBRARY_PATH.\n%s",
                    elsewhere);
    if (status != DRIVER_SUCCESS)
        return FAIL(error, "there is no GPU to run on: the driver says %s.\n%s",
                    driver_error_text(driver, status), elsewhere);
    status = driver->device_name(driver->name, sizeof driver->name - 1, driver->device);
    if (status == DRIVER_SUCCESS)
        status = driver->device_attribute(&major, ATTRIBUTE_MAJOR, driver->device);
    if (status == DRIVER_SUCCESS)
        status = driver->device_attribute(&minor, ATTRIBUTE_MINOR, driver->device);
    driver->capability = 10 * major + minor;
    return driver_check(driver, status, "describe itself", error);
}

const char *driver_error_text(const struct driver *driver, int status)
{
    const char *name = NULL, *string = NULL;
    driver->error_name(status, &name);
    driver->error_string(status, &string);
    char *text = alloc_format("%s (%d): %s", name ? name : "error", status,
                              string ? string : "it has no description");
    const char *kept = intern(text);
    free(text);
    return kept;
}

bool driver_check(const struct driver *driver, int status, const char *doing, struct error *error)
{
    return status == DRIVER_SUCCESS ||
           FAIL(error, "the GPU could not %s: %s", doing, driver_error_text(driver, status));
}
