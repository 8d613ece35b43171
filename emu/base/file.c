#include "base/file.h"

#include "base/alloc.h"
#include "base/bulk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A regular file's size is only a first guess, since it may be growing. */
static char *read_stream(FILE *stream, size_t *size)
{
    struct stat status;
    const bool is_sized = fstat(fileno(stream), &status) == 0 && status.st_size > 0;
    size_t room = is_sized ? (size_t)status.st_size + 1 : 1 << 16;
    char *data = bulk_allocate(room + 1);
    if (data)
        bulk_expect_dense_use(data, room);
    for (*size = 0; data;) {
        *size += fread(data + *size, 1, room - *size, stream);
        if (ferror(stream))
            break;
        if (*size < room) {
            data[*size] = '\0';
            return data;
        }
        char *const grown = realloc(data, (room *= 2) + 1);
        if (!grown)
            break;
        data = grown;
    }
    free(data);
    return NULL;
}

char *file_read(const char *path, size_t *size, struct error *error)
{
    size_t length = 0;
    FILE *const stream = fopen(path, "rbe");
    char *const data = stream ? read_stream(stream, &length) : NULL;
    if (!data)
        error_set(error, "cannot read %s: %s", path, strerror(errno));
    if (stream)
        fclose(stream);
    if (size)
        *size = length;
    return data;
}

bool file_read_text(const char *path, struct text *text, struct error *error)
{
    size_t size = 0;
    char *const bytes = file_read(path, &size, error);
    if (!bytes)
        return false;
    text_add_bytes(text, bytes, size);
    free(bytes);
    return true;
}

static int folder_length(const char *path)
{
    const char *const slash = strrchr(path, '/');
    return slash ? (int)(slash - path + 1) : 0;
}

/* Creates a file, or names the writer's nameless one. The name is short and new, so that it fits
 * any folder and two writers never share it. Returns what open or linkat does. */
static int take_name(struct file_writer *writer)
{
    static atomic_uint serial;
    for (;;) {
        char *const name = alloc_format("%.*s.cuemu-%ld-%u.tmp", folder_length(writer->path),
                                        writer->path, (long)getpid(), atomic_fetch_add(&serial, 1));
        const int result =
            writer->is_nameless
                ? linkat(AT_FDCWD, writer->temporary, AT_FDCWD, name, AT_SYMLINK_FOLLOW)
                : open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (result >= 0) {
            free(writer->temporary);
            writer->temporary = name;
            writer->is_nameless = false;
            return result;
        }
        free(name);
        if (errno != EEXIST)
            return -1;
    }
}

/* Where the file system allows, the file has no name until it is whole, so that a process which is
 * killed leaves nothing behind. */
static int create_beside(struct file_writer *writer)
{
    char *const folder = alloc_format("%.*s.", folder_length(writer->path), writer->path);
    const int descriptor = access("/proc/thread-self/fd", F_OK) == 0
                               ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
                               : -1;
    free(folder);
    if (descriptor < 0)
        return take_name(writer);
    writer->temporary = alloc_format("/proc/thread-self/fd/%d", descriptor);
    writer->is_nameless = true;
    return descriptor;
}

/* Standard output or error, if the file is one of them: replacing it would lose what they hold. */
static int own_descriptor(const struct stat *file)
{
    struct stat own;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &own) == 0 && own.st_dev == file->st_dev &&
            own.st_ino == file->st_ino)
            return descriptor;
    return -1;
}

static int open_target(struct file_writer *writer)
{
    struct stat old;
    if (stat(writer->path, &old) != 0)
        return errno == ENOENT && *writer->path ? create_beside(writer) : -1;
    const int own = own_descriptor(&old);
    if (own >= 0) {
        fflush(stdout);
        return fcntl(own, F_DUPFD_CLOEXEC, 0);
    }
    if (!S_ISREG(old.st_mode))
        return open(writer->path, O_WRONLY | O_CLOEXEC);
    char *const real = access(writer->path, W_OK) == 0 ? realpath(writer->path, NULL) : NULL;
    if (!real)
        return -1;
    free(writer->path);
    writer->path = real;
    const int descriptor = create_beside(writer);
    if (descriptor >= 0)
        fchmod(descriptor, old.st_mode & ALLPERMS);
    return descriptor;
}

bool file_begin(struct file_writer *writer, const char *path, struct error *error)
{
    *writer = (struct file_writer){.path = alloc_string(path)};
    const int descriptor = open_target(writer);
    writer->stream = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    if (writer->stream)
        return true;
    error_set(error, "cannot write %s: %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    file_abandon(writer);
    return false;
}

void file_abandon(struct file_writer *writer)
{
    if (writer->stream)
        fclose(writer->stream);
    if (writer->temporary && !writer->is_nameless)
        unlink(writer->temporary);
    free(writer->temporary);
    free(writer->path);
    *writer = (struct file_writer){0};
}

bool file_commit(struct file_writer *writer, struct error *error)
{
    bool done = fflush(writer->stream) == 0 && !ferror(writer->stream) &&
                (!writer->is_nameless || take_name(writer) == 0);
    done = fclose(writer->stream) == 0 && done;
    writer->stream = NULL;
    done = done && (!writer->temporary || rename(writer->temporary, writer->path) == 0);
    if (done) {
        free(writer->temporary);
        writer->temporary = NULL;
    } else {
        error_set(error, "cannot write %s: %s", writer->path, strerror(errno));
    }
    file_abandon(writer);
    return done;
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *error)
{
    struct file_writer writer;
    if (!file_begin(&writer, path, error))
        return false;
    if (size)
        fwrite(bytes, 1, size, writer.stream);
    return file_commit(&writer, error);
}

bool file_check_writable(const char *path, struct error *error)
{
    /* Opening a pipe and closing it again would end its reader. */
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return true;
    struct file_writer writer;
    if (!file_begin(&writer, path, error))
        return false;
    file_abandon(&writer);
    return true;
}

/* The path with its folder resolved, for a file that need not exist. */
static char *resolve_folder(const char *path)
{
    char *const folder = alloc_format("%.*s.", folder_length(path), path);
    char *const real = realpath(folder, NULL);
    char *const whole = alloc_format("%s/%s", real ? real : folder, path + folder_length(path));
    free(real);
    free(folder);
    return whole;
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return first.st_dev == second.st_dev && first.st_ino == second.st_ino &&
               file_is_replaceable(a);
    char *const whole_a = resolve_folder(a), *const whole_b = resolve_folder(b);
    const bool is_same = strcmp(whole_a, whole_b) == 0;
    free(whole_a);
    free(whole_b);
    return is_same;
}

bool file_has_extension(const char *path, const char *extension)
{
    const char *const dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool file_is_replaceable(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 || (S_ISREG(status.st_mode) && own_descriptor(&status) < 0);
}
