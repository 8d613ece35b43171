/* system.c - linked into every program, in front of the C library's functions that end the process
 * at once. Each is weak, so a program's own takes its place.
 */
#include "cudart/program.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((weak)) void _exit(int status)
{
    for (status = cuemu_rt_program_leaves(status);;)
        syscall(SYS_exit_group, status);
}

__attribute__((weak)) void _Exit(int status)
{
    _exit(status);
}
