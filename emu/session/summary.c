/* summary.c - the last lines of a run. */
#include "session/state.h"

#include "base/alloc.h"
#include "report/paint.h"
#include "report/render.h"

#include <inttypes.h>
#include <stdlib.h>

/* A finding is printed after its first launch; later ones only raise its count. */
static void add_repeats(struct text *out, const struct session *session)
{
    for (size_t i = 0; i < session->state->shown_count; i++) {
        const struct finding *const finding = session->device->findings.items[i];
        if (finding->count <= session->state->shown[i].count ||
            suppressions_match(&session->suppressions, finding))
            continue;
        text_addf(out, "cuemu: the %s finding at ", finding_kind_name(finding->kind));
        render_place(out, finding->place);
        text_addf(out, " came again: %" PRIu64 " %s in all\n", finding->count,
                  finding->has_thread ? "threads" : "times");
    }
}

static void add_rule_counts(struct text *out, const struct session *session,
                            const struct report *report)
{
    const struct suppressions *const suppressions = &session->suppressions;
    size_t *const counts = alloc_zeroed(suppressions->count, sizeof *counts);
    for (size_t i = 0; i < report->suppressed_count; i++)
        counts[suppressions_match(suppressions, report->suppressed[i]) - suppressions->rules]++;
    for (size_t i = 0; i < suppressions->count; i++) {
        if (!counts[i])
            continue;
        text_add(out, "cuemu: ");
        render_safe(out, suppressions->rules[i].path);
        text_addf(out, ":%u suppressed %zu finding%s\n", suppressions->rules[i].line, counts[i],
                  text_plural(counts[i]));
    }
    free(counts);
}

static void add_gaps(struct text *out, const struct conclusion *conclusion)
{
    const uint64_t dropped = conclusion->report.dropped;
    const unsigned running = conclusion->others.running;
    if (dropped)
        text_addf(out, "cuemu: %" PRIu64 " more report%s not kept: the limit is %d findings\n",
                  dropped, dropped == 1 ? " was" : "s were", FINDINGS_KEPT);
    if (running)
        text_addf(out,
                  "cuemu: %u of the program's processes %s still running: later findings reach "
                  "the report files, but not this exit status\n",
                  running, running == 1 ? "is" : "are");
    report_add_unchecked_lines(&conclusion->report, "cuemu: ", out);
}

static void add_verdict(struct text *out, const struct report *report, bool colour)
{
    const size_t errors = report_count_errors(report), warnings = report->count - errors;
    const bool has_doubt = warnings || report->missing.unchecked_count;
    paint(out, errors ? PAINT_ERROR : has_doubt ? PAINT_WARNING : PAINT_HELP, colour);
    if (errors)
        text_addf(out, "%zu error%s%s", errors, text_plural(errors), warnings ? " and " : "");
    if (warnings)
        text_addf(out, "%zu warning%s", warnings, text_plural(warnings));
    if (!report->count)
        text_add(out, "no findings");
    paint(out, PAINT_PLAIN, colour);
}

/* "No findings" means less when checks were off or blocks were left out, so the line says so. */
static void add_scope(struct text *out, const struct session *session,
                      const struct conclusion *conclusion)
{
    const struct run_totals *const totals = &conclusion->others.totals;
    const struct device_options *const options = &session->device->options;
    text_addf(out, " in %" PRIu64 " launch%s (", totals->launches,
              totals->launches == 1 ? "" : "es");
    if (totals->threads)
        text_addf(out, "%" PRIu64 " thread%s, ", totals->threads, text_plural(totals->threads));
    text_addf(out, "capability %s", options->capability->name);
    if (options->seed)
        text_addf(out, ", seed %" PRIu64, options->seed);
    if (conclusion->others.processes)
        text_addf(out, ", %u processes", conclusion->others.processes + 1);
    if ((options->checks & CHECKS_DEFAULT) != CHECKS_DEFAULT)
        text_add(out, options->checks ? ", some checks off" : ", checks off");
    if (conclusion->report.missing.unchecked_count)
        text_add(out, ", partly unchecked");
    if (options->only_blocks)
        text_add(out, ", chosen blocks only");
    text_add(out, session->interrupted ? ", interrupted)" : ")");
}

void session_summarize(struct session *session, const struct conclusion *conclusion)
{
    const struct report *const report = &conclusion->report;
    struct text out = {0};
    add_repeats(&out, session);
    add_rule_counts(&out, session, report);
    add_gaps(&out, conclusion);
    if (!session->trouble || report->count) {
        text_add(&out, "cuemu: ");
        add_verdict(&out, report, session->state->colour);
        add_scope(&out, session, conclusion);
        if (session->options->suppressions_path)
            text_addf(&out, "; %zu suppressed", report->suppressed_count);
        text_add(&out, "\n");
    }
    session_say(session, &out);
}
