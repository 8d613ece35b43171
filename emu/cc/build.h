/* build.h - one run of the driver: its flags, its tools, its temporary files and its messages. */
#ifndef CUEMU_CC_BUILD_H
#define CUEMU_CC_BUILD_H

#include <signal.h>

#include "cc/declarations.h"
#include "cc/nvcc_flags.h"
#include "cc/toolchain.h"

struct build {
    const struct nvcc_flags *flags;
    bool is_library;  /* of kernels, so that every C file in it is device code */
    bool device_only; /* a .cu file's host half is left out */
    bool quiet;       /* a tool that succeeds shows no warnings */
    bool silent;      /* nor does one that fails show why */
    const char *instantiate;
    const char *ptx_kernel; /* the symbol of the only one that is wanted from PTX or a prototype */
    enum prototype_mode prototype;

    const struct toolchain *toolchain;
    char *scratch;
    unsigned file_count;
    sigset_t old_signals;
};

/* Fill in the first members. Between these two, Ctrl-C ends the tools at once and this process only
 * when its temporary files are gone. Those go in `parent`, or in TMPDIR if that is NULL. */
bool build_begin(struct build *build, const char *parent, struct error *error);
void build_end(struct build *build);

/* A new name in the scratch folder, for the caller to free. */
char *build_file(struct build *build, const char *suffix);

enum { BUILD_MOST_COMMANDS = 2 };

/* Runs the commands side by side, and frees them. Of their messages it shows one set, as they would
 * mostly repeat each other. If one fails, the error is "cannot VERB 'SUBJECT'" or something better.
 */
bool build_run(const struct build *build, struct words *commands, size_t count, const char *verb,
               const char *subject, struct error *error);

/* Starts a command with the compiler for ordinary host code: that of -ccbin, or cuemu's own. */
void build_add_host_compiler(const struct build *build, enum language language,
                             struct words *command);

/* Whether that compiler can load the plugin. Many Makefiles say -ccbin g++. */
bool build_host_compiler_is_own(const struct build *build, enum language language);

#endif
