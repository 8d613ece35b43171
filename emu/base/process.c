#include "base/process.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"

static bool is_overridden(const char *variable, const struct words *settings)
{
    size_t length = strcspn(variable, "=") + 1;
    for (size_t i = 0; i < settings->count; i++)
        if (strncmp(variable, settings->items[i], length) == 0)
            return true;
    return false;
}

static struct words environment_with(const struct words *settings)
{
    struct words environment = {0};
    for (char **variable = environ; *variable; variable++)
        if (!is_overridden(*variable, settings))
            words_add(&environment, *variable);
    words_add_all(&environment, settings);
    return environment;
}

/* Output goes to a file in memory: unlike a pipe it never fills, so nobody has to drain it. */
static int capture(posix_spawn_file_actions_t *actions, int stream, int *file)
{
    *file = memfd_create("cuemu-output", MFD_CLOEXEC);
    return *file < 0 ? errno : posix_spawn_file_actions_adddup2(actions, *file, stream);
}

static void close_captures(struct process *process)
{
    if (process->out_file >= 0)
        close(process->out_file);
    if (process->err_file >= 0)
        close(process->err_file);
}

/* The child must not inherit signals that this thread is putting off. */
static int spawn(struct process *process, const posix_spawn_file_actions_t *actions,
                 char *const *environment)
{
    char *const *argv = process->command->items;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const char *file = process->file ? process->file : argv[0];
    int failure = posix_spawnp(&process->pid, file, actions, &attributes, argv, environment);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

bool process_start(struct process *process, struct error *error)
{
    struct words environment = {0};
    if (process->setenv)
        environment = environment_with(process->setenv);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    process->out_file = process->err_file = -1;
    int failure = process->out ? capture(&actions, STDOUT_FILENO, &process->out_file) : 0;
    if (!failure && process->err)
        failure = capture(&actions, STDERR_FILENO, &process->err_file);
    if (!failure)
        failure = spawn(process, &actions, environment.items ? environment.items : environ);
    posix_spawn_file_actions_destroy(&actions);
    words_free(&environment);
    if (!failure)
        return true;
    close_captures(process);
    return FAIL(error, "cannot run '%s': %s", process->command->items[0], strerror(failure));
}

static bool collect(int file, struct text *text)
{
    char bytes[16384];
    for (off_t offset = 0; text;) {
        ssize_t count = pread(file, bytes, sizeof bytes, offset);
        if (count <= 0)
            return count == 0;
        text_add_bytes(text, bytes, count);
        offset += count;
    }
    return true;
}

bool process_wait(struct process *process, struct error *error)
{
    int status = 0;
    bool ok = TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0)) >= 0 &&
              collect(process->out_file, process->out) && collect(process->err_file, process->err);
    if (!ok)
        error_set(error, "lost track of '%s': %s", process->command->items[0], strerror(errno));
    close_captures(process);
    process->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return ok;
}

bool process_run(struct process *process, struct error *error)
{
    return process_start(process, error) && process_wait(process, error);
}
