#include "session/report_files.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/words.h"
#include "report/export.h"

#include <stdlib.h>
#include <string.h>

/* Only the compiler knows which files a target includes, but none of them is a fit output. */
static bool is_existing_source(const char *path)
{
    static const char *const suffixes[] = {".cu", ".cuh", ".c",   ".h",   ".cc",  ".cpp", ".cxx",
                                           ".hh", ".hpp", ".hxx", ".inl", ".inc", ".ptx"};
    char *const real = realpath(path, NULL);
    const char *const suffix = real ? strrchr(real, '.') : NULL;
    bool is_source = false;
    for (size_t i = 0; suffix && i < COUNT_OF(suffixes); i++)
        is_source |= strcmp(suffix, suffixes[i]) == 0;
    free(real);
    return is_source;
}

bool report_files_check_output(const char *flag, const char *path, const char *input,
                               struct error *error)
{
    if (path && input && file_is_same(path, input))
        return FAIL(error, "%s %s would overwrite %s, which this run uses; name another file", flag,
                    path, input);
    return !path || !is_existing_source(path) ||
           FAIL(error, "%s %s would overwrite source code; name another file", flag, path);
}

bool report_files_write(const char *path, report_exporter *export, const struct report *report,
                        struct error *error)
{
    if (!path)
        return true;
    char *const document = export(report);
    const bool is_written = file_write(path, document, strlen(document), error);
    free(document);
    return is_written;
}

static void withdraw(const char *path, report_exporter *export)
{
    if (path && file_is_replaceable(path) && export_is_report_file(path) &&
        !report_files_write(path, export, &(struct report){.incomplete = true}, NULL))
        remove(path);
}

static void read_paths(struct options *options, int argc, char *const *argv)
{
    struct error unwanted;
    for (int i = 0; i < argc && strcmp(argv[i], "--") != 0; i++) {
        const struct flag *const flag = flags_find(options_flags, argv[i]);
        if (flag)
            flags_read(flag, options, argc - i, argv + i, &unwanted);
    }
}

void report_files_withdraw(int argc, char *const *argv)
{
    struct options options;
    struct words words = {0};
    options_init(&options);
    words_split(&words, getenv(OPTIONS_VARIABLE) ?: "", NULL);
    read_paths(&options, (int)words.count, words.items);
    read_paths(&options, argc, argv);
    withdraw(options.json_path, export_json);
    withdraw(options.sarif_path, export_sarif);
    words_free(&words);
    options_free(&options);
}

static bool check_report_file(const char *flag, const char *path, const struct options *options,
                              struct error *error)
{
    if (!path)
        return true;
    char *const program = realpath("/proc/thread-self/exe", NULL);
    const bool is_good = report_files_check_output(flag, path, program, error) &&
                         report_files_check_output(flag, path, options->suppressions_path, error) &&
                         file_check_writable(path, error);
    free(program);
    return is_good;
}

bool report_files_check(const struct options *options, struct error *error)
{
    const char *const json = options->json_path, *const sarif = options->sarif_path;
    if (json && sarif && file_is_same(json, sarif))
        return FAIL(error, "--json and --sarif both name %s; give each a file of its own", json);
    return check_report_file("--json", json, options, error) &&
           check_report_file("--sarif", sarif, options, error);
}
