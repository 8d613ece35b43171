#include "cudart/exec_child.h"

#include "session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t exec_child_start(int (*exec)(const void *request), const void *request)
{
    /* An exec that works closes the pipe, and one that fails sends its errno. */
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        exec(request);
        _exit(write(ends[1], &errno, sizeof errno) < 0);
    }
    int error = errno;
    close(ends[1]);
    const bool has_failed =
        child < 0 || TEMP_FAILURE_RETRY(read(ends[0], &error, sizeof error)) > 0;
    close(ends[0]);
    if (has_failed && child > 0)
        exec_child_wait(child);
    errno = error;
    return has_failed ? -1 : child;
}

int exec_child_wait(pid_t child)
{
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}
