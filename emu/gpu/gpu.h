/* gpu.h - the same kernel on a real GPU, and how its results differ from the emulator's.
 *
 * nvcc builds the GPU's code and the driver is loaded at run time, so cuemu itself needs neither.
 * Each command takes the subcommand's name as argv[0] and returns the exit status.
 */
#ifndef CUEMU_GPU_GPU_H
#define CUEMU_GPU_GPU_H

#include "base/error.h"

#include <stddef.h>

struct flags;
struct run_options;

int compare_command(int argc, char **argv);
int diff_command(int argc, char **argv);

/* `cuemu run --device gpu`, from its parsed command line. */
int gpu_run(const struct run_options *options);

struct gpu_build {
    const char *const *sources; /* .c, .cu and .cpp files; in a library a .c file is device code */
    size_t source_count;
    const struct flags *flags;     /* those of the emulator's build */
    const char *include_directory; /* the folder that holds cuemu/kernel.h */
    bool is_program;
    bool verbose; /* print each command */
};

/* `cuemu cc --gpu`: builds the sources with nvcc and adds the result to `output`, a kernel library
 * or a program that has just been linked. nvcc's own messages go to standard error. */
bool gpu_embed(const struct gpu_build *build, const char *output, struct error *error);

#endif
