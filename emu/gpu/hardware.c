#include "gpu/hardware.h"

#include "base/alloc.h"
#include "memory/memory.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* The driver overwrites the oldest output when its buffer is full, and says nothing. */
enum { PRINTF_BYTES = 256 << 20 };

struct placement {
    const struct driver *driver;
    const struct job *job;
    void *module, *function;
    uint64_t *addresses; /* of each buffer; 0 for a parameter, or a variable that nvcc dropped */
    void **arguments;
};

static bool load_kernel(struct placement *place, const struct gpu_code *code, struct error *error)
{
    const struct driver *driver = place->driver;
    const struct cuemu_kernel *kernel = place->job->kernel->info;
    const char *symbol = gpu_code_kernel(code, kernel->symbol);
    if (!symbol)
        return FAIL(error, "nvcc's code has no kernel that answers to '%s'", kernel->name);
    int status = driver->module_load(&place->module, code->image.data);
    return driver_check(driver, status, "load nvcc's code", error) &&
           driver_check(driver, driver->module_function(&place->function, place->module, symbol),
                        "find the kernel", error);
}

static bool find_variable(struct placement *place, const struct gpu_code *code, size_t index,
                          struct error *error)
{
    const struct buffer *buffer = &place->job->buffers[index];
    size_t matches, size = 0;
    const char *symbol = gpu_code_variable(code, buffer->variable->name, &matches);
    if (matches > 1 && buffer->given_bytes)
        return FAIL(error, "nvcc's code has several variables named '%s'; rename one",
                    buffer->name);
    int status = symbol ? place->driver->module_global(&place->addresses[index], &size,
                                                       place->module, symbol)
                        : DRIVER_NOT_FOUND;
    if (status == DRIVER_NOT_FOUND)
        return buffer->given_bytes == 0 ||
               FAIL(error, "nvcc's code has no variable '%s' to set", buffer->name);
    if (!driver_check(place->driver, status, "find a variable", error))
        return false;
    return size == array_size(&buffer->initial) ||
           FAIL(error, "'%s' has %zu bytes in nvcc's code and %zu in the emulator's", buffer->name,
                size, array_size(&buffer->initial));
}

static bool place_buffers(struct placement *place, const struct gpu_code *code, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < place->job->buffer_count; i++) {
        const struct buffer *buffer = &place->job->buffers[i];
        size_t size = array_size(&buffer->initial);
        if (buffer->role == BUFFER_VARIABLE)
            ok = find_variable(place, code, i, error);
        else if (buffer->role == BUFFER_ALLOCATION)
            ok = driver_check(place->driver,
                              place->driver->allocate(&place->addresses[i], size ? size : 1),
                              "allocate the buffers", error);
    }
    return ok;
}

static uint64_t slot_value(const struct placement *place, const struct pointer_slot *slot)
{
    return place->addresses[slot->target] + slot->target_offset;
}

static void *argument_bytes(const struct placement *place, const struct buffer *buffer)
{
    size_t size = array_size(&buffer->initial);
    unsigned char *bytes = alloc_zeroed(size + 1, 1);
    memcpy(bytes, buffer->initial.bytes, size);
    for (size_t i = 0; i < buffer->slot_count; i++) {
        uint64_t value = slot_value(place, &buffer->slots[i]);
        memcpy(bytes + buffer->slots[i].offset, &value, sizeof value);
    }
    return bytes;
}

/* A variable keeps nvcc's initial value where --const gave none: it may hold the GPU's addresses.
 */
static int upload_buffer(const struct placement *place, size_t index, unsigned char filler)
{
    const struct driver *driver = place->driver;
    const struct buffer *buffer = &place->job->buffers[index];
    uint64_t address = place->addresses[index];
    bool is_variable = buffer->role == BUFFER_VARIABLE;
    size_t size = is_variable ? buffer->given_bytes : array_size(&buffer->initial);
    if (size == 0)
        return DRIVER_SUCCESS;
    int status = !is_variable && (buffer->is_empty || buffer->is_zero)
                     ? driver->fill(address, buffer->is_empty ? filler : 0, size)
                     : driver->upload(address, buffer->initial.bytes, size);
    for (size_t i = 0; status == DRIVER_SUCCESS && i < buffer->slot_count; i++) {
        uint64_t value = slot_value(place, &buffer->slots[i]);
        status = driver->upload(address + buffer->slots[i].offset, &value, sizeof value);
    }
    return status;
}

