#include "cli/schedules.h"

#include "base/alloc.h"
#include "cli/expect.h"
#include "cli/message.h"
#include "cli/survey.h"
#include "report/render.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What one run printed and found. */
struct trace {
    struct text output;
    struct words names, messages;
};

struct search {
    struct job *job;
    struct session *session; /* of seed 0; it gathers the findings of the others too */
    struct survey survey;
    struct trace reference;
    struct array *results; /* a copy of seed 0's; NULL if it has none */
    bool *expectation_held;
    struct words gathered; /* the names of the session's findings */
};

static void trace_free(struct trace *trace)
{
    text_free(&trace->output);
    words_free(&trace->names);
    words_free(&trace->messages);
}

static void on_print(void *context, const struct printed *printed)
{
    const struct session *session = context;
    struct trace *trace = session->client;
    text_add_bytes(&trace->output, printed->text, printed->length);
    if (!session->quiet)
        fwrite(printed->text, 1, printed->length, stdout);
}

static const char *name_of(const struct finding *finding)
{
    struct place other = {0};
    for (size_t i = 0; i < finding->related_count; i++)
        if (strcmp(finding->related[i].role, "other-access") == 0)
            other = finding->related[i].place;
    return survey_finding_name(finding->severity == SEVERITY_ERROR ? "error" : "warning",
                               finding_kind_name(finding->kind), finding->place, other);
}

/* False if the kernel did not run to its end. */
static bool launch(struct job *job, struct session *session, struct trace *trace)
{
    session->client = trace;
    session->device->hooks.print = on_print;
    struct launch_result result;
    bool ran = job_launch(job, session, &result);
    const struct finding_list *findings = &session->device->findings;
    for (size_t i = 0; i < findings->count; i++) {
        if (suppressions_match(&session->suppressions, findings->items[i]))
            continue;
        words_add(&trace->names, name_of(findings->items[i]));
        words_add(&trace->messages, findings->items[i]->message);
    }
    return ran && result.status != LAUNCH_REJECTED && result.status != LAUNCH_INTERRUPTED;
}

static bool run_reference(struct search *search)
{
    struct job *job = search->job;
    if (!launch(job, search->session, &search->reference))
        return false;
    words_add_all(&search->gathered, &search->reference.names);
    struct array *results = job_results(job);
    job_report(job, results, search->session);
    search->expectation_held = alloc_zeroed(job->options->expects.count + 1, sizeof(bool));
    for (size_t i = 0; i < job->options->expects.count; i++)
        search->expectation_held[i] = expect_holds(job, i, results);
    search->results = alloc_zeroed(job->buffer_count + 1, sizeof *search->results);
    struct error error;
    bool ok = true;
    for (size_t i = 0; ok && i < job->buffer_count; i++)
        ok = array_copy(&search->results[i], &results[i], &error);
    if (!ok)
        session_trouble(search->session, "%s", error.message);
    free(results);
    return ok;
}

/* Addresses of real memory are not the same from one device to the next. */
static void mask_pointers(const struct buffer *buffer, struct array *result,
                          const struct array *reference)
{
    for (size_t i = 0; i < buffer->slot_count; i++)
        memcpy(result->bytes + buffer->slots[i].offset, reference->bytes + buffer->slots[i].offset,
               sizeof(uint64_t));
}

static void compare_buffer(struct search *search, size_t index, struct array *result)
{
    const struct buffer *buffer = &search->job->buffers[index];
    const struct array *reference = &search->results[index];
    if (search->job->library->module->is_plain)
        mask_pointers(buffer, result, reference);
    struct comparison comparison;
    if (compare_arrays(result, reference, &search->job->options->tolerance, UNWRITTEN_DIFFERS,
                       &comparison))
        return;
    struct variation *variation = survey_note(&search->survey, false, "%s differs", buffer->name);
    if (!variation)
        return;
    text_addf(&variation->example, "  under seed %" PRIu64 ", in %zu of %zu element%s:\n",
              search->survey.seed, comparison.wrong_count, result->count,
              text_plural(result->count));
    compare_list(&comparison, buffer->name, result, reference, "but seed 0 gave",
                 &variation->example);
    struct text flags = {0};
    const struct field *field = &result->layout.fields[comparison.first[0].field];
    if (scalar_is_float(field->scalar) && compare_suggest(&comparison, &flags))
        text_addf(&variation->example, "help: if that is only rounding, that seed passes with %s\n",
                  flags.data);
    text_free(&flags);
    text_add(&variation->flags, "--print");
    words_quote(&variation->flags, buffer->name);
}

