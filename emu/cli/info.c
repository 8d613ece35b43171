#include "cli/commands.h"

#include "base/alloc.h"
#include "cli/help.h"
#include "cli/job.h"
#include "cli/message.h"
#include "cli/target.h"
#include "report/render.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { KIB = 1024 };

static int print_help(void)
{
    puts("Usage: cuemu info TARGET [--kernel NAME] [--cc X.Y] [-D NAME] [-I DIR]\n"
         "       cuemu info --cc X.Y\n\n"
         "Lists a target's kernels, their parameters and its device variables; or the limits and\n"
         "features of a compute capability.\n\n"
         "Examples:\n"
         "  cuemu info kernels/clear_bins.c\n"
         "  cuemu info --cc 3.5");
    return EXIT_CLEAN;
}

static void print_features(const struct capability *capability, bool present)
{
    size_t count;
    const struct feature *features = capability_features(&count);
    const char *heading = present ? "It has:" : "It lacks:";
    for (size_t i = 0; i < count; i++) {
        bool is_gone = features[i].gone && capability->number >= features[i].gone;
        if ((capability->number >= features[i].first && !is_gone) != present)
            continue;
        if (heading)
            puts(heading);
        heading = NULL;
        unsigned since = is_gone ? features[i].gone : features[i].first;
        if (present)
            printf("  %s\n", features[i].name);
        else
            printf("  %s (%s %u.%u)\n", features[i].name, is_gone ? "removed in" : "from",
                   since / 10, since % 10);
    }
}

static void print_capability(const struct capability *c)
{
    printf("Compute capability %s\n", c->name);
    printf("  threads per block          %u\n", c->block_threads);
    printf("  block size                 %u, %u, %u\n", c->block.x, c->block.y, c->block.z);
    printf("  grid size                  %u, %u, %u\n", c->grid.x, c->grid.y, c->grid.z);
    printf("  warp size                  %d\n", WARP_SIZE);
    printf("  shared memory per block    %u bytes (%u KiB)\n", c->shared_bytes,
           c->shared_bytes / KIB);
    if (c->shared_opt_in_bytes > c->shared_bytes)
        printf("    when raised              %u bytes (%u KiB)\n", c->shared_opt_in_bytes,
               c->shared_opt_in_bytes / KIB);
    printf("    rounded up to            %u bytes\n", c->shared_granule);
    printf("  constant memory            %d bytes (%d KiB)\n", CONSTANT_BYTES,
           CONSTANT_BYTES / KIB);
    printf("  local memory per thread    %u bytes (%u KiB)\n", c->local_bytes,
           c->local_bytes / KIB);
    printf("  kernel parameters          %u bytes\n", c->parameter_bytes);
    printf("  lanes of a warp            %s\n", c->lockstep ? "in lockstep" : "independent");
    printf("  a misaligned access        %s\n", c->faults ? "faults" : "goes on silently");
    print_features(c, true);
    print_features(c, false);
}

static void add_variable(struct text *out, const char *qualifier,
                         const struct cuemu_variable *variable)
{
    text_addf(out, "%s %s", qualifier,
              type_declaration(type_of_variable(variable), variable->name));
    if (variable->storage == CUEMU_STORAGE_DYNAMIC_SHARED)
        text_add(out, ", sized by --shmem\n");
    else
        text_addf(out, ", %" PRIu64 " byte%s\n", variable->size, text_plural(variable->size));
}

static void add_kernel(struct text *out, const struct library *library, const struct kernel *kernel)
{
    const struct cuemu_kernel *info = kernel->info;
    text_addf(out, "\nkernel %s\n  at ", type_kernel_signature(kernel));
    render_place(out, (struct place){.file = info->file, .line = info->line});
    text_add(out, "\n");
    if (info->symbol && strcmp(info->symbol, info->name) != 0)
        text_addf(out, "  symbol %s\n", info->symbol);
    text_addf(out, "  parameters: %" PRIu64 " bytes\n", kernel->parameter_bytes);
    if (info->max_threads)
        text_addf(out, "  launch bounds: at most %u threads in a block\n", info->max_threads);
    for (uint32_t i = 0; i < info->shared_count; i++)
        add_variable(out,
                     info->shared[i]->storage == CUEMU_STORAGE_SHARED ? "  __shared__"
                                                                      : "  extern __shared__",
                     info->shared[i]);
    const char *defaults = job_defaults(library, kernel);
    if (defaults)
        text_addf(out, "  defaults: %s\n", defaults);
}

static void add_variables(struct text *out, const struct module *module)
{
    static const char *const qualifiers[] = {[CUEMU_STORAGE_DEVICE] = "__device__",
                                             [CUEMU_STORAGE_CONSTANT] = "__constant__",
                                             [CUEMU_STORAGE_MANAGED] = "__managed__"};
    const char *gap = "\n";
    for (size_t i = 0; i < module->unit_count; i++) {
        for (size_t k = 0; k < module->units[i]->variable_count; k++) {
            const struct cuemu_variable *variable = &module->units[i]->variables[k];
            if (variable->storage >= COUNT_OF(qualifiers) || !qualifiers[variable->storage] ||
                variable->flags & CUEMU_VARIABLE_EXTERN)
                continue;
            text_add(out, gap);
            gap = "";
            add_variable(out, qualifiers[variable->storage], variable);
        }
    }
}

static int print_library(const struct run_options *options, const struct library *library)
{
    struct error error;
    const struct module *module = library->module;
    const struct kernel *chosen = NULL;
    if (options->kernel && !(chosen = library_find_kernel(library, options->kernel, &error)))
        return message_trouble("%s", error.message);
    bool is_given;
    unsigned arch = library_arch(library, &is_given);
    struct text out = {0}, safe = {0};
    text_addf(&out, "%s: %zu kernel%s, ", options->target, module->kernel_count,
              text_plural(module->kernel_count));
    if (module->is_plain)
        text_add(&out, "built without cuemu's plugin\n");
    else
        text_addf(&out, "built for capability %u.%u\n", arch / 10, arch % 10);
    for (size_t i = 0; i < module->kernel_count; i++)
        if (!chosen || chosen == &module->kernels[i])
            add_kernel(&out, library, &module->kernels[i]);
    add_variables(&out, module);
    render_safe(&safe, out.data);
    fputs(safe.data, stdout);
    text_free(&out);
    text_free(&safe);
    return EXIT_CLEAN;
}

static int print_target(const struct run_options *options)
{
    struct error error;
    struct library *library = target_open_library(options, &error);
    if (!library)
        return message_trouble("%s", error.message);
    int status = print_library(options, library);
    library_close(library);
    return status;
}

int info_command(int argc, char **argv)
{
    struct run_options options;
    struct error error;
    int status = EXIT_CLEAN;
    if (!run_options_parse(&options, argc, argv, NULL, &error))
        status = message_trouble("%s", error.message);
    else if (options.wants_help)
        status = print_help();
    else if (options.target)
        status = print_target(&options);
    else
        print_capability(options.common.device.capability);
    run_options_free(&options);
    return status;
}
