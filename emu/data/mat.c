#include "data/mat.h"

#ifdef CUEMU_MATIO

#include "base/alloc.h"
#include "data/binary_records.h"

#include <dlfcn.h>
#include <errno.h>
#include <matio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MATIO_FUNCTIONS(X)                                                                         \
    X(Mat_LogInitFunc)                                                                             \
    X(Mat_Open)                                                                                    \
    X(Mat_CreateVer)                                                                               \
    X(Mat_Close)                                                                                   \
    X(Mat_VarReadNextInfo)                                                                         \
    X(Mat_VarReadNext)                                                                             \
    X(Mat_VarRead)                                                                                 \
    X(Mat_VarCreate)                                                                               \
    X(Mat_VarWrite)                                                                                \
    X(Mat_VarFree)

#define DECLARE(name) __typeof__(name) *(name);
#define LOOK_UP(name) found = found && (matio.name = dlsym(handle, #name)) != NULL;

static struct {
    MATIO_FUNCTIONS(DECLARE)
    bool is_loaded;
    /* It tells of a damaged file only through its log, and may return part of the data. */
    char complaint[256];
} matio;

static const struct {
    enum matio_classes class;
    enum matio_types type;
    enum scalar scalar;
} classes[] = {
    {MAT_C_DOUBLE, MAT_T_DOUBLE, SCALAR_F64}, {MAT_C_SINGLE, MAT_T_SINGLE, SCALAR_F32},
    {MAT_C_INT8, MAT_T_INT8, SCALAR_I8},      {MAT_C_UINT8, MAT_T_UINT8, SCALAR_U8},
    {MAT_C_INT16, MAT_T_INT16, SCALAR_I16},   {MAT_C_UINT16, MAT_T_UINT16, SCALAR_U16},
    {MAT_C_INT32, MAT_T_INT32, SCALAR_I32},   {MAT_C_UINT32, MAT_T_UINT32, SCALAR_U32},
    {MAT_C_INT64, MAT_T_INT64, SCALAR_I64},   {MAT_C_UINT64, MAT_T_UINT64, SCALAR_U64},
};

static void keep_complaint(int level, char *message)
{
    if (level <= MATIO_LOG_LEVEL_WARNING && !matio.complaint[0])
        snprintf(matio.complaint, sizeof matio.complaint, "%s", message);
}

bool mat_available(struct error *error)
{
    matio.complaint[0] = '\0';
    if (matio.is_loaded)
        return true;
    void *handle = dlopen(CUEMU_MATIO, RTLD_LAZY | RTLD_LOCAL);
    bool found = handle != NULL;
    MATIO_FUNCTIONS(LOOK_UP)
    if (!found)
        return FAIL(error, ".mat files need the matio library (Debian: libmatio-dev): %s",
                    dlerror());
    /* The message is const in later releases only, and GCC 14 refuses a mismatch. */
    matio.Mat_LogInitFunc("cuemu", (void *)keep_complaint);
    matio.is_loaded = true;
    return true;
}

static bool damaged(struct error *error)
{
    return FAIL(error, "it is damaged or cut short (%s)",
                matio.complaint[0] ? matio.complaint : "a variable lacks its data");
}

/* matio makes up what is missing from a file of versions 5 to 7, which is a header and then
 * variables that each begin with their type and size. */
static bool is_cut_short(FILE *stream)
{
    char header[128];
    struct stat status;
    if (fread(header, sizeof header, 1, stream) != 1 || fstat(fileno(stream), &status) != 0)
        return false;
    bool is_swapped = memcmp(header + 124, "\1\0MI", 4) == 0;
    if (!is_swapped && memcmp(header + 124, "\0\1IM", 4) != 0)
        return false;
    off_t at = sizeof header;
    for (uint32_t tag[2]; pread(fileno(stream), tag, sizeof tag, at) == sizeof tag;)
        at += (off_t)sizeof tag + (is_swapped ? __builtin_bswap32(tag[1]) : tag[1]);
    return at > status.st_size;
}

/* Opens a file that begins as versions 4 to 7.3 do. */
static mat_t *open_file(const char *path, struct error *error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        error_set(error, "%s", strerror(errno));
        return NULL;
    }
    int first = ungetc(getc(stream), stream);
    bool is_whole = !is_cut_short(stream);
    fclose(stream);
    if (!is_whole) {
        damaged(error);
        return NULL;
    }
    mat_t *file = first == '#' || first == 'O' ? NULL : matio.Mat_Open(path, MAT_ACC_RDONLY);
    if (!file)
        error_set(error, "it is not in MATLAB's binary format; in Octave, save it with `save -v7`");
    return file;
}