static bool fill_buffers(struct placement *place, unsigned char filler, struct error *error)
{
    int status = DRIVER_SUCCESS;
    for (size_t i = 0; status == DRIVER_SUCCESS && i < place->job->buffer_count; i++) {
        if (place->job->buffers[i].role == BUFFER_PARAMETER)
            place->arguments[i] = argument_bytes(place, &place->job->buffers[i]);
        else
            status = upload_buffer(place, i, filler);
    }
    return driver_check(place->driver, status, "receive the inputs", error);
}

static int set_function_attributes(const struct placement *place)
{
    const struct driver *driver = place->driver;
    const struct launch_config *config = &place->job->config;
    if (config->shared_bytes > INT_MAX)
        return DRIVER_INVALID_VALUE;
    int status = DRIVER_SUCCESS;
    /* The driver refuses a limit above the GPU's, where the emulator only refuses to use it. */
    uint64_t limit = MIN(config->shared_opt_in_bytes, config->shared_bytes);
    if (limit)
        status = driver->function_attribute(place->function, DRIVER_FUNCTION_MAX_DYNAMIC_SHARED,
                                            (int)limit);
    if (status == DRIVER_SUCCESS && (config->cluster.x || config->kernel->info->cluster[0]))
        status = driver->function_attribute(place->function, DRIVER_FUNCTION_LARGE_CLUSTERS, 1);
    return status;
}

static int launch_in_clusters(const struct placement *place)
{
    const struct launch_config *config = &place->job->config;
    struct driver_launch_attribute attributes[] = {
        {DRIVER_LAUNCH_CLUSTER_SIZE, {config->cluster.x, config->cluster.y, config->cluster.z}},
        {DRIVER_LAUNCH_COOPERATIVE, {config->cooperative}},
    };
    const struct driver_launch launch = {.grid = config->grid,
                                         .block = config->block,
                                         .shared_bytes = (unsigned)config->shared_bytes,
                                         .attributes = attributes,
                                         .attribute_count = COUNT_OF(attributes)};
    if (!place->driver->launch_with_attributes)
        return DRIVER_INVALID_VALUE;
    return place->driver->launch_with_attributes(&launch, place->function, place->arguments, NULL);
}

static int start_launch(const struct placement *place)
{
    const struct driver *driver = place->driver;
    const struct launch_config *config = &place->job->config;
    struct xyz grid = config->grid, block = config->block;
    if (config->cluster.x)
        return launch_in_clusters(place);
    if (config->cooperative)
        return driver->launch_cooperative(place->function, grid.x, grid.y, grid.z, block.x, block.y,
                                          block.z, config->shared_bytes, NULL, place->arguments);
    return driver->launch(place->function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                          config->shared_bytes, NULL, place->arguments, NULL);
}

static int launch_and_wait(const struct placement *place)
{
    return set_function_attributes(place) ?: start_launch(place) ?: place->driver->synchronize();
}

/* The driver writes a kernel's printf to this process's standard output. */
static bool launch_capturing(const struct placement *place, struct hardware_run *run,
                             struct error *error)
{
    fflush(stdout);
    int capture = memfd_create("cuemu-gpu-output", MFD_CLOEXEC), saved = dup(STDOUT_FILENO);
    bool ok = capture >= 0 && saved >= 0 && dup2(capture, STDOUT_FILENO) >= 0;
    if (ok) {
        run->fault = launch_and_wait(place);
        ok = fflush(stdout) == 0;
        dup2(saved, STDOUT_FILENO);
    }
    char bytes[16384];
    for (ssize_t count = 1, offset = 0; ok && count > 0; offset += count) {
        count = pread(capture, bytes, sizeof bytes, offset);
        ok = count >= 0;
        text_add_bytes(run->printed, bytes, ok ? count : 0);
    }
    if (!ok)
        error_set(error, "cannot collect what the GPU prints: %s", strerror(errno));
    if (capture >= 0)
        close(capture);
    if (saved >= 0)
        close(saved);
    return ok;
}

