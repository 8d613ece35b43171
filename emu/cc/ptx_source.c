#include "cc/ptx_source.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "cc/line_markers.h"
#include "ptx/file.h"

enum {
    MOST_FILE_MIB = 256,
    MOST_SECONDS = 120,
    MOST_MEMORY_GIB = 4,
    MOST_OUTPUT_GIB = 1,
    /* Of C. The time that optimizing takes grows faster than the function. */
    LARGEST_OPTIMIZED_BYTES = 1 << 20,
};

#define LIMITER "prlimit"

static bool check_is_text(const char *path, const char *bytes, size_t size, struct error *error)
{
    if (text_starts_with(bytes, "\xff\xfe") || text_starts_with(bytes, "\xfe\xff"))
        return FAIL(error, "%s is UTF-16 text, which no GPU driver reads; save it as UTF-8", path);
    const char *const zero = memchr(bytes, '\0', size);
    if (!zero)
        return true;
    unsigned line = 1;
    for (const char *at = bytes; at < zero; at++)
        line += *at == '\n';
    return FAIL(
        error,
        "%s:%u: a zero byte: this is no text, and PTX is taken only as text, as `nvcc -ptx` "
        "writes it",
        path, line);
}

bool ptx_source_read(const char *path, struct text *text, struct error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL(error, "cannot read '%s': %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(error, "'%s' is not a regular file", path);
    if (status.st_size >> 20 >= MOST_FILE_MIB)
        return FAIL(error, "%s is too large: a PTX file must be under %d MiB", path, MOST_FILE_MIB);
    size_t size;
    char *const bytes = file_read(path, &size, error);
    if (!bytes)
        return false;
    while (size > 0 && bytes[size - 1] == '\0')
        size--;
    const size_t start = text_starts_with(bytes, byte_order_mark) ? strlen(byte_order_mark) : 0;
    const bool ok = check_is_text(path, bytes, size, error);
    if (ok)
        text_add_bytes(text, bytes + start, size - start);
    free(bytes);
    return ok;
}

static bool translate_file(struct ptx_file file, struct ptx_translation *translation,
                           struct arch *target, struct error *error)
{
    struct text text = {0};
    bool ok = ptx_source_read(file.path, &text, error);
    file.text = text_string(&text);
    file.length = text.length;
    ok = ok && ptx_translate_file(&file, translation, error);
    text_free(&text);
    if (!ok)
        return false;
    struct arch_choice choice = {0};
    arch_offer(&choice, translation->target);
    return arch_choose(&choice, target, error) ||
           FAIL(error, "%s: .target: %s", file.path, error->message);
}

static bool collect_kernel(const char *symbol, void *kernels)
{
    words_add(kernels, symbol);
    return false;
}

bool ptx_source_survey(const char *path, struct words *kernels, struct arch *target,
                       struct error *error)
{
    const struct ptx_file file = {.path = path, .wants_kernel = collect_kernel, .context = kernels};
    struct ptx_translation translation = {0};
    struct arch unwanted;
    const bool ok = translate_file(file, &translation, target ? target : &unwanted, error);
    text_free(&translation.source);
    return ok;
}

/* nvcc records absolute paths, where the user knows a file by the name that was typed. */
static char *shortened(const char *path)
{
    char *const folder = getcwd(NULL, 0);
    const size_t length = folder ? strlen(folder) : 0;
    const bool is_inside = folder && text_starts_with(path, folder) && path[length] == '/';
    free(folder);
    return alloc_string(is_inside ? path + length + 1 : path);
}

/* A tree that has moved keeps its shape, so the longest end of the old path comes first. */
static char *locate_source(const char *named, const void *ptx_path)
{
    const char *const path = ptx_path;
    if (strcmp(named, path) == 0)
        return alloc_string(path);
    if (access(named, R_OK) == 0)
        return shortened(named);
    const int folder_length = (int)(basename(path) - path);
    for (const char *end = named; *end; end += strcspn(end, "/\\")) {
        end += strspn(end, "/\\");
        char *const beside = alloc_format("%.*s%s", folder_length, path, end);
        if (*end && access(beside, R_OK) == 0)
            return beside;
        free(beside);
    }
    return alloc_string(named);
}

static bool is_chosen_kernel(const char *symbol, void *chosen)
{
    return !chosen || strcmp(symbol, chosen) == 0;
}

/* As a driver does, this compiles PTX for any later GPU, unless its target has a suffix. */
static bool choose_arch(const char *path, struct arch target, struct arch asked, struct arch *arch,
                        struct error *error)
{
    *arch = target;
    arch_override(arch, asked.number);
    const unsigned last = target.suffix[0] == 'a'   ? target.number
                          : target.suffix[0] == 'f' ? target.number / 10 * 10 + 9
                                                    : UINT32_MAX;
    return (arch->number >= target.number && arch->number <= last) ||
           FAIL(error,
                "%s is for sm_%u%s, so a GPU of capability %u.%u cannot run it; make the PTX with "
                "-arch=sm_%u",
                path, target.number, target.suffix, arch->number / 10, arch->number % 10,
                arch->number);
}

bool ptx_source_translate(const struct build *build, const char *path, struct text *source,
                          struct nvcc_flags *flags, struct error *error)
{
    const struct nvcc_flags *const given = build->flags;
    const struct ptx_file file = {
        .path = path, .wants_kernel = is_chosen_kernel, .context = (void *)build->ptx_kernel};
    struct ptx_translation translation = {0};
    struct arch target;
    const bool ok = translate_file(file, &translation, &target, error);
    *source = translation.source;
    line_markers_rename(source, locate_source, path);
    char *const usual_level = source->length <= LARGEST_OPTIMIZED_BYTES ? "-O1" : "-O0";
    *flags = (struct nvcc_flags){
        .optimization = given->optimization ? given->optimization : usual_level,
        .device_debug = given->device_debug,
        .fmad = given->fmad && !translation.is_debug,
        .coverage = given->coverage,
    };
    return ok && choose_arch(path, target, given->arch, &flags->arch, error);
}

static uintmax_t within_own_limit(int resource, rlim_t wanted)
{
    struct rlimit own;
    return getrlimit(resource, &own) == 0 ? MIN(own.rlim_cur, wanted) : wanted;
}

void ptx_source_add_limits(struct words *command)
{
    words_add(command, "-wrapper");
    words_addf(command, LIMITER ",--core=0:,--cpu=%ju:,--as=%ju:,--fsize=%ju:",
               within_own_limit(RLIMIT_CPU, MOST_SECONDS),
               within_own_limit(RLIMIT_AS, (rlim_t)MOST_MEMORY_GIB << 30),
               within_own_limit(RLIMIT_FSIZE, (rlim_t)MOST_OUTPUT_GIB << 30));
}

static bool is_limited(const struct words *command)
{
    for (size_t i = 0; i < command->count; i++)
        if (text_starts_with(command->items[i], LIMITER ","))
            return true;
    return false;
}

bool ptx_source_check_messages(const struct process *process, struct error *error)
{
    const char *const said = text_string(process->err);
    const bool hit_limit = strstr(said, strsignal(SIGXCPU)) || strstr(said, strsignal(SIGXFSZ)) ||
                           strstr(said, "out of memory") || strstr(said, "memory exhausted");
    return !hit_limit || !is_limited(process->command) ||
           FAIL(error,
                "%s: it needs more time, memory or disk than a PTX file gets (at most %d seconds, "
                "%d GiB and %d GiB). Choose one kernel with --kernel, or add -O0",
                error->message, MOST_SECONDS, MOST_MEMORY_GIB, MOST_OUTPUT_GIB);
}
