#include "session/session.h"

#include "base/alloc.h"
#include "base/file.h"
#include "report/render.h"
#include "session/interrupt.h"
#include "session/report_files.h"
#include "session/state.h"
#include "symbols/library.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void session_say(struct session *session, struct text *text)
{
    if (text->length) {
        progress_erase(&session->state->progress);
        fflush(stdout);
        fwrite(text->data, 1, text->length, stderr);
    }
    text_free(text);
}

static void say_line(struct session *session, const char *prefix, const char *message)
{
    struct text line = {0};
    text_add(&line, prefix);
    render_safe(&line, message);
    text_add(&line, "\n");
    session_say(session, &line);
}

static void on_print(void *context, const struct printed *printed)
{
    struct session *const session = context;
    progress_erase(&session->state->progress);
    fwrite(printed->text, 1, printed->length, stdout);
}

static void on_progress(void *context, const struct launch *launch, uint64_t done, uint64_t total)
{
    struct session *const session = context;
    if (!session->device->driver.run)
        progress_update(&session->state->progress, launch_config_of(launch)->kernel->info->name,
                        done, total);
}

static void on_notice(void *context, const char *text)
{
    say_line(context, "cuemu: note: ", text);
}

static char *absolute(const char *path)
{
    char *const folder = path && path[0] != '/' ? get_current_dir_name() : NULL;
    char *const whole = folder ? alloc_format("%s/%s", folder, path) : alloc_string(path);
    free(folder);
    return whole;
}

struct session *session_start(const struct options *options, struct error *error)
{
    struct suppressions suppressions = {0};
    if (!report_files_check(options, error) ||
        (options->suppressions_path &&
         !suppressions_load(&suppressions, options->suppressions_path, error))) {
        suppressions_free(&suppressions);
        return NULL;
    }
    struct session_state *const state = alloc_zeroed(1, sizeof *state);
    *state = (struct session_state){.colour = render_wants_colour(stderr),
                                    .capability_is_chosen = options->capability_given,
                                    .root = get_current_dir_name(),
                                    .json_path = absolute(options->json_path),
                                    .sarif_path = absolute(options->sarif_path)};
    progress_init(&state->progress);
    struct session *const session = alloc_zeroed(1, sizeof *session);
    *session = (struct session){.device = device_create(&options->device),
                                .options = options,
                                .suppressions = suppressions,
                                .state = state};
    session->device->findings.suppressions = &session->suppressions;
    session->device->hooks = (struct device_hooks){
        .context = session, .print = on_print, .progress = on_progress, .notice = on_notice};
    return session;
}

void session_note_uninstrumented(const struct module *module, struct device *device)
{
    static const enum finding_kind checks[] = {FINDING_RACE, FINDING_UNINITIALIZED,
                                               FINDING_MISALIGNED, FINDING_OUT_OF_BOUNDS};
    for (size_t i = 0; module->is_plain && i < COUNT_OF(checks); i++)
        device_unchecked(device, checks[i],
                         "the library was built without cuemu's plugin, so only guard pages check "
                         "its accesses; build it with `cuemu cc`");
}

void session_add_module(struct session *session, const struct module *module)
{
    char *const notice = library_choose_capability(module, &session->device->options.capability,
                                                   &session->state->capability_is_chosen);
    if (notice)
        device_notice(session->device, notice);
    free(notice);
    session_note_uninstrumented(module, session->device);
    if (!session->target.file && module->unit_count)
        session->target = (struct place){.file = intern(module->units[0]->file),
                                         .directory = intern(module->units[0]->directory)};
}

void session_join(struct session *session, struct shared_log *log)
{
    struct session_state *const state = session->state;
    if (state->log) {
        finding_list_clear(&session->device->findings);
        state->shown_count = state->errors = state->posted_unchecked = 0;
        state->totals = (struct run_totals){0};
        state->is_finished = state->has_failed = false;
    }
    state->log = log;
    state->posted_totals = log ? shared_log_enter(log) : NULL;
}

void session_adopt(struct session *session, struct run_outcome *outcome)
{
    session->device->findings = outcome->findings;
    outcome->findings = (struct finding_list){0};
    session->state->is_child_incomplete = !outcome->is_complete;
    if (!session->target.file)
        session->target = outcome->target;
    session_write_interim(session);
}