/* The name of the variable to read, for the caller to free. */
static char *choose_variable(mat_t *file, const char *wanted, struct error *error)
{
    struct text names = {0};
    size_t count = 0;
    bool found = false;
    for (matvar_t *each; !found && (each = matio.Mat_VarReadNextInfo(file));) {
        if (each->name && each->name[0]) {
            found = wanted && strcmp(wanted, each->name) == 0;
            text_addf(&names, "%s%s", count++ ? ", " : "", each->name);
        }
        matio.Mat_VarFree(each);
    }
    char *name = NULL;
    if (found || (!wanted && count == 1))
        name = alloc_string(found ? wanted : names.data);
    else if (matio.complaint[0])
        damaged(error);
    else if (count == 0)
        error_set(error, "it has no variables");
    else if (wanted)
        error_set(error, "it has no variable '%s', only %s", wanted, names.data);
    else
        error_set(error, "it has several variables (%s); choose one as FILE.mat:NAME", names.data);
    text_free(&names);
    return name;
}

static unsigned char *interleave(const mat_complex_split_t *parts, size_t count, size_t size)
{
    unsigned char *pairs = parts->Re && parts->Im ? calloc(count, 2 * size) : NULL;
    for (size_t i = 0; pairs && i < count; i++) {
        memcpy(pairs + 2 * i * size, (const char *)parts->Re + i * size, size);
        memcpy(pairs + (2 * i + 1) * size, (const char *)parts->Im + i * size, size);
    }
    return pairs;
}

static bool convert(const matvar_t *variable, const struct layout *layout, struct array *array,
                    struct error *error)
{
    size_t kind = 0;
    while (kind < COUNT_OF(classes) && classes[kind].class != variable->class_type)
        kind++;
    if (kind == COUNT_OF(classes) || variable->rank > BINARY_MAX_RANK)
        return FAIL(error, "'%s' is no full numeric array; save one, with full() or double()",
                    variable->name);
    enum scalar scalar = classes[kind].scalar;
    size_t size = scalar_size(scalar), parts = variable->isComplex ? 2 : 1;
    struct binary_field fields[] = {{.name = parts == 2 ? "x" : "", .scalar = scalar},
                                    {.name = "y", .scalar = scalar, .offset = size}};
    struct binary_records records = {.bytes = variable->data,
                                     .record_size = parts * size,
                                     .fields = fields,
                                     .field_count = parts,
                                     .is_complex = parts == 2};
    for (int i = variable->rank; i-- > 0;)
        records.shape[records.rank++] = variable->dims[i];
    uint64_t count = binary_records_count(&records);
    if (count > 0 && (!variable->data || variable->nbytes / size < count))
        return damaged(error);
    unsigned char *pairs = NULL;
    if (records.is_complex && count > 0) {
        records.bytes = pairs = interleave(variable->data, count, size);
        if (!pairs)
            return FAIL(error, "out of memory");
    }
    bool ok = binary_records_convert(&records, layout, array, error);
    free(pairs);
    return ok;
}

bool mat_read(const char *path, const char *variable, const struct layout *layout,
              struct array *array, struct error *error)
{
    *array = (struct array){0};
    mat_t *file = mat_available(error) ? open_file(path, error) : NULL;
    if (!file)
        return false;
    char *name = choose_variable(file, variable, error);
    matvar_t *found = name ? matio.Mat_VarRead(file, name) : NULL;
    bool ok = name && (found && !matio.complaint[0] ? convert(found, layout, array, error)
                                                    : damaged(error));
    matio.Mat_VarFree(found);
    matio.Mat_Close(file);
    free(name);
    return ok;
}

/* The row of `classes` that holds every field's values. */
static size_t class_for(const struct layout *layout)
{
    enum scalar scalar = layout->field_count ? layout->fields[0].scalar : SCALAR_F64;
    for (size_t i = 1; i < layout->field_count; i++)
        if (layout->fields[i].scalar != scalar)
            return 0;
    scalar = scalar_is_float(scalar) && scalar != SCALAR_F64 ? SCALAR_F32
             : scalar == SCALAR_BOOL                         ? SCALAR_U8
             : scalar == SCALAR_POINTER                      ? SCALAR_U64
                                                             : scalar;
    size_t kind = 0;
    while (classes[kind].scalar != scalar)
        kind++;
    return kind;
}

