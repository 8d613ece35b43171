/* libc_wrappers.c - stands in front of the C library's functions that end or replace the process,
 * or let a signal do so, so that the report is written first. They act only once a program has
 * started.
 */
#include "cudart/parts/own_code.h"
#include "cudart/process.h"
#include "runtime/state/program.h"
#include "runtime/state/signal_action.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

CUEMU_EXPORT void _exit(int status)
{
    for (status = process_leave(status);;)
        syscall(SYS_exit_group, status);
}

CUEMU_EXPORT void _Exit(int status)
{
    _exit(status);
}

/* The C library's own ends the parent past the stand-in for _exit. */
CUEMU_EXPORT int daemon(int keeps_folder, int keeps_files)
{
    const pid_t child = fork();
    if (child > 0)
        _exit(EXIT_SUCCESS);
    return child < 0
               ? -1
               : ((__typeof__(daemon) *)dlsym(RTLD_NEXT, "daemon"))(keeps_folder, keeps_files);
}

CUEMU_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return signal_action_set(number, action, old);
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags)
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction old;
    return signal_action_set(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

CUEMU_EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return set_handler(number, handler, SA_RESTART);
}

/* What `signal` means in strict ISO C. NOLINTNEXTLINE(bugprone-reserved-identifier) */
CUEMU_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

enum lookup { LOOKUP_PATH, LOOKUP_SEARCH, LOOKUP_DESCRIPTOR };

struct exec_request {
    enum lookup lookup;
    const char *name;
    int descriptor;
    char *const *arguments, *const *environment;
};

static __typeof__(execvpe) *next_execvpe;

/* A child of vfork or a signal's handler may exec, and neither may call dlsym. */
__attribute__((constructor)) static void prepare(void)
{
    next_execvpe = (__typeof__(execvpe) *)dlsym(RTLD_NEXT, "execvpe");
    pthread_atfork(program_before_fork, NULL, program_after_fork);
}

static int exec_now(const void *opaque)
{
    const struct exec_request *const request = opaque;
    if (request->lookup == LOOKUP_SEARCH)
        return next_execvpe(request->name, request->arguments, request->environment);
    if (request->lookup == LOOKUP_DESCRIPTOR)
        return (int)syscall(SYS_execveat, request->descriptor, "", request->arguments,
                            request->environment, AT_EMPTY_PATH);
    return (int)syscall(SYS_execve, request->name, request->arguments, request->environment);
}

static int exec_named(enum lookup lookup, const char *name, char *const *arguments,
                      char *const *environment, const void *caller)
{
    const struct exec_request request = {
        .lookup = lookup, .name = name, .arguments = arguments, .environment = environment};
    /* The debugger starts the program again in this way. And a program may try path after path. */
    if (own_code_holds(caller) || (lookup == LOOKUP_PATH && access(name, X_OK) != 0))
        return exec_now(&request);
    return process_exec(exec_now, &request);
}

/* The list ends in NULL, which the environment may follow. */
static int exec_listed(enum lookup lookup, const char *name, const char *first, va_list rest,
                       bool has_environment)
{
    size_t count = 0;
    va_list counting;
    va_copy(counting, rest);
    for (const char *word = first; word; word = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec_named(lookup, name, arguments,
                      has_environment ? va_arg(rest, char *const *) : environ, NULL);
}

CUEMU_EXPORT int execve(const char *path, char *const *arguments, char *const *environment)
{
    return exec_named(LOOKUP_PATH, path, arguments, environment, NULL);
}

CUEMU_EXPORT int execv(const char *path, char *const *arguments)
{
    return exec_named(LOOKUP_PATH, path, arguments, environ, __builtin_return_address(0));
}

CUEMU_EXPORT int execvpe(const char *file, char *const *arguments, char *const *environment)
{
    return exec_named(LOOKUP_SEARCH, file, arguments, environment, NULL);
}

CUEMU_EXPORT int execvp(const char *file, char *const *arguments)
{
    return exec_named(LOOKUP_SEARCH, file, arguments, environ, NULL);
}

CUEMU_EXPORT int fexecve(int descriptor, char *const *arguments, char *const *environment)
{
    return process_exec(exec_now, &(struct exec_request){.lookup = LOOKUP_DESCRIPTOR,
                                                         .descriptor = descriptor,
                                                         .arguments = arguments,
                                                         .environment = environment});
}

#define DEFINE_LISTED(function, lookup, has_environment)                                           \
    CUEMU_EXPORT int function(const char *name, const char *first, ...)                            \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        const int result = exec_listed(lookup, name, first, rest, has_environment);                \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

DEFINE_LISTED(execl, LOOKUP_PATH, false)
DEFINE_LISTED(execle, LOOKUP_PATH, true)
DEFINE_LISTED(execlp, LOOKUP_SEARCH, false)

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
