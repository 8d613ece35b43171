/* diff.c - `cuemu diff`: two saved buffers, or two folders of them. */
#include "cli/commands.h"

#include "base/alloc.h"
#include "data/difference.h"
#include "data/file.h"
#include "job/request.h"
#include "session/message.h"
#include "session/session.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "usage: cuemu diff A B [--rtol R] [--atol A] [--ulp N]\n"
    "\n"
    "Compares two saved buffers, or two folders of them as --save-all writes them. A value of A\n"
    "passes if |A - B| <= atol + rtol * |B|, or if it is within N ULP. The default is exact.\n"
    "\n"
    "  cuemu run kernel.so --grid 8 --block 256 --device gpu --save-all gpu    where the GPU is\n"
    "  cuemu run kernel.so --grid 8 --block 256 --save-all emulator            here\n"
    "  cuemu diff gpu emulator\n";

struct diff {
    const char *paths[2];
    struct tolerance tolerance;
    size_t compared, differing;
    struct text report;
};

/* A file without a type is read as the other's, so that the float 0.1 equals its own text. */
static bool load_pair(const char *const paths[2], struct array arrays[2], struct error *error)
{
    size_t first = !data_has_own_type(paths[0]) && data_has_own_type(paths[1]), second = !first;
    if (!data_load(paths[first], NULL, &arrays[first], error))
        return false;
    bool borrows = data_has_own_type(paths[first]) && !data_has_own_type(paths[second]);
    return data_load(paths[second], borrows ? &arrays[first].layout : NULL, &arrays[second], error);
}

static bool diff_files(struct diff *diff, const char *const paths[2], struct error *error)
{
    struct array arrays[2] = {0};
    bool ok = load_pair(paths, arrays, error);
    if (ok) {
        const char *file = basename(paths[0]), *dot = strrchr(file, '.');
        char *name = alloc_format("%.*s", (int)(dot ? dot - file : (int)strlen(file)), file);
        struct difference difference = {.name = name,
                                        .actual = &arrays[0],
                                        .reference = &arrays[1],
                                        .actual_label = diff->paths[0],
                                        .reference_label = diff->paths[1]};
        diff->compared++;
        diff->differing += !difference_measure(&difference, &diff->tolerance);
        difference_format(&difference, NULL, &diff->report);
        free(name);
    }
    array_free(&arrays[0]);
    array_free(&arrays[1]);
    return ok;
}

/* Each file is compared when the first folder lists it; the second can only add those it alone has.
 */
static bool diff_entry(struct diff *diff, size_t side, const char *file, struct error *error)
{
    char *first = alloc_format("%s/%s", diff->paths[0], file);
    char *second = alloc_format("%s/%s", diff->paths[1], file);
    bool ok = true;
    if (access(side == 0 ? second : first, F_OK) != 0) {
        text_addf(&diff->report, "%s: only in %s\n", file, diff->paths[side]);
        diff->compared++;
        diff->differing++;
    } else if (side == 0) {
        ok = diff_files(diff, (const char *const[]){first, second}, error);
    }
    free(first);
    free(second);
    return ok;
}

static int is_data_file(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && data_has_format(entry->d_name);
}

static bool diff_folder(struct diff *diff, size_t side, struct error *error)
{
    struct dirent **entries;
    int count = scandir(diff->paths[side], &entries, is_data_file, alphasort);
    if (count < 0)
        return FAIL(error, "cannot list '%s': %s", diff->paths[side], strerror(errno));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok && diff_entry(diff, side, entries[i]->d_name, error);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool diff_paths(struct diff *diff, struct error *error)
{
    bool is_folder[2];
    for (size_t side = 0; side < 2; side++) {
        struct stat facts;
        bool exists = stat(diff->paths[side], &facts) == 0;
        if (!exists && !data_exists(diff->paths[side]))
            return FAIL(error, "cannot read '%s': %s", diff->paths[side], strerror(errno));
        is_folder[side] = exists && S_ISDIR(facts.st_mode);
    }
    if (is_folder[0] != is_folder[1])
        return FAIL(error, "'%s' is a folder and '%s' is not; give two files or two folders",
                    diff->paths[is_folder[1]], diff->paths[is_folder[0]]);
    if (!is_folder[0])
        return diff_files(diff, diff->paths, error);
    return diff_folder(diff, 0, error) && diff_folder(diff, 1, error) &&
           (diff->compared ||
            FAIL(error, "neither '%s' nor '%s' holds a saved buffer; --save-all writes them",
                 diff->paths[0], diff->paths[1]));
}

static bool read_arguments(struct diff *diff, int argc, char **argv, struct error *error)
{
    size_t count = 0;
    for (int i = 1; i < argc;) {
        const struct flag *const flag = flags_find(request_tolerance_flags, argv[i]);
        if (!flag && argv[i][0] == '-')
            return FAIL(error, "diff has no option '%.*s'; it takes --rtol, --atol and --ulp",
                        (int)strcspn(argv[i], "="), argv[i]);
        const int taken = flag ? flags_read(flag, &diff->tolerance, argc - i, argv + i, error) : 1;
        if (taken == 0)
            return false;
        if (!flag && count++ < 2)
            diff->paths[count - 1] = argv[i];
        i += taken;
    }
    return count == 2 || FAIL(error, "diff takes two files or two folders: cuemu diff A B");
}

int diff_command(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return fputs(usage, stdout) < 0 ? EXIT_TROUBLE : EXIT_CLEAN;
    struct diff diff = {0};
    struct error error;
    bool ok = read_arguments(&diff, argc, argv, &error) && diff_paths(&diff, &error);
    if (ok && diff.differing)
        text_addf(&diff.report, "cuemu: %zu of %zu buffer%s differ%s\n", diff.differing,
                  diff.compared, text_plural(diff.compared), diff.differing == 1 ? "s" : "");
    else if (ok)
        text_addf(&diff.report, "cuemu: %zu buffer%s agree%s\n", diff.compared,
                  text_plural(diff.compared), diff.compared == 1 ? "s" : "");
    message_print(text_string(&diff.report));
    text_free(&diff.report);
    if (!ok)
        return message_trouble("%s", error.message);
    return diff.differing ? EXIT_FINDINGS : EXIT_CLEAN;
}
