/* A build is named after a digest of all that goes into it. The source is preprocessed every time,
 * so a header that changed, appeared or vanished needs no tracking. An entry arrives by one rename
 * and never changes, so runs share the cache without locks. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "cc/cache.h"
#include "cc/link.h"
#include "cc/refuse_inputs.h"
#include "cc/unit.h"

enum {
    DIGEST_LENGTH = 64,
    MOST_ENTRIES = 256,
    SAFE_SECONDS = 60 * 60, /* an entry used this recently may be about to be loaded */
};

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
}

/* What is in the cache gets run, so nobody else may be able to put anything there. */
static char *private_folder(char *path, struct error *error)
{
    make_folders(path);
    struct stat link, status;
    char *real = realpath(path, NULL);
    bool ok = real && lstat(path, &link) == 0 && stat(real, &status) == 0;
    if (ok && (link.st_uid != geteuid() || status.st_uid != geteuid()))
        ok = FAIL(error, "the build cache '%s' is another user's", path);
    else if (ok && (status.st_mode & (S_IWGRP | S_IWOTH)))
        ok = FAIL(error, "others can write to the build cache '%s'", path);
    else if (!ok || access(real, W_OK | X_OK) != 0 ||
             ((status.st_mode & (S_IRWXG | S_IRWXO)) && chmod(real, S_IRWXU) != 0))
        ok = FAIL(error, "cannot use '%s' as the build cache: %s", path, strerror(errno));
    free(path);
    if (ok)
        return real;
    error_set(error, "%s; remove it, or set XDG_CACHE_HOME to a folder of your own",
              error->message);
    free(real);
    return NULL;
}

static char *cache_folder(struct error *error)
{
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (caches && *caches)
        return private_folder(alloc_format("%s/cuemu", caches), error);
    if (home && *home && access(home, W_OK) == 0)
        return private_folder(alloc_format("%s/.cache/cuemu", home), error);
    return private_folder(alloc_format("/tmp/cuemu-cache-%u", (unsigned)geteuid()), error);
}

static void add_file_stamp(struct text *key, const char *folder, const char *name)
{
    char *path = alloc_format("%s/%s", folder, name);
    struct stat status;
    if (stat(path, &status) == 0)
        text_addf(key, "%s %ju %jd %jd.%ld\n", path, (uintmax_t)status.st_ino,
                  (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
                  status.st_mtim.tv_nsec);
    free(path);
}

static void add_program_stamps(struct text *key, const char *name)
{
    char *folders = alloc_string(strchr(name, '/') ? ".:" : getenv("PATH"));
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));)
        add_file_stamp(key, folder, name);
    free(folders);
}

static void add_request_to_key(const struct build *build, const struct cache_request *request,
                               struct text *key)
{
    static const char *const parts[] = {"bin/cuemu", "lib/cuemu/plugin.so", "lib/cuemu/start.o"};
    static const char *const settings[] = {"GCC_EXEC_PREFIX", "COMPILER_PATH", "LIBRARY_PATH"};
    char *directory = getcwd(NULL, 0);
    text_addf(key, "%s %d %u %s\n", CUEMU_VERSION, request->product, request->arch,
              directory ? directory : "");
    free(directory);
    const struct words *const given = &build->flags->given;
    for (size_t i = 0; i < given->count; i++)
        text_add_bytes(key, given->items[i], strlen(given->items[i]) + 1);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        add_file_stamp(key, build->toolchain->prefix, parts[i]);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        text_addf(key, "%s\n", getenv(settings[i]) ? getenv(settings[i]) : "");
    add_program_stamps(key, build->toolchain->cc);
    add_program_stamps(key, build->toolchain->cxx);
    /* Libraries are found by the linker, so there is no telling whether they have changed. */
    if (build->flags->inputs.count || build->flags->linker.count)
        text_add(key, build->scratch);
}

/* Translated PTX includes only cuemu's own headers, so that it need not be preprocessed. */
static bool add_ptx_to_key(const struct build *build, const struct unit *unit, struct text *key,
                           struct error *error)
{
    static const char *const folders[] = {"", "/device", "/ptx"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char *const folder =
            alloc_format("%s/include/cuemu%s", build->toolchain->prefix, folders[i]);
        DIR *const headers = opendir(folder);
        for (const struct dirent *file; headers && (file = readdir(headers));)
            if (text_ends_with(file->d_name, ".h"))
                add_file_stamp(key, folder, file->d_name);
        if (headers)
            closedir(headers);
        free(folder);
    }
    const struct nvcc_flags *const flags = &unit->ptx_flags;
    text_addf(key, "%s %s %u%s %d\n", unit->source, flags->optimization, flags->arch.number,
              flags->arch.suffix, flags->fmad);
    return file_read_text(unit->stand_in, key, error);
}

static char *entry_path(struct build *build, const struct cache_request *request,
                        const struct unit *unit, const char *cache, struct error *error)
{
    struct text key = {0}, digest = {0};
    add_request_to_key(build, request, &key);
    bool ok = unit->language != LANGUAGE_PTX || add_ptx_to_key(build, unit, &key, error);
    for (size_t i = 0; ok && i < unit->pass_count; i++)
        ok = file_read_text(unit->passes[i].file, &key, error);
    char *key_file = build_file(build, ".key");
    struct words command = {0};
    WORDS_ADD(&command, "b2sum", "--zero", "--length=256", key_file);
    struct process process = {.command = &command, .out = &digest};
    ok = ok && file_write(key_file, text_string(&key), key.length, error) &&
         process_run(&process, error) &&
         (digest.length > DIGEST_LENGTH || FAIL(error, "b2sum gave no digest"));
    char *path = ok ? alloc_format("%s/%.*s%s", cache, DIGEST_LENGTH, digest.data,
                                   build->is_library ? ".so" : "")
                    : NULL;
    words_free(&command);
    free(key_file);
    text_free(&digest);
    text_free(&key);
    return path;
}

