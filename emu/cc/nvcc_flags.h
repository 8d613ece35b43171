/* nvcc_flags.h - what a command line in nvcc's language asks for. */
#ifndef CUEMU_CC_NVCC_FLAGS_H
#define CUEMU_CC_NVCC_FLAGS_H

#include "base/process.h"
#include "cc/arch.h"

enum language { LANGUAGE_NONE, LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA, LANGUAGE_PTX };

enum goal {
    GOAL_LINK,
    GOAL_OBJECTS,
    GOAL_ARCHIVE,
    GOAL_DEVICE_LINK,
    GOAL_PREPROCESS,
    GOAL_DEPENDENCIES,
    GOAL_CFLAGS,
    GOAL_HELP,
    GOAL_VERSION,
    GOAL_LIST_ARCH,
    GOAL_LIST_CODE,
};

struct nvcc_flags {
    enum goal goal;
    struct words given;  /* every word that was read, from the environment and from files too */
    struct words inputs; /* files and -l flags, in order */
    enum language forced_language;
    char *output, *output_folder;
    char *host_compiler;                            /* from -ccbin */
    char *archiver;                                 /* from -arbin */
    char *c_standard, *cxx_standard, *optimization; /* whole flags, or NULL */

    /* These are in GCC's language. */
    struct words preprocessor;
    struct words host;
    struct words c_warnings; /* the -W flags that came without -Xcompiler, for C kernels too */
    struct words linker, archive;
    struct words dependencies; /* empty unless they are wanted */
    char *dependency_file, *dependency_target;

    struct words gpu; /* nvcc's own flags that --gpu hands on, each with its value after a = */
    struct arch arch;
    bool relocatable, shared, device_debug, fmad, coverage, embed_gpu, verbose;
    bool links_driver;                         /* -lcuda, which only the GPU's build needs */
    bool fast_math, flushes, precise_division; /* the last only if it was asked for */
};

/* NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS are read too. Free the flags even after a failure. */
bool nvcc_flags_parse(struct nvcc_flags *flags, const char *const *words, size_t count,
                      struct error *error);
void nvcc_flags_free(struct nvcc_flags *flags);

/* How many words the flag at the start takes up, which may be one more than there are; 0 if it is
 * no compiler flag. `next` is the word after it, or NULL. */
size_t nvcc_flags_word_count(const char *word, const char *next);

/* By its ending alone. */
enum language language_of(const char *path);

/* Whether GCC compiles it as C, as it does translated PTX. */
static inline bool language_is_c(enum language language)
{
    return language == LANGUAGE_C || language == LANGUAGE_PTX;
}

/* The language of one of the inputs; LANGUAGE_NONE if it is for the linker. */
enum language nvcc_flags_language(const struct nvcc_flags *flags, const char *input);

#endif
