#include "cc/gcc_flags.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "module/capability.h"

static unsigned cuda_arch(const struct nvcc_flags *flags)
{
    return (flags->arch.number ? flags->arch.number : DEFAULT_CAPABILITY) * 10;
}

static void add_plugin(const struct build *build, enum side side, struct words *command)
{
    static const char *const names[] = {
        [SIDE_HOST] = "host", [SIDE_DEVICE] = "device", [SIDE_PLAIN] = "plain"};
    words_addf(command, "-fplugin=%s", build->toolchain->plugin);
    words_addf(command, "-fplugin-arg-plugin-side=%s", names[side]);
}

static void add_arch_macros(const struct nvcc_flags *flags, struct words *command)
{
    words_addf(command, "-D__CUDA_ARCH__=%u", cuda_arch(flags));
    if (flags->arch.suffix[0])
        words_addf(command, "-D__CUDA_ARCH_FAMILY_SPECIFIC__=%u", cuda_arch(flags));
    if (flags->arch.suffix[0] != 'a')
        return;
    words_addf(command, "-D__CUDA_ARCH_SPECIFIC__=%u", cuda_arch(flags));
    words_addf(command, "-D__CUDA_ARCH_FEAT_SM%u_ALL", flags->arch.number);
}

static void add_headers_and_macros(const struct build *build, enum side side, struct words *command)
{
    words_add(command, "-isystem");
    words_addf(command, "%s/include/cuemu/cuda", build->toolchain->prefix);
    /* -isystem would move /usr/include ahead of the C++ library, whose #include_next then fails. */
    words_add(command, strcmp(build->toolchain->prefix, "/usr") == 0 ? "-idirafter" : "-isystem");
    words_addf(command, "%s/include", build->toolchain->prefix);
    words_add(command, "-D__CUEMU__=1");
    if (side != SIDE_DEVICE)
        return;
    /* The C library's headers would otherwise swap in functions of their own. */
    WORDS_ADD(command, "-D__CUEMU_PLUGIN__=1", "-U_FORTIFY_SOURCE", "-U__OPTIMIZE__");
    add_arch_macros(build->flags, command);
}

static void add_cuda_macros(const struct build *build, struct words *command)
{
    WORDS_ADD(command, "-D__CUDACC__=1", "-D__NVCC__=1", "-D__CUDACC_VER_MAJOR__=13",
              "-D__CUDACC_VER_MINOR__=0", "-D__CUDACC_VER_BUILD__=0",
              "-D__CUDACC_EXTENDED_LAMBDA__=1", "-D__CUDACC_RELAXED_CONSTEXPR__=1");
    words_addf(command, "-D__CUDA_ARCH_LIST__=%u", cuda_arch(build->flags));
    if (build->flags->relocatable)
        words_add(command, "-D__CUDACC_RDC__=1");
    if (build->flags->device_debug)
        words_add(command, "-D__CUDACC_DEBUG__=1");
}

static void add_dialect(const struct nvcc_flags *flags, enum language language, enum side side,
                        struct words *command)
{
    const char *standard = language_is_c(language) ? flags->c_standard : flags->cxx_standard;
    if (standard && language == LANGUAGE_CUDA &&
        (text_ends_with(standard, "++98") || text_ends_with(standard, "++03")))
        standard = "-std=gnu++11"; /* the oldest that cuemu's headers compile in */
    if (!standard && language == LANGUAGE_CUDA)
        standard = "-std=gnu++17"; /* nvcc's default, whatever GCC's is */
    if (standard)
        words_add(command, standard);
    bool optimize = flags->optimization && !(side == SIDE_DEVICE && flags->device_debug);
    const char *level = optimize ? flags->optimization : "-O0";
    /* -Ofast would change the device's arithmetic. */
    words_add(command, side == SIDE_DEVICE && strcmp(level, "-Ofast") == 0 ? "-O3" : level);
    words_add(command, "-fPIC");
    /* Host code rounds alike on every processor. */
    if (side != SIDE_DEVICE)
        words_add(command, "-ffp-contract=off");
}

static void add_colour(struct words *command)
{
    const char *refused = getenv("NO_COLOR");
    if (isatty(STDERR_FILENO) && !(refused && *refused))
        words_add(command, "-fdiagnostics-color=always");
}

/* The flags for the host's compiler that change what the source means, and not what is made of it.
 */
static bool changes_language(const char *flag)
{
    static const char *const starts[] = {
        "-D",
        "-U",
        "-I",
        "-fpermissive",
        "-fms-ext",
        "-fsigned-",
        "-funsigned-",
        "-fshort-",
        "-ftemplate-",
        "-fconstexpr-",
        "-fconcepts",
        "-fcoroutines",
        "-fext-numeric",
        "-fchar8_t",
        "-finput-charset",
        "-fopenmp",
        "-pthread",
        "-m",
        "-w",
        "-Wno-",
        "-fdiagnostics-",
        "-fmax-errors",
        "-fdebug-prefix",
        "-ffile-prefix",
        "-fno-operator-names",
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(flag, starts[i]))
            return !text_starts_with(flag, "-mfpmath");
    return false;
}

