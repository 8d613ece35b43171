/* One kernel launch on the GPU, alone or beside the emulator's. */
#include "gpu/launches.h"

#include "base/alloc.h"
#include "data/difference.h"
#include "gpu/hardware.h"
#include "memory/memory.h"
#include "report/render.h"
#include "session/message.h"

#include <stdlib.h>

enum {
    OTHER_SCHEDULES = 4,
    /* Not zero, or a store of zero that only the emulator makes would go unseen. */
    COMPARISON_FILLER = 0xa5,
};

static bool has_errors(const struct session *session)
{
    const struct finding_list *findings = &session->device->findings;
    for (size_t i = 0; i < findings->count; i++)
        if (session_is_error(session, findings->items[i]))
            return true;
    return false;
}

static void add_fault(const struct setup *setup, int fault, struct text *report)
{
    text_addf(report, "error: %s failed on %s\n  %s\n", setup->job->kernel->info->name,
              setup_label(setup), driver_error_text(&setup->driver, fault));
}

static void print_report(struct text *report)
{
    fflush(stdout);
    message_print(text_string(report));
    text_free(report);
}

static int finish(struct session *session)
{
    int status = session_finish(session, 0);
    session_destroy(session);
    return status;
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
    return finish(session);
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
    return finish(session);
}

/* One buffer that the kernel could have changed. */
struct pairing {
    size_t index;
    uint64_t address; /* on the session's device */
    struct difference difference;
    struct spread spread;
    bool agrees;
};

struct contest {
    const struct setup *setup;
    struct session *session;
    struct array *results;
    struct text printed, gpu_printed;
    struct hardware_run gpu;
    struct pairing *pairings;
    size_t pairing_count;
};

static void keep_printed(void *context, const struct printed *printed)
{
    struct contest *contest = ((struct session *)context)->client;
    text_add_bytes(&contest->printed, printed->text, printed->length);
    fwrite(printed->text, 1, printed->length, stdout);
}

static bool measure_buffers(struct contest *contest)
{
    const struct job *job = contest->setup->job;
    bool agree = true;
    for (size_t i = 0; i < job->buffer_count; i++) {
        const struct buffer *buffer = &job->buffers[i];
        if (buffer->role == BUFFER_PARAMETER)
            continue;
        struct pairing pairing = {.index = i,
                                  .address = buffer->region->base,
                                  .difference = {.name = buffer->name,
                                                 .actual = &contest->gpu.results[i],
                                                 .reference = &contest->results[i],
                                                 .actual_label = "GPU",
                                                 .reference_label = "emulator"}};
        pairing.agrees = difference_measure(&pairing.difference, &job->request->tolerance);
        agree &= pairing.agrees;
        /* An input is worth a line only if something has written to it after all. */
        if (!pairing.agrees || !buffer->is_read_only)
            *APPEND(contest->pairings, contest->pairing_count) = pairing;
    }
    return agree;
}

static bool try_schedule(struct contest *contest, uint64_t seed, struct error *error)
{
    struct job *job = contest->setup->job;
    struct device_options options = contest->session->device->options;
    options.seed = seed;
    options.checks = 0;
    options.track_writers = false;
    struct device *device = device_create(&options);
    bool ok = job_upload(job, device, error);
    struct launch_result result = {0};
    if (ok)
        launch_run(device, &job->config, &result);
    if (ok && result.status == LAUNCH_FAILED)
        ok = FAIL(error, "%s", result.error.message);
    struct array *again = ok ? job_results(job) : NULL;
    for (size_t i = 0; again && i < contest->pairing_count; i++) {
        struct pairing *pairing = &contest->pairings[i];
        if (!pairing->agrees)
            difference_spread_add(&pairing->spread, &contest->results[pairing->index],
                                  &again[pairing->index], seed);
    }
    free(again);
    device_destroy(device);
    return ok;
}

static bool tell_causes(struct contest *contest, struct error *error)
{
    const struct request *request = &contest->setup->request;
    uint64_t count = request->schedule_count ? request->schedule_count : OTHER_SCHEDULES + 1;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t seed = request->first_seed + i;
        if (seed != request->common.device.seed && !try_schedule(contest, seed, error))
            return false;
    }
    for (size_t i = 0; i < contest->pairing_count; i++) {
        struct pairing *pairing = &contest->pairings[i];
        pairing->difference.spread = &pairing->spread;
        if (!pairing->agrees)
            difference_measure(&pairing->difference, &request->tolerance);
    }
    return true;
}

