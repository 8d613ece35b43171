/* gcov writes its counts in a destructor. The runtime's exit handler comes after that, and may end
 * the program by a bare system call. The linker sends both calls here, so that all of it counts.
 */
#include <stdlib.h>
#include <sys/syscall.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void __gcov_dump(void);
void __wrap___gcov_exit(void);
long __real_syscall(long number, ...);
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f);

void __wrap___gcov_exit(void) {}

long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_exit_group)
        __gcov_dump();
    return __real_syscall(number, a, b, c, d, e, f);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void dump(int status, void *context)
{
    (void)status, (void)context;
    __gcov_dump();
}

/* The first handler to be registered is the last to run. */
__attribute__((constructor(101))) static void register_first(void)
{
    on_exit(dump, NULL);
}