static bool inspects_compiler(const char *flag)
{
    return strncmp(flag, "-fdump-", strlen("-fdump-")) == 0 || strcmp(flag, "-fchecking") == 0;
}

static bool takes_next_word(const char *flag)
{
    return strcmp(flag, "-include") == 0 || strcmp(flag, "-isystem") == 0 ||
           strcmp(flag, "-iquote") == 0 || (strlen(flag) == 2 && strchr("DUI", flag[1]));
}

static void add_host_flags(const struct nvcc_flags *flags, enum language language, enum side side,
                           struct words *command)
{
    for (size_t i = 0; i < flags->host.count; i++) {
        const char *flag = flags->host.items[i];
        if (side == SIDE_HOST && strncmp(flag, "-fdump-", strlen("-fdump-")) == 0)
            continue;
        if (takes_next_word(flag) && i + 1 < flags->host.count)
            WORDS_ADD(command, flag, flags->host.items[++i]);
        else if (side != SIDE_DEVICE || changes_language(flag) || inspects_compiler(flag))
            words_add(command, flag);
    }
    if (side == SIDE_DEVICE && language == LANGUAGE_C)
        words_add_all(command, &flags->c_warnings);
}

void gcc_flags_add_preprocessing(const struct build *build, enum language language, enum side side,
                                 struct words *command)
{
    if (language == LANGUAGE_CUDA) {
        add_plugin(build, SIDE_HOST, command);
        words_addf(command, "-fplugin-arg-plugin-headers=%s/include/cuemu/cuda",
                   build->toolchain->prefix);
        add_cuda_macros(build, command);
        WORDS_ADD(command, "-include", "cuemu/cuda/cuda_runtime.h");
    }
    words_add_all(command, &build->flags->preprocessor);
    if (side != SIDE_PLAIN) {
        add_colour(command);
        add_dialect(build->flags, language, side, command);
        add_host_flags(build->flags, language, side, command);
    }
    add_headers_and_macros(build, side, command);
}

static void add_device_flags(const struct build *build, struct words *command)
{
    const struct nvcc_flags *flags = build->flags;
    words_addf(command, "-fplugin-arg-plugin-arch=%u", cuda_arch(flags));
    if (flags->arch.number)
        words_add(command, "-fplugin-arg-plugin-arch-given");
    words_add(command, flags->fmad ? "-ffp-contract=fast" : "-ffp-contract=off");
    if (flags->flushes)
        words_add(command, "-fplugin-arg-plugin-ftz");
    if (flags->fast_math)
        words_add(command, "-fplugin-arg-plugin-fast-functions");
    if (flags->fast_math && !flags->precise_division)
        words_add(command, "-fplugin-arg-plugin-fast-division");
}

void gcc_flags_add_compiling(const struct build *build, enum language language, enum side side,
                             struct words *command)
{
    const struct nvcc_flags *flags = build->flags;
    add_colour(command);
    add_dialect(flags, language, side, command);
    add_host_flags(flags, language, side, command);
    /* Findings name the line of a call into the runtime by its return address. */
    WORDS_ADD(command, "-g", "-fno-optimize-sibling-calls");
    if (flags->coverage && side != SIDE_HOST)
        WORDS_ADD(command, "--coverage", "-fprofile-update=atomic");
    if (side != SIDE_PLAIN || build_host_compiler_is_own(build, language))
        add_plugin(build, side, command);
    if (side == SIDE_PLAIN)
        return;
    WORDS_ADD(command, "-Wno-unknown-pragmas", "-Wno-psabi");
    if (language == LANGUAGE_CUDA)
        WORDS_ADD(command, "-fno-extern-tls-init", "-Wno-attributes", "-Wno-narrowing");
    /* GCC gives this warning at the members, even when the constructor is device code. */
    if (side == SIDE_HOST)
        words_add(command, "-Wno-error=reorder");
    if (language == LANGUAGE_CUDA && !flags->relocatable)
        words_add(command, "-fplugin-arg-plugin-no-rdc");
    if (language == LANGUAGE_PTX)
        WORDS_ADD(command, "-fplugin-arg-plugin-ptx", "-w", "-fno-diagnostics-show-caret",
                  "-fno-show-column");
    if (side == SIDE_DEVICE)
        add_device_flags(build, command);
}

void gcc_flags_add_cflags(const struct build *build, struct words *command)
{
    WORDS_ADD(command, "-g", "-fPIC");
    add_headers_and_macros(build, SIDE_DEVICE, command);
    add_plugin(build, SIDE_DEVICE, command);
    add_device_flags(build, command);
}
