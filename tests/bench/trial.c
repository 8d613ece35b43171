#include "bench/trial.h"

#include "base/alloc.h"
#include "base/map.h"

#include <err.h>
#include <math.h>
#include <string.h>

static const char twins[] = "tests/bench/twins.cl";

unsigned trial_base_elements(const struct workload *workload)
{
    static const struct {
        const char *name;
        unsigned elements;
    } sizes[] = {
        {"vector_add", 1 << 19},
        {"matrix_product", 128 * 128},
        {"transpose", 500 * 512},
        {"reduction", 1 << 17},
        {"scan", 1 << 16},
        {"histogram", 1 << 19},
        {"shuffle_reduction", 1 << 17},
        {"stencil", 500 * 256},
        {"grid_stride", 1 << 19},
        {"nbody", 768},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (strcmp(sizes[i].name, workload->name) == 0)
            return sizes[i].elements;
    internal_error("the benchmark has no size for %s", workload->name);
}

const char *trial_library(const char *source, bool optimised)
{
    static struct map built;
    uint64_t key = hash_string(optimised, source);
    char *path = map_get(&built, key);
    if (!path) {
        path =
            alloc_format("%s/%s%s.so", settings.folder, basename(source), optimised ? "-O2" : "");
        measure_once(COMMAND(settings.cuemu, "cc", source, "-o", path, optimised ? "-O2" : NULL));
        map_put(&built, key, path);
    }
    return path;
}

struct trial trial_prepare(const struct workload *workload, unsigned elements)
{
    struct trial trial = {.workload = workload, .elements = elements};
    snprintf(trial.prefix, sizeof trial.prefix, "%s/%s-%u", settings.folder, workload->name,
             elements);
    workload->pose(&trial.problem, elements);
    if (!problem_save(&trial.problem, trial.prefix))
        err(2, "cannot write the inputs of %s", trial.prefix);
    problem_free(&trial.problem);
    return trial;
}

double trial_device_mib(const struct trial *trial)
{
    size_t bytes = 0;
    for (size_t i = 0; i < trial->problem.operand_count; i++)
        bytes += trial->problem.operands[i].count * trial->problem.operands[i].element_size;
    return bytes / 1048576.0;
}

static void add_target(struct words *command, const char *source, enum variant variant)
{
    if (variant == VARIANT_SOURCE) {
        words_add(command, source);
    } else if (variant == VARIANT_PTX || variant == VARIANT_DEBUGGING_PTX) {
        const char *const mode = variant == VARIANT_PTX ? "-lineinfo" : "-G";
        words_addf(command, "%s/%s%s.ptx", settings.folder, basename(source), mode);
        measure_once(COMMAND(settings.nvcc, "-x", "cu", "-ptx", "-arch=sm_90", mode, "-Iinclude",
                             source, "-o", command->items[command->count - 1]));
        WORDS_ADD(command, "--prototype", source);
    } else {
        words_add(command, trial_library(source, variant != VARIANT_DEBUGGABLE));
    }
}

static struct words launch_command(const struct trial *trial, enum variant variant)
{
    struct words command =
        COMMAND(settings.cuemu, "run", "--check", variant == VARIANT_UNCHECKED ? "none" : "all",
                "--jobs", variant == VARIANT_TWO_WORKERS ? "2" : "1");
    add_target(&command, trial->workload->source, variant);
    problem_add_launch(&trial->problem, trial->prefix, &command);
    return command;
}

struct words trial_command(const struct trial *trial, enum variant variant)
{
    static struct map verified;
    uint64_t key = hash_string(variant, trial->prefix);
    if (!map_put(&verified, key, &verified)) {
        struct words command = launch_command(trial, variant);
        problem_add_expectation(&trial->problem, trial->prefix, &command);
        if (variant == VARIANT_DEBUGGING_PTX) /* which fuses nothing */
            WORDS_ADD(&command, "--rtol", "1e-4", "--atol", "1e-3");
        measure_once(command);
    }
    return launch_command(trial, variant);
}

static double time_twin(struct words command, const struct trial *trial, unsigned launches)
{
    words_add(&command, settings.run_twin);
    words_add(&command, twins);
    words_add(&command, trial->workload->name);
    words_addf(&command, "%u", trial->elements);
    words_addf(&command, "%u", launches);
    return measure_twin(command);
}

double trial_oclgrind(const struct trial *trial)
{
    return time_twin(COMMAND("oclgrind", "--data-races", "--uninitialized", "--num-threads", "1"),
                     trial, 1);
}

/* PoCL compiles for the launch's shape at the first launch, so the second is the one timed. */
double trial_pocl(const struct trial *trial)
{
    return time_twin(COMMAND("env", "OCL_ICD_VENDORS=pocl.icd", "POCL_MAX_PTHREAD_COUNT=1",
                             "POCL_CPU_MAX_CU_COUNT=1"),
                     trial, 2);
}
