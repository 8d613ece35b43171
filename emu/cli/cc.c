/* cc.c - `cuemu cc`. */
#include "cli/commands.h"

#include "cc/goals.h"
#include "module/capability.h"
#include "session/message.h"
#include "session/session.h"

#include <stdio.h>

static const char help[] =
    "usage: cuemu cc [flags] FILE... -o OUT\n"
    "\n"
    "Compiles .c, .cu, .cpp and .ptx files for the emulator, taking nvcc's flags. An OUT that\n"
    "ends in .so is a kernel library; any other is a program, which runs by itself, checked.\n"
    "\n"
    "  -c, -dc, -rdc=true     objects only; device variables shared between files\n"
    "  -lib, -shared, -dlink  an archive; a shared library; nvcc's device link step\n"
    "  -D, -U, -I, -isystem, -include, -l, -L, -std, -x, -E, -odir, --options-file\n"
    "  -M, -MM, -MD, -MMD, -MF, -MT, -MP\n"
    "  -arch=sm_NN, -gencode  the capability to build for (default 9.0)\n"
    "  -O2                    faster; the default, -O0, is best for `cuemu debug`\n"
    "  -G                     device code stays at -O0 whatever -O says, and is not fused\n"
    "  --fmad=false           round a * b + c twice; by default it is fused, as by nvcc\n"
    "  -Xcompiler, -Xlinker, -ccbin\n"
    "  --coverage             count the lines that kernels run, for gcov\n"
    "  --gpu                  add the real GPU's code too, built by nvcc\n"
    "  --cflags               print what your own gcc command needs for a C kernel\n"
    "  -v                     print each command\n"
    "Flags that only tune the GPU's code, such as -lineinfo and -maxrregcount, are accepted.\n"
    "NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS add flags before and after these.\n"
    "\n"
    "examples:\n"
    "  cuemu cc kernel.c -o kernel.so\n"
    "  cuemu cc -O2 main.cpp solver.cu -o solver\n"
    "  make NVCC=\"cuemu cc\"\n";

static void list_architectures(const char *prefix)
{
    size_t count;
    const struct capability *const table = capability_table(&count);
    for (size_t i = 0; i < count; i++)
        printf("%s_%u\n", prefix, table[i].number);
}

int cc_command(int argc, char **argv)
{
    struct nvcc_flags flags;
    struct error error;
    bool ok = nvcc_flags_parse(&flags, (const char *const *)argv + 1, argc - 1, &error);
    if (ok && flags.goal == GOAL_HELP)
        fputs(help, stdout);
    else if (ok && flags.goal == GOAL_VERSION)
        puts("cuemu " CUEMU_VERSION ", in place of nvcc release 13.0, V13.0.0");
    else if (ok && (flags.goal == GOAL_LIST_ARCH || flags.goal == GOAL_LIST_CODE))
        list_architectures(flags.goal == GOAL_LIST_ARCH ? "compute" : "sm");
    else if (ok)
        ok = goals_build(&flags, &error);
    nvcc_flags_free(&flags);
    return ok ? EXIT_CLEAN : message_trouble("%s", error.message);
}