static void add_writer(const struct contest *contest, const struct pairing *pairing,
                       struct text *text)
{
    const struct difference *difference = &pairing->difference;
    const struct layout *layout = &difference->reference->layout;
    struct mismatch at = difference->comparison.first[0];
    const struct field *field = &layout->fields[at.expected_field];
    uint64_t address = pairing->address + at.expected_index * layout->size + field->offset;
    struct writer writer;
    array_format_place(difference->reference, difference->name, at.expected_index, field, text);
    if (!device_last_writer(contest->session->device, address, &writer)) {
        text_add(text, " was written by no thread in the emulator");
        return;
    }
    text_add(text, " was written in the emulator at ");
    render_place(text, writer.place);
    text_addf(text, ", block (%u,%u,%u), thread (%u,%u,%u)", writer.block.x, writer.block.y,
              writer.block.z, writer.thread.x, writer.thread.y, writer.thread.z);
}

static bool report_results(struct contest *contest, const struct line_rules *rules,
                           struct text *report)
{
    struct error error;
    bool agree = measure_buffers(contest);
    if (!agree && !tell_causes(contest, &error)) {
        session_trouble(contest->session, "%s", error.message);
        return false;
    }
    for (size_t i = 0; i < contest->pairing_count; i++) {
        struct text writer = {0};
        if (!contest->pairings[i].agrees)
            add_writer(contest, &contest->pairings[i], &writer);
        difference_format(&contest->pairings[i].difference, writer.data, report);
        text_free(&writer);
    }
    agree &= compare_lines("printf", &contest->printed, &contest->gpu_printed, rules, report);
    if (report->length == 0)
        text_add(report, "note: the kernel has no buffer to write to, and prints nothing\n");
    if (has_errors(contest->session))
        text_add(report, agree ? "note: the GPU ran past the errors above without a fault\n"
                               : MEND_ERRORS_FIRST);
    text_addf(report, "cuemu: the emulator and %s %s\n", setup_label(contest->setup),
              agree ? "agree" : "differ");
    return agree;
}

static void compare_with_gpu(struct contest *contest, const struct line_rules *rules)
{
    struct session *session = contest->session;
    struct text report = {0};
    struct error error;
    if (!hardware_launch(&contest->gpu, &error)) {
        session_trouble(session, "%s", error.message);
    } else if (contest->gpu.fault) {
        add_fault(contest->setup, contest->gpu.fault, &report);
        text_add(&report, has_errors(session)
                              ? "note: the emulator's findings above give the likely cause\n"
                              : "note: the emulator found no error that would explain it\n");
        session_fail(session, FAILURE_COMPARE, (struct place){0}, report.data);
    } else if (!report_results(contest, rules, &report) && !session->trouble) {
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
    struct contest contest = {.setup = setup, .session = session};
    contest.gpu = (struct hardware_run){.driver = &setup->driver,
                                        .code = &setup->code,
                                        .job = setup->job,
                                        .filler = COMPARISON_FILLER,
                                        .printed = &contest.gpu_printed};
    session->client = &contest;
    session->device->hooks.print = keep_printed;
    session->device->options.track_writers = true;
    struct launch_result result;
    if (job_launch(setup->job, session, &result) && !session->interrupted) {
        contest.results = job_results(setup->job);
        if (result.status != LAUNCH_REJECTED)
            job_report(setup->job, contest.results, session);
        if (result.status == LAUNCH_TIMEOUT) {
            message_print(LEFT_OFF_GPU);
            session_fail(session, FAILURE_COMPARE, (struct place){0}, LEFT_OFF_GPU);
        } else {
            compare_with_gpu(&contest, rules);
        }
    }
    for (size_t i = 0; i < contest.pairing_count; i++)
        difference_spread_free(&contest.pairings[i].spread);
    free(contest.pairings);
    free(contest.results);
    hardware_free(&contest.gpu);
    text_free(&contest.printed);
    text_free(&contest.gpu_printed);
    return finish(session);
}
