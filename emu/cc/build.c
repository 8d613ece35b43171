#include "cc/build.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/temp_dir.h"
#include "cc/gcc_output.h"
#include "cc/ptx_source.h"
#include "cc/refuse_inputs.h"
#include "cc/refuse_names.h"
#include "report/render.h"

bool build_begin(struct build *build, const char *parent, struct error *error)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, &build->old_signals);
    build->toolchain = toolchain_find(error);
    build->scratch = build->toolchain ? temp_dir_create(parent, error) : NULL;
    return build->scratch != NULL;
}

void build_end(struct build *build)
{
    temp_dir_remove(build->scratch);
    build->scratch = NULL;
    pthread_sigmask(SIG_SETMASK, &build->old_signals, NULL);
}

char *build_file(struct build *build, const char *suffix)
{
    return alloc_format("%s/%u%s", build->scratch, ++build->file_count, suffix);
}

static void show_command(const struct words *command)
{
    struct text line = {0};
    words_quote_all(&line, command);
    struct text safe = {0};
    render_safe(&safe, text_string(&line));
    fprintf(stderr, "%s\n", text_string(&safe));
    text_free(&safe);
    text_free(&line);
}

static bool compiler_fits(const struct build *build, const struct words *command,
                          struct error *error)
{
    const struct toolchain *tools = build->toolchain;
    const char *compiler = strcmp(command->items[0], tools->cc) == 0 ? tools->cc : tools->cxx;
    return strcmp(command->items[0], compiler) != 0 || toolchain_check(tools, compiler, error);
}

/* GCC raises its own soft limit as far as it may, so only the hard limit can be too low. */
static bool ran_out_of_stack(const struct process *process, struct error *error)
{
    const rlim_t usual = 8 << 20;
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) != 0 || stack.rlim_max >= usual ||
        (process->status != 128 + SIGSEGV &&
         !strstr(text_string(process->err), strsignal(SIGSEGV))))
        return false;
    error_set(error,
              "%s: the compiler crashed under a stack limit of %lu KiB. Use a shell whose `ulimit "
              "-H -s` is at least 8192",
              error->message, (unsigned long)(stack.rlim_max >> 10));
    return true;
}

static void explain_failure(const struct build *build, const struct process *process,
                            struct error *error)
{
    if (build->silent || !ptx_source_check_messages(process, error) ||
        ran_out_of_stack(process, error))
        return;
    if (process->status > 128) {
        error_set(error, "%s: '%s' was ended by a signal (%s)", error->message,
                  process->command->items[0], strsignal(process->status - 128));
    } else if (compiler_fits(build, process->command, error)) {
        gcc_output_show(process);
        if (refuse_inputs_check_messages(text_string(process->err), error))
            refuse_names_check_messages(text_string(process->err), error);
    }
}

/* The first that failed, or else the first that had something to say. */
static const struct process *choose_to_show(const struct process *processes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (processes[i].status)
            return &processes[i];
    for (size_t i = 0; i < count; i++)
        if (processes[i].err->length)
            return &processes[i];
    return processes;
}

bool build_run(const struct build *build, struct words *commands, size_t count, const char *verb,
               const char *subject, struct error *error)
{
    struct process processes[BUILD_MOST_COMMANDS] = {0};
    struct text messages[BUILD_MOST_COMMANDS] = {0};
    size_t started = 0;
    for (; started < count; started++) {
        if (build->flags->verbose)
            show_command(&commands[started]);
        processes[started] =
            (struct process){.command = &commands[started], .err = &messages[started]};
        if (!process_start(&processes[started], error)) {
            compiler_fits(build, &commands[started], error);
            break;
        }
    }
    bool ok = started == count;
    for (size_t i = 0; i < started; i++)
        ok &= process_wait(&processes[i], error);

    const struct process *shown = ok ? choose_to_show(processes, count) : NULL;
    if (shown && shown->status) {
        ok = FAIL(error, "cannot %s '%s'", verb, subject);
        explain_failure(build, shown, error);
    } else if (shown && !build->quiet) {
        gcc_output_show(shown);
    }
    for (size_t i = 0; i < count; i++) {
        words_free(&commands[i]);
        text_free(&messages[i]);
    }
    return ok;
}

void build_add_host_compiler(const struct build *build, enum language language,
                             struct words *command)
{
    const char *chosen = build->flags->host_compiler;
    struct stat status;
    if (!chosen)
        words_add(command, language == LANGUAGE_C ? build->toolchain->cc : build->toolchain->cxx);
    else if (stat(chosen, &status) == 0 && S_ISDIR(status.st_mode))
        words_addf(command, "%s/%s", chosen, language == LANGUAGE_C ? "gcc" : "g++");
    else
        words_add(command, chosen);
}

/* NULL if there is no such program. */
static char *real_program(const char *name)
{
    if (strchr(name, '/'))
        return realpath(name, NULL);
    char *const folders = alloc_string(getenv("PATH")), *found = NULL;
    for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":"));) {
        char *const path = alloc_format("%s/%s", *folder ? folder : ".", name);
        found = access(path, X_OK) == 0 ? realpath(path, NULL) : NULL;
        free(path);
    }
    free(folders);
    return found;
}

static bool is_same_program(const char *first, const char *second)
{
    char *const paths[] = {real_program(first), real_program(second)};
    const bool is_same = paths[0] && paths[1] && strcmp(paths[0], paths[1]) == 0;
    free(paths[0]);
    free(paths[1]);
    return is_same;
}

bool build_host_compiler_is_own(const struct build *build, enum language language)
{
    if (!build->flags->host_compiler)
        return true;
    struct words chosen = {0};
    build_add_host_compiler(build, language, &chosen);
    const bool is_own = is_same_program(chosen.items[0], build->toolchain->cc) ||
                        is_same_program(chosen.items[0], build->toolchain->cxx);
    words_free(&chosen);
    return is_own;
}
