/* One kernel launch on the GPU, alone or beside the emulator's. */
#include "gpu/launches.h"

#include "base/alloc.h"
#include "data/difference.h"
#include "gpu/hardware.h"
#include "memory/memory.h"
#include "report/render.h"
#include "session/message.h"
#include "session/seeds.h"

#include <stdlib.h>

enum {
    OTHER_SCHEDULES = 4,
    /* Not zero, or a store of zero that only the emulator makes would go unseen. */
    COMPARISON_FILLER = 0xa5,
};

static void add_fault(const struct setup *setup, int fault, struct text *report)
{
    text_addf(report, "error: %s failed on %s\n  %s\n", setup->job->kernel->info->name,
              setup_label(setup), driver_error_text(&setup->driver, fault));
}

static void print_report(struct text *report)
{
    message_print(text_string(report));
    text_free(report);
}

/* A GPU says what went wrong and never where, which the emulator can. */
static int explain_fault(const struct setup *setup, int fault)
{
    struct text report = {0};
    add_fault(setup, fault, &report);
    const char *const failure = intern(report.data);
    text_add(&report, "note: running it on the emulator, to find the cause\n");
    print_report(&report);
    struct error error;
    struct session *session = session_start(&setup->request.common, &error);
    if (!session)
        return message_trouble("%s", error.message);
    struct launch_result result;
    session->device->hooks.print = NULL;
    session_fail(session, FAILURE_COMPARE, (struct place){0}, failure);
    job_launch(setup->job, session, &result);
    return session_end(session, EXIT_CLEAN);
}

int kernel_run_on_gpu(const struct setup *setup)
{
    struct error error;
    struct session *session = session_start(&setup->request.common, &error);
    if (!session)
        return message_trouble("%s", error.message);
    struct hardware_run gpu = {.driver = &setup->driver, .code = &setup->code, .job = setup->job};
    session->quiet = true;
    if (!job_upload(setup->job, session->device, &error) || !hardware_launch(&gpu, &error)) {
        session_trouble(session, "%s", error.message);
    } else if (gpu.fault) {
        session_destroy(session);
        return explain_fault(setup, gpu.fault);
    } else {
        job_report(setup->job, gpu.results, session);
        struct text report = {0};
        text_addf(&report, "cuemu: %s ran on %s, where no checks are made\n",
                  setup->job->kernel->info->name, setup_label(setup));
        print_report(&report);
    }
    hardware_free(&gpu);
    return session_end(session, EXIT_CLEAN);
}

/* One buffer that the kernel could have changed. */
struct buffer_pair {
    size_t index;
    struct difference difference;
    struct spread spread;
    bool agrees;
};

struct kernel_comparison {
    const struct setup *setup;
    struct session *session;
    struct array *results;
    struct text printed, gpu_printed;
    struct hardware_run gpu;
    struct buffer_pair *pairs;
    size_t pair_count;
};

static void keep_printed(void *context, const struct printed *printed)
{
    struct kernel_comparison *run = ((struct session *)context)->client;
    text_add_bytes(&run->printed, printed->text, printed->length);
    fwrite(printed->text, 1, printed->length, stdout);
}

static bool measure_buffers(struct kernel_comparison *run)
{
    const struct job *job = run->setup->job;
    bool agree = true;
    for (size_t i = 0; i < job->buffer_count; i++) {
        const struct buffer *buffer = &job->buffers[i];
        if (buffer->role == BUFFER_PARAMETER)
            continue;
        struct buffer_pair pair = {.index = i,
                                   .difference = {.name = buffer->name,
                                                  .actual = &run->gpu.results[i],
                                                  .reference = &run->results[i],
                                                  .actual_label = "GPU",
                                                  .reference_label = "emulator"}};
        pair.agrees = difference_measure(&pair.difference, &job->request->tolerance);
        agree &= pair.agrees;
        /* An input is worth a line only if something has written to it after all. */
        if (!pair.agrees || !buffer->is_read_only)
            *APPEND(run->pairs, run->pair_count) = pair;
    }
    return agree;
}

static bool try_schedule(struct kernel_comparison *run, uint64_t seed, struct error *error)
{
    struct device_options options = run->session->device->options;
    options.seed = seed;
    options.checks = 0;
    options.track_writers = false;
    struct rerun rerun;
    const bool ok = job_rerun(run->setup->job, &options, &rerun, error);
    struct array *again = ok ? job_results(&rerun.job) : NULL;
    for (size_t i = 0; again && i < run->pair_count; i++) {
        struct buffer_pair *pair = &run->pairs[i];
        if (!pair->agrees)
            difference_spread_add(&pair->spread, &run->results[pair->index], &again[pair->index],
                                  seed);
    }
    free(again);
    job_rerun_free(&rerun);
    return ok;
}

