/* compare.c - `cuemu compare`. */
#include "cli/commands.h"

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

static bool add_pattern(void *target, const struct flag *flag, const char *value,
                        struct error *error)
{
    (void)flag, (void)error;
    struct text *const patterns = target;
    text_addf(patterns, "%s%s", patterns->length ? "|" : "", value);
    return true;
}

static const struct flag own_flags[] = {
    {"--ignore-lines", "REGEX", "leave out printed lines that match; may be repeated",
     .set = add_pattern},
    {0},
};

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
    const struct flag_group own = {own_flags, &patterns};
    struct request request;
    struct error error;
    int status = EXIT_CLEAN;
    if (!request_parse(&request, argc, argv, &own, &error)) {
        status = message_trouble("%s", error.message);
    } else if (request.wants_help) {
        fputs(usage, stdout);
        flags_print_help(own_flags);
        request_print_help();
    } else {
        request.wants_variables = true;
        status = compare(&request, patterns.data);
    }
    request_free(&request);
    text_free(&patterns);
    return status;
}