/* A pointer just past one buffer may be the start of the next, which then has the better claim. */
static bool emulated_address(const struct placement *place, uint64_t *address)
{
    for (size_t slack = 0; slack < 2; slack++) {
        for (size_t i = 0; i < place->job->buffer_count; i++) {
            const struct buffer *buffer = &place->job->buffers[i];
            uint64_t offset = *address - place->addresses[i];
            if (place->addresses[i] && offset < array_size(&buffer->initial) + slack) {
                *address = buffer->region->base + offset;
                return true;
            }
        }
    }
    return *address == 0;
}

static bool forget_field(struct array *array, size_t index, const struct field *field,
                         struct error *error)
{
    if (!array->written) {
        if (!array_forget(array, error))
            return false;
        array_mark_written(array, 0, array_size(array));
    }
    size_t first = index * array->layout.size + field->offset;
    for (size_t byte = first; byte < first + sizeof(uint64_t); byte++)
        array->written[byte / 8] &= ~(1u << byte % 8);
    return true;
}

static bool translate_pointers(const struct placement *place, struct array *array,
                               struct error *error)
{
    for (size_t f = 0; f < array->layout.field_count; f++) {
        const struct field *field = &array->layout.fields[f];
        for (size_t i = 0; field->scalar == SCALAR_POINTER && i < array->count; i++) {
            uint64_t address = field_load(field, array_element(array, i));
            if (emulated_address(place, &address))
                field_store(field, array_element(array, i), address);
            else if (!forget_field(array, i, field, error))
                return false;
        }
    }
    return true;
}

static bool fetch_result(const struct placement *place, size_t index, struct array *result,
                         struct error *error)
{
    const struct buffer *buffer = &place->job->buffers[index];
    size_t size = array_size(&buffer->initial);
    if (!array_create(result, &buffer->initial.layout, buffer->initial.count, error))
        return false;
    if (size == 0)
        return true;
    if (buffer->role == BUFFER_PARAMETER)
        memcpy(result->bytes, place->arguments[index], size);
    else if (!place->addresses[index])
        return array_forget(result, error);
    else if (!driver_check(place->driver,
                           place->driver->download(result->bytes, place->addresses[index], size),
                           "return the results", error))
        return false;
    return translate_pointers(place, result, error);
}

static bool run_in_context(struct placement *place, struct hardware_run *run, struct error *error)
{
    const struct driver *driver = run->driver;
    if (!driver_check(driver, driver->set_limit(DRIVER_LIMIT_PRINTF_BYTES, PRINTF_BYTES),
                      "make room for printf", error) ||
        !load_kernel(place, run->code, error) || !place_buffers(place, run->code, error) ||
        !fill_buffers(place, run->filler, error))
        return false;
    if (!run->printed)
        run->fault = launch_and_wait(place);
    else if (!launch_capturing(place, run, error))
        return false;
    if (run->fault)
        return true;
    run->results = alloc_zeroed(run->job->buffer_count + 1, sizeof *run->results);
    for (size_t i = 0; i < run->job->buffer_count; i++)
        if (!fetch_result(place, i, &run->results[i], error))
            return false;
    return true;
}

bool hardware_launch(struct hardware_run *run, struct error *error)
{
    const struct driver *driver = run->driver;
    void *context = NULL;
    if (!driver_check(driver, driver->context_retain(&context, driver->device), "start", error))
        return false;
    size_t count = run->job->buffer_count;
    struct placement place = {.driver = driver,
                              .job = run->job,
                              .addresses = alloc_zeroed(count + 1, sizeof(uint64_t)),
                              .arguments = alloc_zeroed(count + 1, sizeof(void *))};
    bool ok = driver_check(driver, driver->context_use(context), "start", error) &&
              run_in_context(&place, run, error);
    /* The module and the allocations go with the context, which its release would leave current. */
    driver->context_use(NULL);
    driver->context_release(driver->device);
    for (size_t i = 0; i < count; i++)
        free(place.arguments[i]);
    free(place.arguments);
    free(place.addresses);
    return ok;
}

void hardware_free(struct hardware_run *run)
{
    for (size_t i = 0; run->results && i < run->job->buffer_count; i++)
        array_free(&run->results[i]);
    free(run->results);
    run->results = NULL;
}
