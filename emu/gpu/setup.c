#include "gpu/setup.h"

#include "base/alloc.h"
#include "cc/nvcc.h"
#include "cc/toolchain.h"
#include "job/target.h"

#include <stdlib.h>
#include <string.h>

static void choose_capability(struct setup *setup)
{
    struct options *common = &setup->request.common;
    const unsigned chosen = setup->compile_flags.arch.number;
    if (common->capability_given || !target_is_source(setup->request.target))
        return;
    unsigned limit = chosen ? chosen : setup->driver.capability;
    size_t count;
    const struct capability *table = capability_table(&count);
    for (size_t i = 0; i < count && table[i].number <= limit; i++)
        common->device.capability = &table[i];
    common->capability_given = common->device.capability->number != DEFAULT_CAPABILITY ||
                               target_is_ptx(setup->request.target);
}

static bool build_source(struct setup *setup, struct error *error)
{
    const struct request *request = &setup->request;
    const struct toolchain *toolchain = toolchain_find(error);
    if (!toolchain)
        return false;
    char *include = alloc_format("%s/include", toolchain->prefix);
    const char *source = request->target,
               *kernel = setup->job ? setup->job->kernel->info->name : "";
    arch_override(&setup->compile_flags.arch, request->common.device.capability->number);
    struct nvcc_build build = {.sources = &source,
                               .source_count = 1,
                               .flags = &setup->compile_flags,
                               .include_directory = include,
                               .is_program = !setup->job,
                               .verbose = request->verbose};
    /* A template that the file does not instantiate is there because --kernel named it. */
    bool instantiates = strchr(kernel, '<') && request->kernel && strchr(request->kernel, '<');
    bool ok = nvcc_compile(&build, instantiates ? request->kernel : NULL, &setup->code, error);
    free(include);
    return ok;
}

static bool check_capability(const struct setup *setup, struct error *error)
{
    unsigned built = gpu_code_capability(&setup->code), has = setup->driver.capability;
    if (built <= has)
        return true;
    return FAIL(error,
                "the code is built for capability %u.%u, and %s has only %u.%u; build it with "
                "%ssm_%u",
                built / 10, built % 10, setup->driver.name, has / 10, has % 10,
                target_is_source(setup->request.target) ? "--cc " : "-arch=", has);
}

bool setup_prepare(struct setup *setup, const struct request *request, struct error *error)
{
    setup->request = *request;
    if (request->common.device.only_blocks)
        return FAIL(error, "a GPU runs every block of its grid; leave out --only-blocks");
    const struct words *const words = &request->compile_flags;
    if (!nvcc_flags_parse(&setup->compile_flags, (const char *const *)words->items, words->count,
                          error) ||
        !driver_open(&setup->driver, error))
        return false;
    choose_capability(setup);
    if (request->has_launch) {
        setup->job = job_prepare(&setup->request, error);
        if (!setup->job)
            return false;
    } else if (!target_is_source(request->target) || target_is_ptx(request->target)) {
        char *program = target_program(request, error);
        bool is_program = program != NULL;
        free(program);
        if (!is_program)
            return false;
    }
    bool ok = target_is_source(request->target)
                  ? build_source(setup, error)
                  : gpu_code_extract(request->target, &setup->code, error);
    return ok && check_capability(setup, error);
}

void setup_free(struct setup *setup)
{
    if (setup->job)
        job_free(setup->job);
    gpu_code_free(&setup->code);
    nvcc_flags_free(&setup->compile_flags);
}

const char *setup_label(const struct setup *setup)
{
    unsigned capability = setup->driver.capability;
    const char *const toolkit = gpu_code_toolkit(&setup->code);
    char *label = alloc_format("%s (capability %u.%u, %s%s)", setup->driver.name, capability / 10,
                               capability % 10, *toolkit ? "nvcc " : "from PTX", toolkit);
    const char *kept = intern(label);
    free(label);
    return kept;
}
