#include "cc/unsupported.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "cc/flags.h"

static const char advice[] = "move the kernel to a file that does without it, or guard its use "
                             "with #ifndef __CUEMU__";

/* By how the names of their headers and libraries begin. */
static const struct {
    const char *start;
    const char *name;
} libraries[] = {
    {"thrust/", "Thrust"},
    {"cub/", "CUB"},
    {"cuda/", "libcu++"},
    {"nv/target", "libcu++"},
    {"cublas", "cuBLAS"},
    {"curand", "cuRAND"},
    {"cufft", "cuFFT"},
    {"cusparse", "cuSPARSE"},
    {"cusolver", "cuSOLVER"},
    {"cudnn", "cuDNN"},
    {"cutensor", "cuTENSOR"},
    {"cupti", "CUPTI"},
    {"nccl", "NCCL"},
    {"npp", "NPP"},
    {"nvjpeg", "nvJPEG"},
    {"nvrtc", "NVRTC"},
    {"nvml", "NVML"},
    {"cuda_gl_interop", "OpenGL interoperation"},
    {"cuda_fp8", "8-bit floating point"},
    {"cuda_awbarrier", "asynchronous barriers"},
};

static const char *library_name(const char *file)
{
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (strncmp(file, libraries[i].start, strlen(libraries[i].start)) == 0)
            return libraries[i].name;
    return NULL;
}

bool unsupported_flag(const char *flag, struct error *error)
{
    if (has_suffix(flag, "-run"))
        return FAIL(error, "%s is not supported; `cuemu run FILE.cu` builds and runs a file", flag);
    if (has_suffix(flag, "32"))
        return FAIL(error, "%s is not supported: cuemu builds 64-bit code only", flag);
    return FAIL(error,
                "%s is not supported: cuemu makes no PTX files or other GPU code. Build a kernel "
                "library with -o NAME.so instead",
                flag);
}

bool unsupported_check_input(const char *path, struct error *error)
{
    if (has_suffix(path, ".ptx") || has_suffix(path, ".cubin") || has_suffix(path, ".fatbin"))
        return FAIL(error,
                    "%s: PTX files and compiled GPU code are not supported; give cuemu the "
                    "source that it was made from",
                    path);
    return true;
}

bool unsupported_check_library(const char *name, struct error *error)
{
    return !library_name(name) ||
           FAIL(error, "-l%s: %s is not supported; leave the flag out if nothing calls it", name,
                library_name(name));
}

bool unsupported_check_messages(const char *messages, struct error *error)
{
    static const char before[] = "fatal error: ";
    const char *header = strstr(messages, before);
    if (!header)
        return true;
    header += strlen(before);
    if (*header == '\033') /* the end of a colour */
        header += strspn(header, "\033[mK");
    return !library_name(header) ||
           FAIL(error, "<%.*s>: %s is not supported; %s", (int)strcspn(header, ":\n"), header,
                library_name(header), advice);
}

static bool contains(struct span span, const char *part)
{
    return memmem(span.start, span.length, part, strlen(part)) != NULL;
}

bool unsupported_check_includes(const struct tokens *tokens, struct error *error)
{
    for (size_t i = 0; i < tokens->count; i++) {
        const struct token *token = &tokens->items[i];
        if (token->kind != TOKEN_MARKER)
            continue;
        if (contains(token->file, "thrust/detail/config"))
            return FAIL(error, "Thrust is not supported; %s", advice);
        if (contains(token->file, "cub/util_arch.cuh"))
            return FAIL(error, "CUB is not supported; %s", advice);
        if (contains(token->file, "cuda/std/"))
            return FAIL(error, "libcu++ is not supported; %s", advice);
    }
    return true;
}
