/* finish.c - the end of a session: its report, over all of a run's processes, and its exit status.
 */
#include "session/state.h"

#include "base/file.h"
#include "report/export.h"
#include "session/interrupt.h"
#include "session/report_files.h"

#include <inttypes.h>
#include <signal.h>

static void conclusion_gather(struct conclusion *conclusion, const struct session *session,
                              bool covers_others)
{
    const struct session_state *const state = session->state;
    struct run_outcome *const others = &conclusion->others;
    *others = (struct run_outcome){.findings.suppressions = &session->suppressions,
                                   .totals = state->totals};
    if (state->log && covers_others)
        shared_log_read(state->log, state->posted_totals, others);
    conclusion->report = (struct report){
        .suppressions = &session->suppressions,
        .strict = session->options->strict,
        .incomplete = session->interrupted || session->trouble || others->totals.trouble ||
                      others->running || others->is_cut_short || state->is_child_incomplete,
        .target = session->target,
        .root = state->root,
        .failures = state->failures,
        .failure_count = state->failure_count};
    report_add(&conclusion->report, &session->device->findings);
    report_add(&conclusion->report, &others->findings);
    /* A handler of the program's may end it in the middle of a kernel. */
    const struct finding_list *const unfinished = device_unfinished_findings(session->device);
    if (unfinished) {
        report_add(&conclusion->report, unfinished);
        conclusion->report.incomplete = true;
    }
}

static void conclusion_free(struct conclusion *conclusion)
{
    report_free(&conclusion->report);
    finding_list_clear(&conclusion->others.findings);
}

static void write_reports(struct session *session, const struct report *report)
{
    struct error error;
    if (!report_files_write(session->state->json_path, export_json, report, &error))
        session_trouble(session, "%s", error.message);
    if (!report_files_write(session->state->sarif_path, export_sarif, report, &error))
        session_trouble(session, "%s", error.message);
}

void session_write_interim(struct session *session)
{
    const struct session_state *const state = session->state;
    if ((!state->json_path && !state->sarif_path) || (state->log && !shared_log_lead(state->log)))
        return;
    struct conclusion conclusion;
    conclusion_gather(&conclusion, session, true);
    conclusion.report.incomplete = true;
    if (state->json_path && file_is_replaceable(state->json_path))
        report_files_write(state->json_path, export_json, &conclusion.report, NULL);
    if (state->sarif_path && file_is_replaceable(state->sarif_path))
        report_files_write(state->sarif_path, export_sarif, &conclusion.report, NULL);
    conclusion_free(&conclusion);
}

/* A run in which no thread ran, or whose findings were not all kept, must not pass for clean. */
static void check_coverage(struct session *session, struct conclusion *conclusion)
{
    const struct block_range *const chosen = session->device->options.only_blocks;
    const uint64_t most = session->state->most_blocks;
    if (report_fails(&conclusion->report) || session->interrupted || session->trouble)
        return;
    if (chosen && most && chosen->first >= most)
        session_trouble(session, "--only-blocks chose no block: the last of any launch is %" PRIu64,
                        most - 1);
    if (conclusion->others.is_cut_short)
        session_trouble(session, "the program's processes found more than the %d MiB kept for it",
                        SHARED_LOG_MIB);
    conclusion->report.incomplete |= session->trouble;
}

static void show_unfinished(struct session *session)
{
    const struct finding_list *const list = device_unfinished_findings(session->device);
    for (size_t i = 0; list && i < list->count; i++)
        session_show(session, list->items[i]);
}

static void conclude(struct session *session)
{
    struct session_state *const state = session->state;
    state->is_finished = state->totals.has_ended = true;
    session_flush(session);
    show_unfinished(session);
    const bool reports = !state->log || shared_log_begin_report(state->log);
    struct conclusion conclusion;
    conclusion_gather(&conclusion, session, reports);
    state->has_failed = report_fails(&conclusion.report);
    if (reports) {
        check_coverage(session, &conclusion);
        if (!session->quiet)
            session_summarize(session, &conclusion);
        write_reports(session, &conclusion.report);
        session->trouble |= conclusion.others.totals.trouble;
    }
    if (reports && state->log) {
        shared_log_note_report(state->log, session->target, !conclusion.report.incomplete);
        shared_log_end_report(state->log);
    }
    conclusion_free(&conclusion);
}

int session_finish(struct session *session, int own_status)
{
    if (!session->state->is_finished)
        conclude(session);
    return session_status_so_far(session, own_status);
}

int session_end(struct session *session, int own_status)
{
    const int status = session_finish(session, own_status);
    session_destroy(session);
    return status;
}

int session_status_so_far(const struct session *session, int own_status)
{
    if (session->trouble)
        return EXIT_TROUBLE;
    if (session->state->has_failed || session->state->errors)
        return EXIT_FINDINGS;
    return session->interrupted ? EXIT_SIGNALLED + (interrupt_signal() ?: SIGINT) : own_status;
}

bool session_has_findings(const struct session *session)
{
    struct conclusion conclusion;
    conclusion_gather(&conclusion, session, true);
    const bool has = conclusion.report.count || conclusion.report.missing.unchecked_count ||
                     conclusion.others.totals.trouble || report_fails(&conclusion.report);
    conclusion_free(&conclusion);
    return has;
}

void session_resume(struct session *session)
{
    session->state->is_finished = session->state->totals.has_ended = false;
    if (session->state->log)
        shared_log_note_report(session->state->log, session->target, false);
    session_post(session);
    session_write_interim(session);
}
