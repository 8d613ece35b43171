#include "job/target.h"

#include "base/alloc.h"
#include "base/file.h"
#include "cc/cache.h"
#include "cc/refuse_inputs.h"
#include "job/listing.h"
#include "job/output_files.h"
#include "session/message.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HOW_TO_LAUNCH "to launch a kernel, add --grid X[,Y[,Z]] and --block X[,Y[,Z]]"

bool target_is_source(const char *path)
{
    return cc_is_source(path);
}

static bool check_target(const struct run_options *options, struct error *error)
{
    if (access(options->target, R_OK) != 0)
        return FAIL(error, "cannot read %s: %s", options->target, strerror(errno));
    if (!output_files_check(options, error) || !refuse_inputs_check_input(options->target, error))
        return false;
    return target_is_source(options->target) || options->compile_flags.count == 0 ||
           FAIL(error,
                "%s is for compiling, and %s is compiled already; name its source file instead",
                options->compile_flags.items[0], options->target);
}

static char *build(const struct run_options *options, enum cc_product product,
                   const char *instantiate, struct error *error)
{
    const struct options *common = &options->common;
    struct cc_request request = {
        .source = options->target,
        .product = product,
        .flags = (const char *const *)options->compile_flags.items,
        .flag_count = options->compile_flags.count,
        .arch = common->capability_given ? common->device.capability->number : 0,
        .instantiate = instantiate};
    char *path = cc_cached_build(&request, error);
    if (path && options->verbose)
        message_line("%s is built as %s", options->target, path);
    return path;
}

static struct library *build_library(const struct run_options *options, const char *instantiate,
                                     struct error *error)
{
    char *path = build(options, CC_LIBRARY, instantiate, error);
    struct library *library = path ? library_open(path, error) : NULL;
    /* The user knows the file by its source's name, not by its name in the cache. */
    if (library)
        library->path = intern(options->target);
    const char *cached = path && !library ? strstr(error->message, path) : NULL;
    if (cached)
        error_set(error, "%.*s%s%s", (int)(cached - error->message), error->message,
                  options->target, cached + strlen(path));
    free(path);
    return library;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

/* Adds the integer type whose words come next as GCC spells it, and passes over them. */
static void respell_integer(const char **at, struct text *out)
{
    enum { LONG, SHORT, UNSIGNED, INT, WORD_COUNT };
    static const char *const words[WORD_COUNT] = {"long", "short", "unsigned", "int"};
    unsigned counts[WORD_COUNT] = {0};
    const char *start = *at;
    for (size_t i = 0; i < WORD_COUNT;) {
        size_t length = word_length(*at);
        bool matches = length == strlen(words[i]) && strncmp(*at, words[i], length) == 0;
        counts[i] += matches;
        *at += matches ? length + strspn(*at + length, " ") : 0;
        i = matches ? 0 : i + 1;
    }
    for (size_t i = 0; i < INT; i++)
        for (unsigned k = 0; k < counts[i]; k++)
            text_addf(out, "%s ", words[i]);
    if (*at > start && word_length(*at) == 0)
        text_add(out, "int");
}

const struct kernel *target_find_kernel(const struct library *library,
                                        const struct run_options *options, struct error *error)
{
    const struct kernel *kernel = library_find_kernel(library, options->kernel, error);
    if (kernel || !options->kernel)
        return kernel;
    void *const *instance = listing_export(library, CC_INSTANCE);
    if (instance && (kernel = library_kernel_at(library, *instance)))
        return kernel;
    struct text name = {0};
    for (const char *at = options->kernel; *at;) {
        respell_integer(&at, &name);
        size_t length = word_length(at) ? word_length(at) : *at != '\0';
        text_add_bytes(&name, at, length);
        at += length;
    }
    kernel = library_find_kernel(library, text_string(&name), NULL);
    text_free(&name);
    return kernel;
}

struct library *target_open_library(const struct run_options *options, struct error *error)
{
    if (!check_target(options, error))
        return NULL;
    if (!target_is_source(options->target))
        return library_open_kernels(options->target, error);
    if (!options->kernel || !strchr(options->kernel, '<'))
        return build_library(options, NULL, error);
    /* An instance that the file already has may be out of reach by name, as a private one is. */
    char *path = build(options, CC_LIBRARY, NULL, error);
    if (!path)
        return NULL;
    struct library *library = library_open(path, error);
    free(path);
    if (library && target_find_kernel(library, options, error))
        return library;
    if (library)
        library_close(library);
    return build_library(options, options->kernel, error);
}

static bool mentions(const char *path, const char *word)
{
    char *text = file_read(path, NULL, NULL);
    bool found = text && strstr(text, word);
    free(text);
    return found;
}

static char *build_program(const struct run_options *options, struct error *error)
{
    const char *source = options->target;
    /* A main may come from an included file, except in a file that is written as a library. */
    bool may_lack_main = !mentions(source, "main");
    char *path = NULL;
    if (may_lack_main && mentions(source, "cuemu/kernel.h"))
        error_set(error, "%s has no main; " HOW_TO_LAUNCH, source);
    else if (!(path = build(options, CC_PROGRAM, NULL, error)) && may_lack_main)
        error_set(error, "%s\n%s has no main; " HOW_TO_LAUNCH, error->message, source);
    return path;
}

char *target_program(const struct run_options *options, struct error *error)
{
    const char *target = options->target;
    if (!check_target(options, error))
        return NULL;
    if (target_is_source(target))
        return build_program(options, error);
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

void target_exec(const char *path, const struct run_options *options, struct error *error)
{
    /* A program that was built on the spot is named after its source, wherever the cache is. */
    const struct words *args = &options->program_args;
    char **argv = alloc_zeroed(args->count + 2, sizeof *argv);
    argv[0] = options->target;
    for (size_t i = 0; i < args->count; i++)
        argv[i + 1] = args->items[i];
    char *flags = options_format(&options->common);
    fflush(NULL);
    if (setenv(OPTIONS_VARIABLE, flags, 1) == 0)
        execv(path, argv);
    error_set(error, "cannot run %s: %s", options->target, strerror(errno));
    free(flags);
    free(argv);
}
