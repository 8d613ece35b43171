/* schedules_kernel.c - --schedules for one kernel, whose buffers are compared too. */
#include "job/schedules.h"

#include "base/alloc.h"
#include "job/expect.h"
#include "session/message.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct search {
    struct job *job;
    struct session *session; /* of seed 0; it gathers the findings of the others too */
    struct schedules schedules;
    struct text output;    /* what seed 0 printed */
    struct array *results; /* a copy of seed 0's; NULL if it has none */
    bool *expectation_held;
};

static void on_print(void *context, const struct printed *printed)
{
    const struct session *session = context;
    text_add_bytes(session->client, printed->text, printed->length);
    if (!session->quiet)
        fwrite(printed->text, 1, printed->length, stdout);
}

/* False if the kernel did not run to its end. */
static bool launch_capturing(struct job *job, struct session *session, struct text *output)
{
    session->client = output;
    session->device->hooks.print = on_print;
    struct launch_result result;
    bool ran = job_launch(job, session, &result);
    return ran && result.status != LAUNCH_REJECTED && result.status != LAUNCH_INTERRUPTED;
}

static bool run_reference(struct search *search)
{
    struct job *job = search->job;
    if (!launch_capturing(job, search->session, &search->output))
        return false;
    schedules_set_reference(&search->schedules);
    struct array *results = job_results(job);
    job_report(job, results, search->session);
    search->expectation_held = alloc_zeroed(job->request->expects.count + 1, sizeof(bool));
    for (size_t i = 0; i < job->request->expects.count; i++)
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
    if (compare_arrays(result, reference, &search->job->request->tolerance, UNWRITTEN_DIFFERS,
                       &comparison))
        return;
    struct variation *variation =
        schedules_note(&search->schedules, false, "%s differs", buffer->name);
    if (!variation)
        return;
    text_addf(&variation->example, "  under seed %" PRIu64 ", in %zu of %zu element%s:\n",
              search->schedules.seeds.current, comparison.wrong_count, result->count,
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
    for (size_t i = 0; i < job->request->expects.count; i++) {
        if (!search->expectation_held[i] || expect_holds(job, i, results))
            continue;
        const struct setting *setting = &job->request->expects.items[i];
        struct variation *variation =
            schedules_note(&search->schedules, false, "--expect %s fails", setting->name);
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

static void try_seed(struct search *search)
{
    struct options options = search->job->request->common;
    options.device.seed = search->schedules.seeds.current;
    options.json_path = options.sarif_path = NULL;
    struct error error;
    struct session *session = session_start(&options, &error);
    if (!session) {
        session_trouble(search->session, "%s", error.message);
        search->schedules.is_interrupted = true;
        return;
    }
    session->quiet = true;
    session->device->hooks.notice = NULL;
    struct text output = {0};
    if (launch_capturing(search->job, session, &output) && !session->interrupted) {
        schedules_take_findings(&search->schedules, &session->device->findings);
        schedules_compare_output(&search->schedules, &search->output, &output);
        compare_results(search);
        session_flush(search->session);
    }
    search->session->trouble |= session->trouble;
    search->session->interrupted |= session->interrupted;
    search->schedules.is_interrupted = session->trouble || session->interrupted;
    text_free(&output);
    session_destroy(session);
}

int schedules_try_kernel(struct job *job)
{
    struct options options = job->request->common;
    options.device.seed = 0;
    struct error error;
    struct search search = {.job = job,
                            .session = session_start(&options, &error),
                            .schedules = {.request = job->request}};
    if (!search.session)
        return message_trouble("%s", error.message);
    search.schedules.session = search.session;
    if (run_reference(&search)) {
        schedules_catch_interrupt();
        while (schedules_next(&search.schedules))
            try_seed(&search);
        search.session->interrupted |= schedules_was_interrupted();
        schedules_finish(&search.schedules);
    }
    const int status = session_end(search.session, EXIT_CLEAN);
    for (size_t i = 0; search.results && i < job->buffer_count; i++)
        array_free(&search.results[i]);
    free(search.results);
    free(search.expectation_held);
    text_free(&search.output);
    return status;
}
