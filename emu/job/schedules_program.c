/* schedules_program.c - --schedules for a whole program, which runs once for each seed. */
#include "job/schedules.h"

#include "job/child_run.h"
#include "session/message.h"

#include <stdio.h>

static bool run_seed(const struct schedules *schedules, uint64_t seed, struct child_run *run,
                     struct error *error)
{
    struct options options = schedules->request->common;
    options.device.seed = seed;
    options.json_path = options.sarif_path = NULL;
    return child_run_checked(run, &options, &schedules->session->suppressions, error);
}

static bool try_seed(struct schedules *schedules, const struct child_run *reference,
                     struct error *error)
{
    struct child_run run = {.request = reference->request,
                            .path = reference->path,
                            .tape = reference->tape,
                            .captures_output = true,
                            .hides_errors = true};
    const bool ok = run_seed(schedules, schedules->seeds.current, &run, error);
    schedules->is_interrupted = !ok || schedules_was_interrupted();
    if (!schedules->is_interrupted) {
        schedules_take_findings(schedules, &run.outcome.findings);
        schedules_compare_output(schedules, &reference->output, &run.output);
        if (run.status != reference->status)
            schedules_note(schedules, false, "the exit status is %d instead of %d", run.status,
                           reference->status);
    }
    child_run_free(&run);
    return ok;
}

/* Seed 0 is an ordinary run, which prints its own findings and summary. */
static bool run_reference(struct schedules *schedules, struct child_run *reference,
                          struct error *error)
{
    if (!run_seed(schedules, 0, reference, error))
        return false;
    fwrite(text_string(&reference->output), 1, reference->output.length, stdout);
    session_adopt(schedules->session, &reference->outcome);
    schedules->session->trouble = reference->outcome.totals.trouble;
    schedules_set_reference(schedules);
    return reference->outcome.processes > 0 ||
           FAIL(error, "the program did not start or could not share its findings, so no schedules "
                       "were compared");
}

static bool search_seeds(struct schedules *schedules, struct child_run *reference,
                         struct error *error)
{
    if (!input_tape_open(reference->tape, error) || !run_reference(schedules, reference, error))
        return false;
    bool ok = true;
    while (schedules_next(schedules))
        ok = try_seed(schedules, reference, error);
    schedules_finish(schedules);
    schedules->session->interrupted = schedules_was_interrupted();
    return ok;
}

int schedules_try_program(const char *path, const struct request *request)
{
    struct error error;
    struct session *const session = session_start(&request->common, &error);
    if (!session)
        return message_trouble("%s", error.message);
    session->quiet = true;
    session->target = (struct place){.file = intern(request->target)};
    struct schedules schedules = {.request = request, .session = session};
    struct input_tape tape;
    struct child_run reference = {
        .request = request, .path = path, .tape = &tape, .captures_output = true};
    schedules_catch_interrupt();
    if (!search_seeds(&schedules, &reference, &error))
        session_trouble(session, "%s", error.message);
    input_tape_close(&tape);
    child_run_free(&reference);
    return session_end(session, reference.status);
}