static bool flatten(const struct array *array, enum scalar scalar, struct array *flat,
                    struct error *error)
{
    struct layout layout = layout_of_scalar(scalar);
    size_t width = array->layout.field_count;
    bool ok = array_create(flat, &layout, array->count * width, error);
    for (size_t i = 0; ok && i < flat->count; i++) {
        const struct field *from = &array->layout.fields[i % width];
        ok = field_assign_bits(layout.fields, array_element(flat, i), from->scalar,
                               field_load(from, array_element(array, i / width)), error);
    }
    layout_free(&layout);
    if (ok && array_size(flat) > INT32_MAX)
        return FAIL(error, "a .mat variable holds less than 2 GiB; save it as .npy");
    return ok;
}

static bool keep_others(mat_t *file, const char *old_path, const char *name, struct error *error)
{
    struct stat status;
    if (stat(old_path, &status) != 0 || status.st_size == 0)
        return true;
    mat_t *old = open_file(old_path, error);
    bool ok = old != NULL;
    for (matvar_t *each; ok && (each = matio.Mat_VarReadNext(old));) {
        bool is_data = each->name && each->name[0] && each->class_type != MAT_C_OBJECT &&
                       each->class_type < MAT_C_FUNCTION;
        ok = is_data && (strcmp(each->name, name) == 0 ||
                         matio.Mat_VarWrite(file, each, MAT_COMPRESSION_NONE) == 0);
        matio.Mat_VarFree(each);
    }
    if (old)
        matio.Mat_Close(old);
    return (ok && !matio.complaint[0]) ||
           FAIL(error, "the file that is there has contents that could not be kept; remove it, or "
                       "choose another name");
}

/* matio does not check its writes. The variable is the last thing written, so it is read back. */
static bool verify(const char *path, const char *name, const struct array *flat,
                   struct error *error)
{
    struct array back;
    bool ok = mat_read(path, name, &flat->layout, &back, error) && back.count == flat->count &&
              memcmp(back.bytes, flat->bytes, array_size(flat)) == 0;
    array_free(&back);
    return ok || FAIL(error, "it could not be written whole; is the disk full?");
}

bool mat_write(const char *path, const char *old_path, const char *variable,
               const struct array *array, struct error *error)
{
    if (!mat_available(error))
        return false;
    size_t kind = class_for(&array->layout), width = array->layout.field_count;
    size_t shape[] = {width == 1 ? array->count : width, width == 1 ? 1 : array->count};
    bool is_logical =
        classes[kind].scalar == SCALAR_U8 && array->layout.fields[0].scalar == SCALAR_BOOL;
    struct array flat;
    bool ok = flatten(array, classes[kind].scalar, &flat, error);
    /* The usual header has the date in it, and equal runs must give equal files. */
    mat_t *file =
        ok ? matio.Mat_CreateVer(path, "MATLAB 5.0 MAT-file, written by cuemu", MAT_FT_MAT5) : NULL;
    if (file) {
        matvar_t *made = matio.Mat_VarCreate(
            variable, classes[kind].class, classes[kind].type, 2, shape, flat.bytes,
            MAT_F_DONT_COPY_DATA | (is_logical ? MAT_F_LOGICAL : 0));
        ok = keep_others(file, old_path, variable, error);
        errno = 0;
        if (ok && made)
            matio.Mat_VarWrite(file, made, MAT_COMPRESSION_NONE);
        matio.Mat_VarFree(made);
        matio.Mat_Close(file);
        if (errno == ENOSPC || errno == EFBIG || errno == EDQUOT || errno == EIO)
            ok = FAIL(error, "%s", strerror(errno));
    }
    ok = ok && verify(path, variable, &flat, error);
    array_free(&flat);
    return ok;
}

#else

bool mat_available(struct error *error)
{
    return FAIL(error, "this cuemu was built without .mat files; install matio (Debian: "
                       "libmatio-dev), then run `make clean all`");
}

bool mat_read(const char *path, const char *variable, const struct layout *layout,
              struct array *array, struct error *error)
{
    (void)path, (void)variable, (void)layout;
    *array = (struct array){0};
    return mat_available(error);
}

bool mat_write(const char *path, const char *old_path, const char *variable,
               const struct array *array, struct error *error)
{
    (void)path, (void)old_path, (void)variable, (void)array;
    return mat_available(error);
}

#endif