static bool classify_differences(struct kernel_comparison *run, struct error *error)
{
    const struct request *request = &run->setup->request;
    struct seeds seeds = {.first = request->first_seed,
                          .count = request->schedule_count ?: OTHER_SCHEDULES + 1,
                          .reference = request->common.device.seed};
    while (seeds_next(&seeds))
        if (!try_schedule(run, seeds.current, error))
            return false;
    for (size_t i = 0; i < run->pair_count; i++) {
        struct buffer_pair *pair = &run->pairs[i];
        pair->difference.spread = &pair->spread;
        if (!pair->agrees)
            difference_measure(&pair->difference, &request->tolerance);
    }
    return true;
}

static void add_writer(const struct kernel_comparison *run, const struct buffer_pair *pair,
                       struct text *text)
{
    const struct difference *difference = &pair->difference;
    const struct layout *layout = &difference->reference->layout;
    struct mismatch at = difference->comparison.first[0];
    const struct field *field = &layout->fields[at.expected_field];
    const struct region *const region = run->setup->job->buffers[pair->index].region;
    const uint64_t address = region->base + at.expected_index * layout->size + field->offset;
    struct writer writer;
    array_format_place(difference->reference, difference->name, at.expected_index, field, text);
    if (!device_last_writer(run->session->device, address, &writer)) {
        text_add(text, " was written by no thread in the emulator");
        return;
    }
    text_add(text, " was written in the emulator at ");
    render_place(text, writer.place);
    text_addf(text, ", block " XYZ_FORMAT ", thread " XYZ_FORMAT, XYZ_ARGUMENTS(writer.block),
              XYZ_ARGUMENTS(writer.thread));
}

static bool report_results(struct kernel_comparison *run, const struct line_rules *rules,
                           struct text *report)
{
    struct error error;
    bool agree = measure_buffers(run);
    if (!agree && !classify_differences(run, &error)) {
        session_trouble(run->session, "%s", error.message);
        return false;
    }
    for (size_t i = 0; i < run->pair_count; i++) {
        struct text writer = {0};
        if (!run->pairs[i].agrees)
            add_writer(run, &run->pairs[i], &writer);
        difference_format(&run->pairs[i].difference, writer.data, report);
        text_free(&writer);
    }
    agree &= compare_lines("printf", &run->printed, &run->gpu_printed, rules, report);
    if (report->length == 0)
        text_add(report, "note: the kernel has no buffer to write to, and prints nothing\n");
    if (session_has_errors(run->session))
        text_add(report, agree ? "note: the GPU ran past the errors above without a fault\n"
                               : FIX_ERRORS_FIRST);
    text_addf(report, "cuemu: the emulator and %s %s\n", setup_label(run->setup),
              agree ? "agree" : "differ");
    return agree;
}

static void compare_with_gpu(struct kernel_comparison *run, const struct line_rules *rules)
{
    struct session *session = run->session;
    struct text report = {0};
    struct error error;
    if (!hardware_launch(&run->gpu, &error)) {
        session_trouble(session, "%s", error.message);
    } else if (run->gpu.fault) {
        add_fault(run->setup, run->gpu.fault, &report);
        text_add(&report, session_has_errors(session)
                              ? "note: the emulator's findings above give the likely cause\n"
                              : "note: the emulator found no error that would explain it\n");
        session_fail(session, FAILURE_COMPARE, (struct place){0}, report.data);
    } else if (!report_results(run, rules, &report) && !session->trouble) {
        session_fail(session, FAILURE_COMPARE, (struct place){0}, report.data);
    }
    print_report(&report);
}

int kernel_compare(const struct setup *setup, const struct line_rules *rules)
{
    struct error error;
    struct session *session = session_start(&setup->request.common, &error);
    if (!session)
        return message_trouble("%s", error.message);
    struct kernel_comparison run = {.setup = setup, .session = session};
    run.gpu = (struct hardware_run){.driver = &setup->driver,
                                    .code = &setup->code,
                                    .job = setup->job,
                                    .filler = COMPARISON_FILLER,
                                    .printed = &run.gpu_printed};
    session->client = &run;
    session->device->hooks.print = keep_printed;
    session->device->options.track_writers = true;
    struct launch_result result;
    if (job_launch(setup->job, session, &result) && !session->interrupted) {
        run.results = job_results(setup->job);
        if (result.status != LAUNCH_REJECTED)
            job_report(setup->job, run.results, session);
        if (result.status == LAUNCH_TIMEOUT) {
            message_print(NOT_RUN_ON_GPU);
            session_fail(session, FAILURE_COMPARE, (struct place){0}, NOT_RUN_ON_GPU);
        } else {
            compare_with_gpu(&run, rules);
        }
    }
    for (size_t i = 0; i < run.pair_count; i++)
        difference_spread_free(&run.pairs[i].spread);
    free(run.pairs);
    free(run.results);
    hardware_free(&run.gpu);
    text_free(&run.printed);
    text_free(&run.gpu_printed);
    return session_end(session, EXIT_CLEAN);
}