struct entry {
    char *path;
    time_t used;
};

static int newest_first(const void *a, const void *b)
{
    time_t first = ((const struct entry *)a)->used, second = ((const struct entry *)b)->used;
    return (first < second) - (first > second);
}

static void drop_old_entries(const char *cache)
{
    DIR *folder = opendir(cache);
    if (!folder)
        return;
    struct entry *entries = NULL;
    size_t count = 0;
    struct stat status;
    for (const struct dirent *file; (file = readdir(folder));)
        if (strspn(file->d_name, "0123456789abcdef") == DIGEST_LENGTH &&
            fstatat(dirfd(folder), file->d_name, &status, 0) == 0)
            *APPEND(entries, count) =
                (struct entry){alloc_format("%s/%s", cache, file->d_name), status.st_atime};
    closedir(folder);
    if (count > MOST_ENTRIES)
        qsort(entries, count, sizeof *entries, newest_first);
    for (size_t i = 0; i < count; i++) {
        if (i >= MOST_ENTRIES && time(NULL) - entries[i].used > SAFE_SECONDS)
            unlink(entries[i].path);
        free(entries[i].path);
    }
    free(entries);
}

/* On the disk before it has its name, or a power cut could leave half an entry for good. */
static bool publish_entry(const char *built, const char *entry, struct error *error)
{
    int file = open(built, O_RDONLY | O_CLOEXEC);
    bool ok = (file >= 0 && fdatasync(file) == 0 && rename(built, entry) == 0) ||
              FAIL(error, "cannot write '%s': %s", entry, strerror(errno));
    if (file >= 0)
        close(file);
    return ok;
}

static bool fill_entry(struct build *build, const struct unit *unit, const char *entry,
                       struct error *error)
{
    char *object = build_file(build, ".o"), *built = build_file(build, ".out");
    struct words inputs = {0};
    words_add(&inputs, object);
    words_add_all(&inputs, &build->flags->inputs);
    bool ok = unit_compile(build, unit, object, object, error) &&
              link_output(build, &inputs, language_is_c(unit->language), built, error) &&
              publish_entry(built, entry, error);
    words_free(&inputs);
    free(built);
    free(object);
    return ok;
}

static bool mark_used(const char *entry)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}};
    return utimensat(AT_FDCWD, entry, times, 0) == 0;
}

static char *find_or_build(struct build *build, const struct cache_request *request,
                           const char *cache, struct error *error)
{
    struct unit unit = {.source = request->source,
                        .language = nvcc_flags_language(build->flags, request->source)};
    if (!unit.language || (request->prototype && unit.language == LANGUAGE_CXX) ||
        request->prototype == PROTOTYPE_DECLARATIONS)
        unit.language = LANGUAGE_CUDA;
    char *entry = NULL;
    const bool is_ptx = unit.language == LANGUAGE_PTX;
    if (unit_prepare(build, &unit, error) && (is_ptx || unit_preprocess(build, &unit, error)))
        entry = entry_path(build, request, &unit, cache, error);
    if (entry && !mark_used(entry)) {
        drop_old_entries(cache);
        if ((is_ptx && !unit_preprocess(build, &unit, error)) ||
            !fill_entry(build, &unit, entry, error)) {
            free(entry);
            entry = NULL;
        }
    }
    unit_free(&unit);
    return entry;
}

static bool check_no_outputs(const struct nvcc_flags *flags, struct error *error)
{
    const char *const asked = flags->goal != GOAL_LINK
                                  ? "-c, -E, -M, -lib and the other flags that choose an output are"
                              : flags->output || flags->output_folder ? "-o and -odir are"
                              : flags->dependencies.count             ? "-MD, -MMD and -MP are"
                              : flags->shared                         ? "-shared is"
                              : flags->coverage                       ? "--coverage is"
                              : flags->embed_gpu                      ? "--gpu is"
                                                                      : NULL;
    return !asked ||
           FAIL(error, "%s for `cuemu cc`: build the file with that, and run the result", asked);
}

char *cache_build(const struct cache_request *request, struct error *error)
{
    struct nvcc_flags flags;
    char *cache = NULL, *entry = NULL;
    if (nvcc_flags_parse(&flags, request->flags, request->flag_count, error) &&
        check_no_outputs(&flags, error) && refuse_inputs_check_file(request->source, error) &&
        (cache = cache_folder(error))) {
        arch_override(&flags.arch, request->arch);
        if (request->is_unoptimized && !flags.optimization)
            flags.optimization = alloc_string("-O0");
        /* Quiet, so that a run prints the same whether or not it had to build. */
        struct build build = {.flags = &flags,
                              .is_library = request->product == CACHE_LIBRARY,
                              .device_only = request->product == CACHE_LIBRARY,
                              .quiet = true,
                              .silent = request->is_attempt,
                              .instantiate = request->instantiate,
                              .ptx_kernel = request->ptx_kernel,
                              .prototype = request->prototype};
        if (build_begin(&build, cache, error))
            entry = find_or_build(&build, request, cache, error);
        build_end(&build);
    }
    free(cache);
    nvcc_flags_free(&flags);
    return entry;
}
