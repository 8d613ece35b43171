#include "job/target.h"

#include "base/alloc.h"
#include "base/file.h"
#include "cc/cache.h"
#include "cc/nvcc_flags.h"
#include "cc/ptx_source.h"
#include "cc/refuse_inputs.h"
#include "job/listing.h"
#include "job/output_files.h"
#include "job/ptx_target.h"
#include "session/message.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HOW_TO_LAUNCH "to launch a kernel, add --grid X[,Y[,Z]] and --block X[,Y[,Z]]"

bool target_is_source(const char *path)
{
    return language_of(path) != LANGUAGE_NONE;
}

bool target_is_ptx(const char *path)
{
    return language_of(path) == LANGUAGE_PTX;
}

static bool check_target(const struct request *request, struct error *error)
{
    if (access(request->target, R_OK) != 0)
        return FAIL(error, "cannot read %s: %s", request->target, strerror(errno));
    if (!output_files_check(request, error) || !refuse_inputs_check_file(request->target, error))
        return false;
    if (request->prototype && !target_is_ptx(request->target))
        return FAIL(error, "--prototype is for a .ptx file, and %s is none", request->target);
    return target_is_source(request->target) || request->compile_flags.count == 0 ||
           FAIL(error,
                "%s is for compiling, and %s is compiled already; name its source file instead",
                request->compile_flags.items[0], request->target);
}

/* One kernel's listing shares its build with the launch that is likely to follow. */
static bool needs_speed(const struct request *request)
{
    return strcmp(request->command, "debug") != 0 && (request->has_launch || request->kernel);
}

/* `kernel` is a template's instance to make, or the one kernel to take from PTX. */
static char *build_source(const struct request *request, enum cache_product product,
                          const char *kernel, struct error *error)
{
    const struct options *common = &request->common;
    struct cache_request wanted = {
        .source = request->target,
        .product = product,
        .flags = (const char *const *)request->compile_flags.items,
        .flag_count = request->compile_flags.count,
        .arch = common->capability_given ? common->device.capability->number : 0,
        .instantiate = kernel,
        .ptx_kernel = kernel,
        .is_unoptimized = !needs_speed(request)};
    char *path = cache_build(&wanted, error);
    if (path && request->verbose)
        message_line("%s is built as %s", request->target, path);
    return path;
}

static struct library *build_library(const struct request *request, const char *kernel,
                                     struct error *error)
{
    char *path = build_source(request, CACHE_LIBRARY, kernel, error);
    struct library *library = path ? library_open(path, error) : NULL;
    /* The user knows the file by its source's name, not by its name in the cache. */
    if (library)
        library->path = intern(request->target);
    const char *cached = path && !library ? strstr(error->message, path) : NULL;
    if (cached)
        error_set(error, "%.*s%s%s", (int)(cached - error->message), error->message,
                  request->target, cached + strlen(path));
    free(path);
    return library;
}

const struct kernel *target_find_kernel(const struct library *library,
                                        const struct request *request, struct error *error)
{
    if (target_is_ptx(request->target) && library->module->kernel_count == 1)
        return &library->module->kernels[0];
    const struct kernel *kernel = library_find_kernel(library, request->kernel, error);
    if (kernel || !request->kernel)
        return kernel;
    void *const *instance = listing_export(library, CACHE_INSTANCE);
    return instance ? library_kernel_at(library, *instance) : NULL;
}

static struct library *open_ptx(const struct request *request, struct error *error)
{
    char *symbol;
    if (!ptx_target_choose_kernel(request, &symbol, error))
        return NULL;
    struct library *const library = build_library(request, symbol, error);
    free(symbol);
    if (!library || !request->prototype || ptx_target_apply_prototype(request, library, error))
        return library;
    library_close(library);
    return NULL;
}

struct library *target_open_library(const struct request *request, struct error *error)
{
    if (!check_target(request, error))
        return NULL;
    if (!target_is_source(request->target))
        return library_open_kernels(request->target, error);
    if (target_is_ptx(request->target))
        return open_ptx(request, error);
    if (!request->kernel || !strchr(request->kernel, '<'))
        return build_library(request, NULL, error);
    /* An instance that the file already has may be out of reach by name, as a private one is. */
    char *path = build_source(request, CACHE_LIBRARY, NULL, error);
    if (!path)
        return NULL;
    struct library *library = library_open(path, error);
    free(path);
    if (library && target_find_kernel(library, request, error))
        return library;
    if (library)
        library_close(library);
    return build_library(request, request->kernel, error);
}

static bool file_contains(const char *path, const char *word)
{
    char *text = file_read(path, NULL, NULL);
    bool found = text && strstr(text, word);
    free(text);
    return found;
}

static char *build_program(const struct request *request, struct error *error)
{
    const char *source = request->target;
    /* A main may come from an included file, except in a file that is written as a library. */
    bool may_lack_main = !file_contains(source, "main");
    char *path = NULL;
    if (may_lack_main && file_contains(source, "cuemu/kernel.h"))
        error_set(error, "%s has no main; " HOW_TO_LAUNCH, source);
    else if (!(path = build_source(request, CACHE_PROGRAM, NULL, error)) && may_lack_main)
        error_set(error, "%s\n%s has no main; " HOW_TO_LAUNCH, error->message, source);
    return path;
}

char *target_program(const struct request *request, struct error *error)
{
    const char *target = request->target;
    if (!check_target(request, error))
        return NULL;
    if (target_is_ptx(target)) {
        struct words kernels = {0};
        if (ptx_source_survey(target, &kernels, NULL, error))
            error_set(error, "%s is PTX, with no main to run; " HOW_TO_LAUNCH, target);
        words_free(&kernels);
        return NULL;
    }
    if (target_is_source(target))
        return build_program(request, error);
    struct file_facts facts;
    if (!library_inspect(target, &facts, error))
        return NULL;
    if (!facts.is_program && !facts.has_units && !facts.is_plain)
        error_set(error, "%s is neither a program nor a kernel library; build it with `cuemu cc`",
                  target);
    else if (!facts.is_program)
        error_set(error, "%s is a kernel library, with no main to run; " HOW_TO_LAUNCH, target);
    else if (!facts.needs_cuemu && !facts.has_units)
        error_set(error,
                  "%s was not built by `cuemu cc`, so nothing in it would be checked; build "
                  "it with `cuemu cc` in place of nvcc, or name its .cu file",
                  target);
    else
        return alloc_format("%s%s", strchr(target, '/') ? "" : "./", target);
    return NULL;
}

void target_exec(const char *path, const struct request *request, struct error *error)
{
    /* A program that was built on the spot is named after its source, wherever the cache is. */
    const struct words *args = &request->program_args;
    char **argv = alloc_zeroed(args->count + 2, sizeof *argv);
    argv[0] = request->target;
    for (size_t i = 0; i < args->count; i++)
        argv[i + 1] = args->items[i];
    char *flags = options_format(&request->common);
    fflush(NULL);
    if (setenv(OPTIONS_VARIABLE, flags, 1) == 0)
        execv(path, argv);
    error_set(error, "cannot run %s: %s", request->target, strerror(errno));
    free(flags);
    free(argv);
}
