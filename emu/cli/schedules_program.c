#include "cli/schedules.h"

#include "base/alloc.h"
#include "base/file.h"
#include "cc/process.h"
#include "cc/scratch.h"
#include "cli/input_tape.h"
#include "cli/message.h"
#include "cli/survey.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct trial {
    int status;
    struct text output, errors;
    json_t *json, *sarif; /* NULL if the program wrote none */
    struct words names, messages;
};

struct search {
    const struct run_options *options;
    const char *path;
    struct words command;
    char *folder, *json_path, *sarif_path;
    struct input_tape tape;
    struct survey survey;
    struct trial reference; /* its reports gather the findings of the other seeds too */
    struct words gathered;
};

static void trial_free(struct trial *trial)
{
    text_free(&trial->output);
    text_free(&trial->errors);
    json_decref(trial->json);
    json_decref(trial->sarif);
    words_free(&trial->names);
    words_free(&trial->messages);
}

static const char *string_at(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

static struct place place_of(const json_t *object)
{
    return (struct place){.file = json_string_value(json_object_get(object, "file")),
                          .line = json_integer_value(json_object_get(object, "line"))};
}

static json_t *findings_of(const struct trial *trial)
{
    return json_object_get(trial->json, "findings");
}

/* They begin with the same findings as findings_of, in the same order. */
static json_t *results_of(const struct trial *trial)
{
    return json_object_get(json_array_get(json_object_get(trial->sarif, "runs"), 0), "results");
}

static void name_findings(struct trial *trial)
{
    for (size_t i = 0; i < json_array_size(findings_of(trial)); i++) {
        const json_t *finding = json_array_get(findings_of(trial), i);
        const json_t *related = json_object_get(finding, "related");
        struct place other = {0};
        for (size_t k = 0; k < json_array_size(related); k++)
            if (strcmp(string_at(json_array_get(related, k), "role"), "other-access") == 0)
                other = place_of(json_array_get(related, k));
        words_add(&trial->names,
                  survey_finding_name(string_at(finding, "severity"), string_at(finding, "kind"),
                                      place_of(finding), other));
        words_add(&trial->messages, string_at(finding, "message"));
    }
}

static bool run_trial(struct search *search, uint64_t seed, struct trial *trial,
                      struct error *error)
{
    struct options options = search->options->common;
    options.device.seed = seed;
    options.json_path = search->json_path;
    options.sarif_path = options.sarif_path ? search->sarif_path : NULL;
    char *flags = options_format(&options);
    struct words environment = {0};
    words_addf(&environment, OPTIONS_VARIABLE "=%s", flags);
    free(flags);
    struct process process = {.command = &search->command,
                              .file = search->path,
                              .setenv = &environment,
                              .out = &trial->output,
                              .err = seed == 0 ? NULL : &trial->errors};
    bool ok = input_tape_play(&search->tape, error) && process_run(&process, error);
    input_tape_stop(&search->tape);
    words_free(&environment);
    trial->status = process.status;
    trial->json = json_load_file(search->json_path, 0, NULL);
    trial->sarif = json_load_file(search->sarif_path, 0, NULL);
    unlink(search->json_path);
    unlink(search->sarif_path);
    name_findings(trial);
    return ok;
}

static void gather_findings(struct search *search, const struct trial *trial)
{
    for (size_t i = 0; i < trial->names.count; i++) {
        size_t known = 0;
        while (known < search->gathered.count &&
               strcmp(search->gathered.items[known], trial->names.items[i]) != 0)
            known++;
        if (known < search->gathered.count)
            continue;
        words_add(&search->gathered, trial->names.items[i]);
        json_array_append(findings_of(&search->reference), json_array_get(findings_of(trial), i));
        json_array_append(results_of(&search->reference), json_array_get(results_of(trial), i));
    }
}

static bool try_seed(struct search *search, struct error *error)
{
    struct survey *survey = &search->survey;
    const struct trial *reference = &search->reference;
    struct trial trial = {0};
    bool ok = run_trial(search, survey->seed, &trial, error);
    survey->is_interrupted = !ok || survey_was_interrupted();
    if (!survey->is_interrupted) {
        survey_compare_findings(survey, &reference->names, &trial.names, &trial.messages);
        survey_compare_output(survey, &reference->output, &trial.output);
        if (trial.status != reference->status)
            survey_note(survey, false, "the exit status is %d instead of %d", trial.status,
                        reference->status);
        gather_findings(search, &trial);
    }
    trial_free(&trial);
    return ok;
}

static bool write_report(const char *path, const json_t *report, struct error *error)
{
    struct file_writer writer;
    if (!path || !report)
        return true;
    if (!file_begin(&writer, path, error))
        return false;
    json_dumpf(report, writer.stream, JSON_INDENT(2));
    putc('\n', writer.stream);
    return file_commit(&writer, error);
}

static bool search_seeds(struct search *search, int *status, struct error *error)
{
    const struct options *common = &search->options->common;
    struct trial *reference = &search->reference;
    if ((common->json_path && !file_check_writable(common->json_path, error)) ||
        (common->sarif_path && !file_check_writable(common->sarif_path, error)) ||
        !run_trial(search, 0, reference, error))
        return false;
    fwrite(text_string(&reference->output), 1, reference->output.length, stdout);
    *status = reference->status;
    words_add_all(&search->gathered, &reference->names);
    bool could_not_run = reference->status == EXIT_TROUBLE && !reference->json;
    bool ok = true;
    if (!survey_was_interrupted() && !could_not_run) {
        while (survey_next(&search->survey))
            ok = try_seed(search, error);
        if (!survey_finish(&search->survey) && *status != EXIT_TROUBLE)
            *status = EXIT_FINDINGS;
    }
    if (survey_was_interrupted() && *status == EXIT_CLEAN)
        *status = EXIT_INTERRUPTED;
    return ok && write_report(common->json_path, reference->json, error) &&
           write_report(common->sarif_path, reference->sarif, error);
}

int schedules_try_program(const char *path, const struct run_options *options)
{
    struct error error;
    struct search search = {.options = options,
                            .path = path,
                            .survey = {.options = options},
                            .folder = scratch_create(NULL, &error)};
    if (!search.folder)
        return message_trouble("%s", error.message);
    search.json_path = alloc_format("%s/findings.json", search.folder);
    search.sarif_path = alloc_format("%s/findings.sarif", search.folder);
    words_add(&search.command, options->target);
    words_add_all(&search.command, &options->program_args);
    survey_catch_interrupt();
    int status = EXIT_TROUBLE;
    if (!input_tape_open(&search.tape, &error) || !search_seeds(&search, &status, &error))
        status = message_trouble("%s", error.message);
    input_tape_close(&search.tape);
    trial_free(&search.reference);
    words_free(&search.gathered);
    words_free(&search.command);
    free(search.json_path);
    free(search.sarif_path);
    scratch_remove(search.folder);
    return status;
}
