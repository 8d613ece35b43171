/* emulator.c - making an emulator, choosing its rules and giving it kernels. */
#include "api/state.h"

#include "base/alloc.h"
#include "base/file.h"
#include "report/render.h"

#include <stdlib.h>

const char *cuemu_version(void)
{
    return CUEMU_VERSION;
}

static void on_print(void *context, const struct printed *printed)
{
    struct cuemu *const gpu = context;
    text_add_bytes(&gpu->output, printed->text, printed->length);
}

static void on_notice(void *context, const char *text)
{
    struct cuemu *const gpu = context;
    text_add(&gpu->notices, "note: ");
    render_safe(&gpu->notices, text);
    text_add(&gpu->notices, "\n");
}

struct cuemu *cuemu_open(void)
{
    struct cuemu *const gpu = alloc_zeroed(1, sizeof *gpu);
    options_init(&gpu->options);
    gpu->device = device_create(&gpu->options.device);
    gpu->device->hooks =
        (struct device_hooks){.context = gpu, .print = on_print, .notice = on_notice};
    gpu->device->findings.suppressions = &gpu->suppressions;
    gpu->keeps_inputs = true;
    library_open_linked(&gpu->libraries, &gpu->library_count, &gpu->linked_error);
    for (size_t i = 0; i < gpu->library_count; i++)
        gpu->has_plain_library |= gpu->libraries[i]->module->is_plain;
    return gpu;
}

void cuemu_close(struct cuemu *gpu)
{
    if (!gpu)
        return;
    api_clear_findings(gpu);
    api_release_prepared(&gpu->launch);
    snapshot_free(&gpu->inputs);
    device_destroy(gpu->device);
    for (size_t i = 0; i < gpu->library_count; i++)
        library_close(gpu->libraries[i]);
    for (size_t i = 0; i < COUNT_OF(gpu->reports); i++)
        free(gpu->reports[i]);
    free(gpu->libraries);
    free(gpu->command);
    text_free(&gpu->output);
    text_free(&gpu->notices);
    suppressions_free(&gpu->suppressions);
    options_free(&gpu->options);
    free(gpu);
}

const char *cuemu_error(const struct cuemu *gpu)
{
    return gpu->error.message;
}

static bool has_unmapped_buffer(const struct cuemu *gpu)
{
    for (const struct region *at = memory_first(gpu->device->memory); at; at = at->next)
        if (at->kind == REGION_BUFFER && !at->is_real)
            return true;
    return false;
}

bool cuemu_load(struct cuemu *gpu, const char *path)
{
    struct library *const library = file_has_extension(path, ".ptx")
                                        ? api_open_ptx(path, &gpu->error)
                                        : library_open(path, &gpu->error);
    if (!library)
        return false;
    if (library->module->is_plain && has_unmapped_buffer(gpu)) {
        library_close(library);
        return FAIL(&gpu->error,
                    "%s was built without cuemu cc, so it must be loaded before any allocation",
                    path);
    }
    gpu->has_plain_library |= library->module->is_plain;
    *APPEND(gpu->libraries, gpu->library_count) = library;
    return true;
}

bool cuemu_set_capability(struct cuemu *gpu, const char *capability)
{
    return options_set(&gpu->options, "--cc", capability, &gpu->error);
}

void cuemu_set_seed(struct cuemu *gpu, uint64_t seed)
{
    gpu->options.device.seed = seed;
}

bool cuemu_set_options(struct cuemu *gpu, const char *options)
{
    struct options trial;
    options_init(&trial);
    const bool good =
        options_parse_string(&trial, options, &gpu->error) &&
        (!(trial.json_path || trial.sarif_path) ||
         FAIL(&gpu->error, "the library writes no report files: use cuemu_report instead")) &&
        (!trial.suppressions_path ||
         suppressions_load(&gpu->suppressions, trial.suppressions_path, &gpu->error));
    options_free(&trial);
    return good && options_parse_string(&gpu->options, options, &gpu->error);
}

void cuemu_keep_inputs(struct cuemu *gpu, bool keep)
{
    gpu->keeps_inputs = keep;
}
