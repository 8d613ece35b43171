/* compare.c - `cuemu compare`. */
#include "cli/commands.h"

#include "cli/help.h"
#include "gpu/gpu.h"
#include "session/message.h"
#include "session/session.h"

#include <stdio.h>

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

static int compare(const struct request *request, const char *pattern)
{
    struct line_rules rules = {.tolerance = &request->tolerance};
    if (!pattern)
        return gpu_compare(request, &rules);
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
    int status = gpu_compare(request, &rules);
    regfree(&ignored);
    return status;
}

int compare_command(int argc, char **argv)
{
    struct text patterns = {0};
    struct own_flags own = {own_table, add_pattern, &patterns};
    struct request request;
    struct error error;
    int status = EXIT_CLEAN;
    if (!request_parse(&request, argc, argv, &own, &error)) {
        status = message_trouble("%s", error.message);
    } else if (request.wants_help) {
        fputs(usage, stdout);
        help_print_options(own_table, SIZE_MAX);
        help_print_run_options();
    } else {
        request.wants_variables = true;
        status = compare(&request, patterns.data);
    }
    request_free(&request);
    text_free(&patterns);
    return status;
}
