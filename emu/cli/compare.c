/* `cuemu compare` and `cuemu run --device gpu`. */
#include "gpu/gpu.h"

#include "cli/help.h"
#include "gpu/launches.h"
#include "session/message.h"

#include <stdlib.h>

static const char usage[] =
    "usage: cuemu compare TARGET [options] [-- ARGS]\n"
    "\n"
    "Runs TARGET on the emulator and on a GPU. A kernel is compared by its buffers and what it\n"
    "prints, a whole program by its output and exit status. TARGET is a source file, which needs\n"
    "nvcc, or was built by 'cuemu cc --gpu'.\n"
    "\n"
    "  cuemu compare stencil.c --grid 3,2 --block 16,16\n"
    "  cuemu compare kernel.so --grid 32 --block 256 --arg in=@in.npy --ulp 4\n"
    "  cuemu compare app.cu --rtol 1e-5 --ignore-lines 'ms$' -- input.dat\n"
    "\n";

static const struct option_help own_table[] = {
    {"--ignore-lines", "REGEX", "leave out printed lines that match; may be repeated"},
    {NULL, NULL, NULL},
};

static bool add_pattern(void *context, __attribute__((unused)) const char *flag, const char *value,
                        struct error *error)
{
    struct text *patterns = context;
    text_addf(patterns, "%s%s", patterns->length ? "|" : "", value);
    return *value || FAIL(error, "--ignore-lines with an empty pattern would ignore every line");
}

static int with_gpu(const struct run_options *options, const struct output_rules *rules)
{
    struct setup setup = {0};
    struct error error;
    int status;
    if (!setup_prepare(&setup, options, &error))
        status = message_trouble("%s", error.message);
    else if (rules)
        status = setup.job ? kernel_compare(&setup, rules) : program_compare(&setup, rules);
    else
        status = setup.job ? kernel_run_on_gpu(&setup) : program_run_on_gpu(&setup);
    setup_free(&setup);
    return status;
}

int gpu_run(const struct run_options *options)
{
    return with_gpu(options, NULL);
}

static int compare(const struct run_options *options, const char *pattern)
{
    struct output_rules rules = {.tolerance = &options->tolerance};
    if (!pattern)
        return with_gpu(options, &rules);
    regex_t ignored;
    int failure = regcomp(&ignored, pattern, REG_EXTENDED | REG_NOSUB);
    if (failure) {
        char cause[128];
        regerror(failure, &ignored, cause, sizeof cause);
        return message_trouble("--ignore-lines takes an extended regular expression, and '%s' is "
                               "none: %s",
                               pattern, cause);
    }
    rules.ignored = &ignored;
    int status = with_gpu(options, &rules);
    regfree(&ignored);
    return status;
}

int compare_command(int argc, char **argv)
{
    struct text patterns = {0};
    struct own_flags own = {own_table, add_pattern, &patterns};
    struct run_options options;
    struct error error;
    int status = EXIT_CLEAN;
    if (!request_parse(&options, argc, argv, &own, &error)) {
        status = message_trouble("%s", error.message);
    } else if (options.wants_help) {
        fputs(usage, stdout);
        help_print_options(own_table, SIZE_MAX);
        help_print_run_options();
    } else {
        options.wants_variables = true;
        status = compare(&options, patterns.data);
    }
    request_free(&options);
    text_free(&patterns);
    return status;
}