static void compare_results(struct search *search)
{
    const struct job *job = search->job;
    struct array *results = job_results(job);
    for (size_t i = 0; i < job->options->expects.count; i++) {
        if (!search->expectation_held[i] || expect_holds(job, i, results))
            continue;
        const struct setting *setting = &job->options->expects.items[i];
        struct variation *variation =
            survey_note(&search->survey, false, "--expect %s fails", setting->name);
        if (variation) {
            text_add(&variation->flags, "--print");
            words_quote(&variation->flags, setting->name);
        }
    }
    for (size_t i = 0; i < job->buffer_count; i++)
        if (job->buffers[i].role != BUFFER_PARAMETER)
            compare_buffer(search, i, &results[i]);
    free(results);
}

static void gather_findings(struct search *search, const struct finding_list *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        const char *name = name_of(findings->items[i]);
        size_t known = 0;
        while (known < search->gathered.count && strcmp(search->gathered.items[known], name) != 0)
            known++;
        if (known < search->gathered.count)
            continue;
        words_add(&search->gathered, name);
        struct finding *taken = alloc_zeroed(1, sizeof *taken);
        *taken = *findings->items[i];
        *findings->items[i] = (struct finding){0};
        taken->fold_key = hash_string(search->survey.seed, name);
        finding_note(taken, "seed 0 does not show this; it was found with --seed %" PRIu64,
                     search->survey.seed);
        finding_list_add(&search->session->device->findings, taken);
    }
    session_flush(search->session);
}

static void try_seed(struct search *search)
{
    struct options options = search->job->options->common;
    options.device.seed = search->survey.seed;
    options.json_path = options.sarif_path = NULL;
    struct error error;
    struct session *session = session_start(&options, &error);
    if (!session) {
        session_trouble(search->session, "%s", error.message);
        search->survey.is_interrupted = true;
        return;
    }
    session->quiet = true;
    session->device->hooks.notice = NULL;
    struct trace trace = {0};
    if (launch(search->job, session, &trace) && !session->interrupted) {
        survey_compare_findings(&search->survey, &search->reference.names, &trace.names,
                                &trace.messages);
        survey_compare_output(&search->survey, &search->reference.output, &trace.output);
        compare_results(search);
        gather_findings(search, &session->device->findings);
    }
    search->session->trouble |= session->trouble;
    search->session->interrupted |= session->interrupted;
    search->survey.is_interrupted = session->trouble || session->interrupted;
    trace_free(&trace);
    session_destroy(session);
}

int schedules_try_kernel(struct job *job)
{
    struct options options = job->options->common;
    options.device.seed = 0;
    struct error error;
    struct search search = {.job = job,
                            .session = session_start(&options, &error),
                            .survey = {.options = job->options}};
    if (!search.session)
        return message_trouble("%s", error.message);
    if (run_reference(&search)) {
        survey_catch_interrupt();
        while (survey_next(&search.survey))
            try_seed(&search);
        search.session->interrupted |= survey_was_interrupted();
        search.session->failed |= !survey_finish(&search.survey);
    }
    int status = session_finish(search.session, EXIT_CLEAN);
    session_destroy(search.session);
    for (size_t i = 0; search.results && i < job->buffer_count; i++)
        array_free(&search.results[i]);
    free(search.results);
    free(search.expectation_held);
    words_free(&search.gathered);
    trace_free(&search.reference);
    return status;
}
