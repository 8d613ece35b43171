#include "data/file.h"

#include "base/alloc.h"
#include "base/file.h"
#include "data/mat.h"
#include "data/npy.h"
#include "data/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum format { FORMAT_NONE, FORMAT_NPY, FORMAT_TEXT, FORMAT_MAT, FORMAT_RAW };

static const struct suffix {
    const char *text;
    enum format format;
    char separator;
} suffixes[] = {
    {".npy", FORMAT_NPY, 0},    {".csv", FORMAT_TEXT, ','}, {".tsv", FORMAT_TEXT, '\t'},
    {".txt", FORMAT_TEXT, ' '}, {".mat", FORMAT_MAT, 0},    {".bin", FORMAT_RAW, 0},
    {".raw", FORMAT_RAW, 0},
};

enum { SUFFIX_LENGTH = 4 };

struct location {
    char *path;
    const char *part; /* the variable or the column after a colon; else NULL */
    const struct suffix *suffix;
};

static const struct suffix *suffix_before(const char *path, size_t length)
{
    for (size_t i = 0; length >= SUFFIX_LENGTH && i < COUNT_OF(suffixes); i++)
        if (strncasecmp(path + length - SUFFIX_LENGTH, suffixes[i].text, SUFFIX_LENGTH) == 0)
            return &suffixes[i];
    return NULL;
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

/* A file's name and a heading may both have colons, so the first split that gives a file wins. */
static bool split_at_colon(const char *path, struct location *location)
{
    *location = (struct location){0};
    for (const char *colon = strchr(path, ':'); colon; colon = strchr(colon + 1, ':')) {
        const struct suffix *suffix = suffix_before(path, colon - path);
        char *file = suffix ? alloc_format("%.*s", (int)(colon - path), path) : NULL;
        if (!file || (!is_file(file) && strchr(colon, '/'))) {
            free(file);
            continue;
        }
        free(location->path);
        *location = (struct location){.path = file, .part = colon + 1, .suffix = suffix};
        if (is_file(file))
            break;
    }
    return location->path != NULL;
}

static bool locate(const char *path, struct location *location, struct error *error)
{
    const struct suffix *suffix = suffix_before(path, strlen(path));
    if (!is_file(path) && split_at_colon(path, location)) {
        if (location->suffix->format == FORMAT_MAT && !*location->part)
            location->part = NULL;
        if (!suffix || is_file(location->path))
            return true;
        free(location->path);
    }
    *location = (struct location){.path = suffix ? alloc_string(path) : NULL, .suffix = suffix};
    return suffix || FAIL(error,
                          "the name '%s' does not tell the format; it must end in .npy, .csv, "
                          ".tsv, .txt, .mat or .bin (raw bytes)",
                          path);
}

static bool locate_destination(const char *path, struct location *location, struct error *error)
{
    return locate(path, location, error) &&
           (!location->part || location->suffix->format == FORMAT_MAT ||
            FAIL(error, "cannot write %s: only a .mat file is saved by parts", path));
}

bool data_exists(const char *path)
{
    struct location location = {0};
    bool exists = is_file(path) || (locate(path, &location, NULL) && is_file(location.path));
    free(location.path);
    return exists;
}

bool data_has_own_type(const char *path)
{
    struct location location = {0};
    bool has_type = locate(path, &location, NULL) && location.suffix->format != FORMAT_TEXT &&
                    location.suffix->format != FORMAT_RAW;
    free(location.path);
    return has_type;
}

bool data_has_format(const char *path)
{
    struct location location = {0};
    bool known = locate_destination(path, &location, NULL);
    free(location.path);
    return known;
}

/* On success the array has taken the bytes. */
static bool raw_read(char *bytes, size_t size, const struct layout *layout, struct array *array,
                     struct error *error)
{
    if (size >= 6 && memcmp(bytes, "\x93NUMPY", 6) == 0)
        return FAIL(error, "it is a .npy file, whose header would be taken for data; name it .npy");
    if (layout && size % layout->size != 0)
        return FAIL(error, "its %zu bytes are no whole number of %s, which has %zu", size,
                    layout->name, layout->size);
    *array = (struct array){.layout = layout ? layout_copy(layout) : layout_of_scalar(SCALAR_U8),
                            .count = layout ? size / layout->size : size};
    array->bytes = (unsigned char *)bytes;
    return true;
}

static bool load(const struct location *location, const struct layout *layout, struct array *array,
                 struct error *error)
{
    const char *path = location->path;
    enum format format = location->suffix->format;
    if (format == FORMAT_MAT)
        return mat_read(path, location->part, layout, array, error) ||
               FAIL(error, "%s: %s", path, error->message);
    if (location->part && format != FORMAT_TEXT)
        return FAIL(error, "%s: a column can be chosen only in a .csv, .tsv or .txt file", path);
    struct stat status;
    if (stat(path, &status) == 0 && (uint64_t)status.st_size > 2 * MAX_ARRAY_BYTES)
        return FAIL(error, "%s is too large: a buffer has at most %" PRIu64 " GiB", path,
                    MAX_ARRAY_BYTES >> 30);
    size_t size;
    char *bytes = file_read(path, &size, error);
    if (!bytes)
        return false;
    bool ok = format == FORMAT_NPY ? npy_read(bytes, size, layout, array, error)
              : format == FORMAT_TEXT
                  ? table_read(bytes, size, location->part, layout, array, error)
                  : raw_read(bytes, size, layout, array, error);
    if (!ok || format != FORMAT_RAW)
        free(bytes);
    return ok || FAIL(error, "%s: %s", path, error->message);
}

static data_note_handler *note_handler;

void data_on_note(data_note_handler *handler)
{
    note_handler = handler;
}

bool data_load(const char *path, const struct layout *layout, struct array *array,
               struct error *error)
{
    *array = (struct array){0};
    struct location location = {0};
    struct error reason;
    bool ok = locate(path, &location, &reason) && load(&location, layout, array, &reason);
    free(location.path);
    if (ok && array->note && note_handler)
        note_handler(path, array->note);
    return ok || FAIL(error, "%s", reason.message);
}

/* "p.data" becomes "p_data". */
static char *matlab_name(const char *name)
{
    char *copy = alloc_format("%s%s", isalpha((unsigned char)name[0]) ? "" : "x", name);
    for (char *at = copy; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    return copy;
}

static bool save_mat(const struct file_writer *writer, const char *name, const struct array *array,
                     struct error *error)
{
    if (!writer->temporary)
        return FAIL(error, "cannot write %s: a .mat file must be a regular file", writer->path);
    char *variable = matlab_name(name);
    struct error reason;
    bool ok = mat_write(writer->temporary, writer->path, variable, array, &reason);
    free(variable);
    return ok || FAIL(error, "cannot write %s: %s", writer->path, reason.message);
}

static bool save(const struct location *location, const char *name, const struct array *array,
                 struct error *error)
{
    struct file_writer writer;
    if (!file_begin(&writer, location->path, error))
        return false;
    enum format format = location->suffix->format;
    if (format == FORMAT_NPY)
        npy_write(writer.stream, array);
    if (format == FORMAT_TEXT)
        table_write(writer.stream, array, location->suffix->separator);
    if (format == FORMAT_RAW && array->count > 0)
        fwrite(array->bytes, 1, array_size(array), writer.stream);
    if (format == FORMAT_MAT &&
        !save_mat(&writer, location->part ? location->part : name, array, error)) {
        file_abandon(&writer);
        return false;
    }
    return file_commit(&writer, error);
}

bool data_save(const char *path, const char *name, const struct array *array, struct error *error)
{
    struct location location = {0};
    bool ok = locate_destination(path, &location, error) && save(&location, name, array, error);
    free(location.path);
    return ok;
}

bool data_save_snapshot(const char *path, const struct array *array, struct error *error)
{
    struct file_writer writer;
    if (!file_begin(&writer, path, error))
        return false;
    npy_write(writer.stream, array);
    npy_write_unwritten(writer.stream, array);
    return file_commit(&writer, error);
}

bool data_check_destination(const char *path, struct error *error)
{
    struct location location = {0};
    bool ok = locate_destination(path, &location, error) &&
              file_check_writable(location.path, error) &&
              (location.suffix->format != FORMAT_MAT || mat_available(error));
    free(location.path);
    return ok;
}
