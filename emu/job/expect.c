#include "job/expect.h"

#include "base/alloc.h"
#include "job/selection.h"
#include "memory/memory.h"
#include "report/render.h"
#include "session/message.h"

#include <stdlib.h>
#include <string.h>

struct verdict {
    const struct expectation *expectation;
    struct array actual, wanted;
    struct comparison comparison;
};

static bool evaluate_expectation(const struct job *job, size_t index, const struct array *results,
                                 struct verdict *verdict)
{
    const struct expectation *expectation = verdict->expectation = &job->state->expects[index];
    verdict->actual = selection_take(&expectation->actual, results);
    verdict->wanted = expectation->is_relative ? selection_take(&expectation->other, results)
                                               : expectation->wanted.initial;
    return compare_arrays(&verdict->actual, &verdict->wanted, &job->request->tolerance,
                          UNWRITTEN_DIFFERS, &verdict->comparison);
}

static void verdict_free(struct verdict *verdict, const struct array *results)
{
    selection_release(&verdict->actual, &verdict->expectation->actual, results);
    if (verdict->expectation->is_relative)
        selection_release(&verdict->wanted, &verdict->expectation->other, results);
}

bool expect_holds(const struct job *job, size_t index, const struct array *results)
{
    struct verdict verdict = {0};
    bool holds = evaluate_expectation(job, index, results, &verdict);
    verdict_free(&verdict, results);
    return holds;
}

enum writer_search { WRITER_UNKNOWN, WRITER_NONE, WRITER_FOUND };

/* Keeping track of writers is slow, so a run that did not is repeated to find one. */
static enum writer_search find_writer_by_rerun(const struct job *job, const struct device *original,
                                               size_t buffer, uint64_t offset,
                                               struct writer *writer)
{
    struct device_options options = original->options;
    options.track_writers = true;
    struct rerun rerun;
    struct error unwanted;
    enum writer_search found = WRITER_UNKNOWN;
    if (job_rerun(job, &options, &rerun, &unwanted)) {
        const uint64_t address = rerun.job.buffers[buffer].region->base + offset;
        found = device_last_writer(rerun.device, address, writer) ? WRITER_FOUND : WRITER_NONE;
    }
    job_rerun_free(&rerun);
    return found;
}

static enum writer_search find_writer(const struct job *job, const struct device *device,
                                      size_t buffer, uint64_t offset, struct writer *writer)
{
    const struct region *region = job->buffers[buffer].region;
    if (!region || device->launch_count == 0 || job->library->module->is_plain ||
        memory_find(device->memory, region->base) != region)
        return WRITER_UNKNOWN;
    if (device_last_writer(device, region->base + offset, writer))
        return WRITER_FOUND;
    if (device_knows_writers(device))
        return WRITER_NONE;
    return job->runs_once ? WRITER_UNKNOWN
                          : find_writer_by_rerun(job, device, buffer, offset, writer);
}

static void add_debug_command(const struct job *job, const char *element, uint64_t seed,
                              struct text *text)
{
    struct text extra = {0};
    char *watch = alloc_format("watch %s", element);
    text_add(&extra, "-ex");
    words_quote(&extra, watch);
    text_add(&extra, " -ex run");
    text_add(text, "help: to stop where it is written:\n  ");
    request_replay(job->request, "debug", seed, extra.data, text);
    text_add(text, "\n");
    text_free(&extra);
    free(watch);
}

static void add_writer(const struct writer *writer, const char *element, struct text *text)
{
    text_addf(text, "note: %s was last written by block " XYZ_FORMAT ", thread " XYZ_FORMAT ", at ",
              element, XYZ_ARGUMENTS(writer->block), XYZ_ARGUMENTS(writer->thread));
    render_place(text, writer->place);
    text_add(text, "\n");
    render_source(text, writer->place, NULL, false);
}

/* Returns where the first wrong element was written, if that is known. */
static struct place explain_mismatch(const struct job *job, const struct verdict *verdict,
                                     const struct device *device, struct text *text)
{
    const struct selection *selection = &verdict->expectation->actual;
    const struct mismatch *first = &verdict->comparison.first[0];
    const struct field *field = &selection->layout.fields[first->field];
    uint64_t offset = selection->offset + first->index * selection->layout.size + field->offset;
    struct text element = {0}, flags = {0};
    array_format_place(&verdict->actual, selection->name, first->index, field, &element);
    struct writer writer;
    enum writer_search search = find_writer(job, device, selection->buffer, offset, &writer);
    if (search == WRITER_FOUND)
        add_writer(&writer, element.data, text);
    if (search == WRITER_NONE)
        text_addf(text, "note: no thread wrote %s; does the %s reach it?\n", element.data,
                  device->options.only_blocks ? "choice of blocks" : "grid");
    if (compare_suggest(&verdict->comparison, &flags))
        text_addf(text, "help: it would pass with %s\n", flags.data);
    if (search == WRITER_FOUND)
        add_debug_command(job, element.data, device->options.seed, text);
    text_free(&flags);
    text_free(&element);
    return search == WRITER_FOUND ? writer.place : module_kernel_place(job->kernel);
}

static void report_mismatch(const struct job *job, const struct verdict *verdict,
                            struct session *session)
{
    struct place place = module_kernel_place(job->kernel);
    const struct selection *selection = &verdict->expectation->actual;
    const struct comparison *comparison = &verdict->comparison;
    size_t count = verdict->actual.count;
    struct text text = {0};
    if (comparison->sizes_differ) {
        text_addf(&text, "%s has %zu element%s, but the expected value has %zu\n", selection->text,
                  count, text_plural(count), verdict->wanted.count);
        if (verdict->wanted.count == 1)
            text_addf(&text, "help: to expect one value in every element, write fill:%zu:VALUE\n",
                      count);
        else if (verdict->wanted.count < count && !strchr(selection->text, '['))
            text_addf(&text, "help: to verify only the first ones, name them: '%s[0:%zu]'\n",
                      selection->name, verdict->wanted.count);
    } else {
        text_addf(&text, "%s differs from what was expected in %zu of %zu element%s\n",
                  selection->text, comparison->wrong_count, count, text_plural(count));
        compare_list(comparison, selection->name, &verdict->actual, &verdict->wanted, "expected",
                     &text);
        place = explain_mismatch(job, verdict, session->device, &text);
    }
    char *const shown = alloc_format("error[expect]: %s\n", text.data);
    message_print(shown);
    free(shown);
    session_fail(session, FAILURE_EXPECT, place, text.data);
    text_free(&text);
}

void expect_report(const struct job *job, const struct array *results, struct session *session)
{
    size_t count = job->request->expects.count, failures = 0;
    for (size_t i = 0; i < count; i++) {
        struct verdict verdict = {0};
        if (!evaluate_expectation(job, i, results, &verdict)) {
            report_mismatch(job, &verdict, session);
            failures++;
        }
        verdict_free(&verdict, results);
    }
    if (failures > 0)
        message_line("%zu of %zu expectation%s failed", failures, count, text_plural(count));
    else if (count > 0)
        message_line("%zu expectation%s met", count, text_plural(count));
}
