#include "cc/refuse_inputs.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "cc/nvcc_flags.h"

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
    {"nvToolsExt", "NVTX"},
    {"nvtx3/", "NVTX"},
    {"cuda_gl_interop", "OpenGL interoperation"},
    {"cudaGL", "OpenGL interoperation"},
    {"cuda_egl_interop", "EGL interoperation"},
    {"cudaEGL", "EGL interoperation"},
    {"cuda_vdpau_interop", "VDPAU interoperation"},
    {"cudaVDPAU", "VDPAU interoperation"},
    {"cuda_d3d", "Direct3D interoperation"},
    {"cudaProfiler.h", "the driver API's profiler control"},
    {"cuda_occupancy.h", "the standalone occupancy calculator"},
    {"library_types.h", "the interface of CUDA's libraries"},
    {"cudalibxt.h", "the interface of CUDA's libraries"},
    {"nvblas", "NVBLAS"},
    {"cufile", "cuFile"},
    {"nvJitLink", "nvJitLink"},
    {"nvvm", "NVVM"},
    {"nvperf_", "the Perf SDK"},
    {"nvfunctional", "nvstd::function"},
    {"cuda_tile", "CUDA Tile"},
    {"cuda_fp4", "4-bit floating point"},
    {"cuda_fp6", "6-bit floating point"},
    {"cuda_awbarrier.h", "the awbarrier class"},
};

static const char *library_name(const char *file)
{
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (strncmp(file, libraries[i].start, strlen(libraries[i].start)) == 0)
            return libraries[i].name;
    return NULL;
}

/* By its first bytes alone: an ELF file's machine, or a fat binary's signature. */
static const char *gpu_binary_kind(const char *path)
{
    static const unsigned char fat_binary[] = {0x50, 0xed, 0x55, 0xba};
    struct stat status;
    FILE *const file =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    Elf64_Ehdr start = {0};
    const bool is_read = file && fread(&start, 1, sizeof start, file) > 0;
    if (file)
        fclose(file);
    if (text_ends_with(path, ".fatbin") ||
        (is_read && memcmp(start.e_ident, fat_binary, sizeof fat_binary) == 0))
        return "a fat binary";
    const bool is_gpu_elf =
        memcmp(start.e_ident, ELFMAG, SELFMAG) == 0 && start.e_machine == EM_CUDA;
    return is_gpu_elf || text_ends_with(path, ".cubin") ? "a cubin" : NULL;
}

bool refuse_inputs_check_file(const char *path, struct error *error)
{
    const char *const kind = gpu_binary_kind(path);
    return !kind || FAIL(error,
                         "%s is %s, and compiled GPU code is not supported; give cuemu its source, "
                         "or its PTX "
                         "as the text that `nvcc -ptx` writes",
                         path, kind);
}

bool refuse_inputs_check_library(const char *name, struct error *error)
{
    return !library_name(name) ||
           FAIL(error, "-l%s: %s is not supported; leave the flag out if nothing calls it", name,
                library_name(name));
}

bool refuse_inputs_check_messages(const char *messages, struct error *error)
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

bool refuse_inputs_is_toolkit_folder(const char *folder)
{
    char *landmark = alloc_format("%s/crt/host_config.h", folder);
    bool found = access(landmark, F_OK) == 0;
    free(landmark);
    return found;
}

/* A toolkit's folder may be the system's, so a header there is NVIDIA's only if its name is too.
 * Those that are not known by name sooner or later include one that is. */
static bool is_nvidias(char *path)
{
    if (strstr(path, "thrust/detail/config") || strstr(path, "cub/util_arch.cuh") ||
        strstr(path, "cuda/std/") || strstr(path, "/crt/host_"))
        return true;
    char *slash = strrchr(path, '/');
    if (!slash || !(library_name(slash + 1) || strncmp(slash, "/cuda", strlen("/cuda")) == 0))
        return false;
    *slash = '\0';
    return refuse_inputs_is_toolkit_folder(path);
}

/* The header as a program would name it: the shortest ending of its path that is a library's. */
static const char *header_name(const char *path)
{
    const char *base = strrchr(path, '/');
    for (const char *at = base; at && at >= path; at--) {
        if (strncmp(at, "/include/", strlen("/include/")) == 0)
            break;
        if (*at == '/' && library_name(at + 1))
            return at + 1;
    }
    return base ? base + 1 : path;
}

/* 1 if the marker enters a file, -1 if it returns from one, else 0. */
static int depth_change(const struct token *token)
{
    const char *flags = token->file.start + token->file.length;
    if (token->kind != TOKEN_MARKER || flags + 1 >= token->text.start + token->text.length)
        return 0;
    return (flags[1] == '1') - (flags[1] == '2');
}

static bool is_in_library(const struct token *marker)
{
    char *path = token_file_name(marker);
    bool found = marker->system || library_name(header_name(path));
    free(path);
    return found;
}

/* Follows the includes outwards from this marker to the one that the user wrote. */
static bool refuse_include(const struct tokens *tokens, size_t index, struct error *error)
{
    const struct token *header = &tokens->items[index], *includer = header;
    int depth = 0;
    for (size_t i = index + 1; i < tokens->count; i++) {
        depth += depth_change(&tokens->items[i]);
        if (depth >= 0)
            continue;
        depth = 0;
        header = includer;
        includer = &tokens->items[i];
        if (!is_in_library(includer))
            break;
    }
    char *file = token_file_name(includer), *path = token_file_name(header);
    const char *name = header_name(path), *library = library_name(name);
    error_set(error, "%s:%u: <%s>: %s is not supported; %s", file, includer->line - 1, name,
              library ? library : "this part of the CUDA toolkit", advice);
    free(file);
    free(path);
    return false;
}

bool refuse_inputs_check_includes(const struct tokens *tokens, struct error *error)
{
    for (size_t i = 0; i < tokens->count; i++) {
        if (depth_change(&tokens->items[i]) != 1)
            continue;
        char *path = token_file_name(&tokens->items[i]);
        bool refused = is_nvidias(path);
        free(path);
        if (refused)
            return refuse_include(tokens, i, error);
    }
    return true;
}