void session_post(struct session *session)
{
    struct session_state *const state = session->state;
    const struct finding_list *const list = &session->device->findings;
    if (!state->posted_totals)
        return;
    while (state->posted_unchecked < list->unchecked_count)
        shared_log_post_unchecked(state->log, state->posted_totals,
                                  list->unchecked[state->posted_unchecked++]);
    for (size_t i = 0; state->totals.has_ended && i < state->shown_count; i++)
        if (state->shown[i].posted_count)
            *state->shown[i].posted_count = list->items[i]->count;
    state->totals.dropped = list->dropped;
    state->totals.trouble = session->trouble;
    *state->posted_totals = state->totals;
}

void session_launch(struct session *session, const struct launch_config *config,
                    struct launch_result *result)
{
    struct session_state *const state = session->state;
    if (!session->device->driver.run)
        interrupt_catch(session->device);
    state->totals.launches++;
    const uint64_t blocks = xyz_volume(config->grid);
    state->most_blocks = blocks > state->most_blocks ? blocks : state->most_blocks;
    progress_start(&state->progress);
    launch_run(session->device, config, result);
    progress_erase(&state->progress);
    state->totals.threads += result->threads_done;
    session_flush(session);
    if (result->status == LAUNCH_FAILED)
        session_trouble(session, "%s", result->error.message);
    if (interrupt_release()) {
        session->interrupted = true;
        char *const message = alloc_format("interrupted in kernel %s, after %" PRIu64 " block%s",
                                           config->kernel->info->name, result->blocks_done,
                                           text_plural(result->blocks_done));
        say_line(session, "cuemu: ", message);
        free(message);
    }
}

static bool is_error(const struct session *session, const struct finding *finding)
{
    return (session->options->strict || finding->severity == SEVERITY_ERROR) &&
           !suppressions_match(&session->suppressions, finding);
}

uint64_t *session_show(struct session *session, const struct finding *finding)
{
    struct session_state *const state = session->state;
    uint64_t *const posted_count =
        state->posted_totals ? shared_log_post(state->log, state->posted_totals, finding) : NULL;
    state->errors += is_error(session, finding);
    if (session->quiet || suppressions_match(&session->suppressions, finding))
        return posted_count;
    struct finding shown = *finding;
    shown.severity = session->options->strict ? SEVERITY_ERROR : finding->severity;
    struct text report = {0};
    render_finding(&report, &shown, state->colour);
    text_add(&report, "\n");
    session_say(session, &report);
    return posted_count;
}

void session_flush(struct session *session)
{
    /* The files are written whole, so with many errors they are brought up to date less often. */
    enum { GROWTH_DIVISOR = 16 };
    struct session_state *const state = session->state;
    const struct finding_list *const list = &session->device->findings;
    while (state->shown_count < list->count) {
        const struct finding *const finding = list->items[state->shown_count];
        struct shown *const shown = APPEND(state->shown, state->shown_count);
        shown->count = finding->count;
        shown->posted_count = session_show(session, finding);
    }
    session_post(session);
    if (!state->is_finished &&
        state->errors > state->errors_written + state->errors_written / GROWTH_DIVISOR) {
        state->errors_written = state->errors;
        session_write_interim(session);
    }
}

void session_fail(struct session *session, enum failure_kind kind, struct place place,
                  const char *message)
{
    struct session_state *const state = session->state;
    size_t length = strlen(message);
    while (length && message[length - 1] == '\n')
        length--;
    char *const trimmed = alloc_format("%.*s", (int)length, message);
    *APPEND(state->failures, state->failure_count) =
        (struct failure){.kind = kind, .place = place, .message = intern(trimmed)};
    free(trimmed);
}

void session_trouble(struct session *session, const char *format, ...)
{
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&message, format, arguments);
    va_end(arguments);
    say_line(session, "cuemu: ", text_string(&message));
    text_free(&message);
    session->trouble = true;
}

bool session_has_errors(const struct session *session)
{
    const struct finding_list *const findings = &session->device->findings;
    for (size_t i = 0; i < findings->count; i++)
        if (is_error(session, findings->items[i]))
            return true;
    return false;
}

void session_destroy(struct session *session)
{
    if (!session)
        return;
    device_destroy(session->device);
    suppressions_free(&session->suppressions);
    free(session->state->shown);
    free(session->state->failures);
    free(session->state->root);
    free(session->state->json_path);
    free(session->state->sarif_path);
    free(session->state);
    free(session);
}
