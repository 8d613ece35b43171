#include "job/child_run.h"

#include "base/process.h"

#include <stdlib.h>

static bool spawn(struct child_run *run, const struct words *environment, struct error *error)
{
    struct words command = {0};
    words_add(&command, run->request->target);
    words_add_all(&command, &run->request->program_args);
    struct text errors = {0};
    struct process process = {.command = &command,
                              .file = run->path,
                              .setenv = environment,
                              .out = run->captures_output ? &run->output : NULL,
                              .err = run->hides_errors ? &errors : NULL};
    const bool ok =
        (!run->tape || input_tape_play(run->tape, error)) && process_run(&process, error);
    if (run->tape)
        input_tape_stop(run->tape);
    run->status = process.status;
    text_free(&errors);
    words_free(&command);
    return ok;
}

bool child_run_unchecked(struct child_run *run, struct error *error)
{
    return spawn(run, NULL, error);
}

bool child_run_checked(struct child_run *run, const struct options *options,
                       const struct suppressions *suppressions, struct error *error)
{
    struct shared_log *const log = shared_log_create();
    if (!log)
        return FAIL(error, "there is no memory for the program's findings");
    char *const flags = options_format(options);
    char *const log_name = shared_log_name(log, flags);
    struct words environment = {0};
    words_addf(&environment, OPTIONS_VARIABLE "=%s", flags);
    words_addf(&environment, SHARED_LOG_VARIABLE "=%s", log_name);
    const bool ok = spawn(run, &environment, error);
    run->outcome.findings.suppressions = suppressions;
    shared_log_read(log, NULL, &run->outcome);
    shared_log_close(log);
    words_free(&environment);
    free(log_name);
    free(flags);
    return ok;
}

void child_run_free(struct child_run *run)
{
    text_free(&run->output);
    finding_list_clear(&run->outcome.findings);
}
