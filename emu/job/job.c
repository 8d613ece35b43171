#include "job/job.h"

#include "base/alloc.h"
#include "data/file.h"
#include "job/arguments.h"
#include "job/selection.h"
#include "job/target.h"
#include "job/value.h"
#include "memory/memory.h"
#include "session/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_expectation(struct job *job, const struct setting *setting,
                             struct expectation *expectation, struct error *error)
{
    if (!selection_find(job, setting->name, &expectation->actual, error))
        return false;
    expectation->is_relative = setting->value[0] == '&';
    if (expectation->is_relative)
        return selection_find(job, setting->value + 1, &expectation->other, error);
    struct buffer *wanted = &expectation->wanted;
    *wanted = (struct buffer){.name = expectation->actual.name, .type = expectation->actual.type};
    struct value_reader reader = {.job = job, .error = error};
    bool ok = value_read_buffer(&reader, setting->value, wanted);
    free(reader.references);
    return ok && (wanted->slot_count == 0 ||
                  FAIL(error, "pointers cannot be compared; name the buffer that one points to"));
}

static bool check_folder(const char *path, struct error *error)
{
    char *existing = alloc_string(path);
    struct stat status;
    while (stat(existing, &status) != 0 && errno == ENOENT && strcmp(existing, ".") != 0) {
        char *slash = strrchr(existing, '/');
        if (slash)
            slash[slash == existing] = '\0';
        else
            memcpy(existing, ".", 2);
    }
    bool is_folder = stat(existing, &status) == 0 && S_ISDIR(status.st_mode);
    bool ok = is_folder && access(existing, W_OK | X_OK) == 0;
    if (!ok)
        error_set(error, "--save-all %s: %s %s", path, existing,
                  is_folder ? "cannot be written to" : "is not a folder");
    free(existing);
    return ok;
}

static bool read_requests(struct job *job, struct error *error)
{
    const struct request *request = job->request;
    struct job_state *state = job->state;
    for (size_t i = 0; i < request->prints.count; i++)
        if (!selection_find(job, request->prints.items[i].name, &state->prints[i], error))
            return FAIL(error, "--print %s: %s", request->prints.items[i].name, error->message);
    for (size_t i = 0; i < request->saves.count; i++) {
        const struct setting *save = &request->saves.items[i];
        if (!selection_find(job, save->name, &state->saves[i], error) ||
            !data_check_destination(save->value, error))
            return FAIL(error, "--save %s: %s", save->name, error->message);
    }
    for (size_t i = 0; i < request->expects.count; i++)
        if (!read_expectation(job, &request->expects.items[i], &state->expects[i], error))
            return FAIL(error, "--expect %s: %s", request->expects.items[i].name, error->message);
    return !request->save_all || check_folder(request->save_all, error);
}

/* A result that depends on the schedule may lie in any variable that kernels can write. */
static bool add_device_variables(struct job *job, struct error *error)
{
    const struct module *module = job->library->module;
    for (size_t i = 0; i < module->unit_count; i++) {
        for (size_t k = 0; k < module->units[i]->variable_count; k++) {
            const struct cuemu_variable *variable = &module->units[i]->variables[k];
            size_t index;
            if ((variable->storage == CUEMU_STORAGE_DEVICE ||
                 variable->storage == CUEMU_STORAGE_MANAGED) &&
                !(variable->flags & (CUEMU_VARIABLE_EXTERN | CUEMU_VARIABLE_CONST)) &&
                !selection_add_variable(job, variable, &index, error))
                return false;
        }
    }
    return true;
}

static void set_launch_config(struct job *job)
{
    const struct request *request = job->request;
    unsigned count = job->kernel->info->parameter_count;
    void **args = alloc_zeroed(count + 1, sizeof *args);
    for (unsigned i = 0; i < count; i++)
        args[i] = job->buffers[i].initial.bytes;
    job->config = (struct launch_config){.kernel = job->kernel,
                                         .grid = request->grid,
                                         .block = request->block,
                                         .cluster = request->cluster,
                                         .allows_large_clusters = true,
                                         .shared_bytes = request->shared_bytes,
                                         .shared_opt_in_bytes = request->shared_opt_in_bytes,
                                         .cooperative = request->is_cooperative,
                                         .args = args};
}

struct job *job_prepare(const struct request *request, struct error *error)
{
    struct job *job = alloc_zeroed(1, sizeof *job);
    struct job_state *state = alloc_zeroed(1, sizeof *state);
    state->prints = alloc_zeroed(request->prints.count + 1, sizeof *state->prints);
    state->saves = alloc_zeroed(request->saves.count + 1, sizeof *state->saves);
    state->expects = alloc_zeroed(request->expects.count + 1, sizeof *state->expects);
    *job = (struct job){.request = request, .state = state};
    job->library = target_open_library(request, error);
    job->kernel = job->library ? target_find_kernel(job->library, request, error) : NULL;
    if (!job->kernel || !arguments_read(job, error) || !read_requests(job, error) ||
        ((request->schedule_count > 0 || request->wants_variables) &&
         !add_device_variables(job, error))) {
        job_free(job);
        return NULL;
    }
    set_launch_config(job);
    return job;
}

void job_free(struct job *job)
{
    if (!job)
        return;
    struct job_state *state = job->state;
    for (size_t i = 0; i < job->request->prints.count; i++)
        layout_free(&state->prints[i].layout);
    for (size_t i = 0; i < job->request->saves.count; i++)
        layout_free(&state->saves[i].layout);
    for (size_t i = 0; i < job->request->expects.count; i++) {
        layout_free(&state->expects[i].actual.layout);
        layout_free(&state->expects[i].other.layout);
        buffer_free(&state->expects[i].wanted);
    }
    for (size_t i = 0; i < job->buffer_count; i++)
        buffer_free(&job->buffers[i]);
    if (job->library)
        library_close(job->library);
    free(state->prints);
    free(state->saves);
    free(state->expects);
    free(state);
    free((void *)job->config.args);
    free(job->buffers);
    free(job);
}

