#include "job/schedules_run.h"

#include "base/alloc.h"
#include "base/process.h"
#include "job/input_tape.h"
#include "job/schedules.h"
#include "session/message.h"

#include <stdio.h>
#include <stdlib.h>

struct trial {
    int status;
    struct text output, errors;
    struct run_outcome outcome;
};

struct search {
    const struct request *request;
    const char *path;
    struct words command;
    struct input_tape tape;
    struct survey survey;
    struct trial reference;
};

static void trial_free(struct trial *trial)
{
    text_free(&trial->output);
    text_free(&trial->errors);
    finding_list_clear(&trial->outcome.findings);
}

static bool run_trial(struct search *search, uint64_t seed, struct trial *trial,
                      struct error *error)
{
    struct shared_log *const log = shared_log_create();
    if (!log)
        return FAIL(error, "there is no memory for the program's findings");
    struct options options = search->request->common;
    options.device.seed = seed;
    options.json_path = options.sarif_path = NULL;
    char *const flags = options_format(&options);
    char *const log_name = shared_log_name(log, flags);
    struct words environment = {0};
    words_addf(&environment, OPTIONS_VARIABLE "=%s", flags);
    words_addf(&environment, SHARED_LOG_VARIABLE "=%s", log_name);
    free(log_name);
    free(flags);
    struct process process = {.command = &search->command,
                              .file = search->path,
                              .setenv = &environment,
                              .out = &trial->output,
                              .err = seed == 0 ? NULL : &trial->errors};
    const bool ok = input_tape_play(&search->tape, error) && process_run(&process, error);
    input_tape_stop(&search->tape);
    words_free(&environment);
    trial->status = process.status;
    trial->outcome.findings.suppressions = &search->survey.session->suppressions;
    shared_log_read(log, NULL, &trial->outcome);
    shared_log_close(log);
    return ok;
}

static bool try_seed(struct search *search, struct error *error)
{
    struct survey *survey = &search->survey;
    const struct trial *reference = &search->reference;
    struct trial trial = {0};
    bool ok = run_trial(search, survey->seed, &trial, error);
    survey->is_interrupted = !ok || survey_was_interrupted();
    if (!survey->is_interrupted) {
        survey_take_findings(survey, &trial.outcome.findings);
        survey_compare_output(survey, &reference->output, &trial.output);
        if (trial.status != reference->status)
            survey_note(survey, false, "the exit status is %d instead of %d", trial.status,
                        reference->status);
    }
    trial_free(&trial);
    return ok;
}

/* Seed 0 is an ordinary run, which prints its own findings and summary. */
static bool run_reference(struct search *search, struct error *error)
{
    struct session *const session = search->survey.session;
    struct trial *const reference = &search->reference;
    if (!run_trial(search, 0, reference, error))
        return false;
    fwrite(text_string(&reference->output), 1, reference->output.length, stdout);
    session->device->findings = reference->outcome.findings;
    reference->outcome.findings = (struct finding_list){0};
    session->trouble = reference->outcome.totals.trouble;
    survey_set_reference(&search->survey);
    return reference->outcome.processes > 0 ||
           FAIL(error, "the program did not start or could not share its findings, so no schedules "
                       "were compared");
}

static bool search_seeds(struct search *search, struct error *error)
{
    if (!input_tape_open(&search->tape, error) || !run_reference(search, error))
        return false;
    bool ok = true;
    while (survey_next(&search->survey))
        ok = try_seed(search, error);
    survey_finish(&search->survey);
    search->survey.session->interrupted = survey_was_interrupted();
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
    struct search search = {
        .request = request, .path = path, .survey = {.request = request, .session = session}};
    words_add(&search.command, request->target);
    words_add_all(&search.command, &request->program_args);
    survey_catch_interrupt();
    if (!search_seeds(&search, &error))
        session_trouble(session, "%s", error.message);
    const int status = session_finish(session, search.reference.status);
    input_tape_close(&search.tape);
    trial_free(&search.reference);
    words_free(&search.command);
    session_destroy(session);
    return status;
}