static bool upload_allocation(const struct job *job, struct buffer *buffer, struct device *device,
                              struct error *error)
{
    struct array *initial = &buffer->initial;
    struct allocation allocation = {.kind = REGION_BUFFER,
                                    .size = array_size(initial),
                                    .real_address = job->library->module->is_plain,
                                    .name = buffer->name,
                                    .element_type = initial->layout.name,
                                    .element_size = initial->layout.size};
    if (job->runs_once && !buffer->is_zero)
        allocation.contents = &initial->bytes;
    struct region *region = buffer->region = memory_allocate(device->memory, &allocation, error);
    if (!region)
        return FAIL(error, "cannot allocate %s: %s", buffer->name, error->message);
    if (buffer->is_zero && !buffer->is_empty)
        region_fill(region, 0, 0, region->size);
    if (!buffer->is_zero && initial->bytes)
        region_write(region, 0, initial->bytes, region->size);
    else if (!buffer->is_zero)
        region_mark(region, 0, region->size, true);
    if (!buffer->is_empty && initial->written && region->written)
        memcpy(region->written, initial->written, (region->size + 7) / 8);
    if (job->runs_once) {
        free(initial->bytes);
        initial->bytes = NULL;
    }
    return true;
}

static void upload_variable(struct buffer *buffer, struct device *device)
{
    struct region *region = buffer->region = memory_variable(device->memory, buffer->variable);
    /* One that lives in its image still holds what an earlier run left there. */
    bool is_stale = region->host == buffer->variable->image && !buffer->is_read_only &&
                    !(buffer->variable->flags & CUEMU_VARIABLE_CONST);
    region_write(region, 0, buffer->initial.bytes,
                 is_stale ? array_size(&buffer->initial) : buffer->given_bytes);
}

bool job_upload(struct job *job, struct device *device, struct error *error)
{
    for (size_t i = 0; i < job->buffer_count; i++) {
        struct buffer *buffer = &job->buffers[i];
        if (buffer->role == BUFFER_ALLOCATION && !upload_allocation(job, buffer, device, error))
            return false;
        if (buffer->role == BUFFER_VARIABLE)
            upload_variable(buffer, device);
    }
    for (size_t i = 0; i < job->buffer_count; i++) {
        struct buffer *buffer = &job->buffers[i];
        for (size_t k = 0; k < buffer->slot_count; k++) {
            const struct pointer_slot *slot = &buffer->slots[k];
            uint64_t address = job->buffers[slot->target].region->base + slot->target_offset;
            if (buffer->region)
                region_write(buffer->region, slot->offset, &address, sizeof address);
            else
                memcpy(buffer->initial.bytes + slot->offset, &address, sizeof address);
        }
    }
    return true;
}

bool job_launch(struct job *job, struct session *session, struct launch_result *result)
{
    session->target = module_kernel_place(job->kernel);
    session_add_module(session, job->library->module);
    *result = (struct launch_result){.status = LAUNCH_FAILED};
    if (job_upload(job, session->device, &result->error))
        session_launch(session, &job->config, result);
    else
        session_trouble(session, "%s", result->error.message);
    if (result->status == LAUNCH_TOO_LARGE_TO_COOPERATE)
        session_trouble(session, "the grid is too large for --cooperative, which needs every block "
                                 "to be resident at once; use fewer blocks");
    return result->status != LAUNCH_FAILED && result->status != LAUNCH_TOO_LARGE_TO_COOPERATE;
}

bool job_rerun(const struct job *job, const struct device_options *options, struct rerun *rerun,
               struct error *error)
{
    *rerun = (struct rerun){.job = *job, .device = device_create(options)};
    rerun->job.buffers = alloc_zeroed(job->buffer_count + 1, sizeof *job->buffers);
    for (size_t i = 0; i < job->buffer_count; i++)
        rerun->job.buffers[i] = job->buffers[i];
    if (!job_upload(&rerun->job, rerun->device, error))
        return false;
    struct launch_result result;
    launch_run(rerun->device, &job->config, &result);
    return result.status != LAUNCH_FAILED || FAIL(error, "%s", result.error.message);
}

void job_rerun_free(struct rerun *rerun)
{
    free(rerun->job.buffers);
    device_destroy(rerun->device);
}

struct array *job_results(const struct job *job)
{
    struct array *results = alloc_zeroed(job->buffer_count + 1, sizeof *results);
    for (size_t i = 0; i < job->buffer_count; i++) {
        const struct region *region = job->buffers[i].region;
        results[i] = job->buffers[i].initial;
        if (!region)
            continue;
        results[i].bytes = region->host;
        bool is_whole = region_count_written(region, 0, region->size) == region->size;
        results[i].written = is_whole ? NULL : region->written;
    }
    return results;
}

void job_run(struct job *job, struct session *session)
{
    struct launch_result result;
    if (!job_launch(job, session, &result))
        return;
    const struct request *request = job->request;
    bool wants_results =
        request->saves.count > 0 || request->expects.count > 0 || request->save_all;
    if (!wants_results && request->prints.count == 0)
        return;
    if (result.status != LAUNCH_REJECTED && result.status != LAUNCH_INTERRUPTED) {
        struct array *results = job_results(job);
        job_report(job, results, session);
        free(results);
    } else if (wants_results) {
        message_note("the kernel did not %s, so no result was saved or verified",
                     result.status == LAUNCH_REJECTED ? "run" : "finish");
    }
}
