/* findings.c - the latest launch's findings, as data and as reports. */
#include "api/state.h"

#include "base/alloc.h"
#include "report/export.h"
#include "report/render.h"
#include "session/session.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static struct cuemu_place public_place(struct place place)
{
    return (struct cuemu_place){place.file, place.line, place.function};
}

static struct cuemu_related public_related(const struct related *related)
{
    return (struct cuemu_related){
        .role = related->role,
        .message = related->message,
        .place = public_place(related->place),
        .has_thread = related->has_thread,
        .block = {related->block.x, related->block.y, related->block.z},
        .thread = {related->thread.x, related->thread.y, related->thread.z}};
}

static struct cuemu_finding public_finding(const struct report *report,
                                           const struct finding *finding)
{
    struct cuemu_related *const related = alloc_zeroed(finding->related_count, sizeof *related);
    for (size_t i = 0; i < finding->related_count; i++)
        related[i] = public_related(&finding->related[i]);
    struct cuemu_place *const callers = alloc_zeroed(finding->caller_count, sizeof *callers);
    for (size_t i = 0; i < finding->caller_count; i++)
        callers[i] = public_place(finding->callers[i]);
    return (struct cuemu_finding){
        .kind = finding_kind_name(finding->kind),
        .is_error = report_is_error(report, finding),
        .message = finding->message,
        .hint = finding->hint,
        .hardware = finding->hardware,
        .kernel = finding->kernel,
        .place = public_place(finding->place),
        .has_thread = finding->has_thread,
        .block = {finding->block.x, finding->block.y, finding->block.z},
        .thread = {finding->thread.x, finding->thread.y, finding->thread.z},
        .count = finding->count,
        .space = finding_space_name(finding->space),
        .access = finding_access_name(finding->access),
        .object = finding->object,
        .size = finding->size,
        .related = related,
        .related_count = finding->related_count,
        .callers = callers,
        .caller_count = finding->caller_count};
}

enum cuemu_verdict api_collect_findings(struct cuemu *gpu)
{
    struct report *const report = &gpu->report;
    *report = (struct report){.suppressions = &gpu->suppressions,
                              .strict = gpu->options.strict,
                              .target = module_kernel_place(gpu->launch.config.kernel)};
    session_note_uninstrumented(gpu->launch.library->module, gpu->device);
    report_add(report, &gpu->device->findings);
    gpu->findings = alloc_zeroed(report->count, sizeof *gpu->findings);
    for (size_t i = 0; i < report->count; i++)
        gpu->findings[i] = public_finding(report, report->findings[i]);
    return report_fails(report) ? CUEMU_ERRORS : report->count ? CUEMU_WARNINGS : CUEMU_CLEAN;
}

void api_clear_findings(struct cuemu *gpu)
{
    for (size_t i = 0; i < gpu->report.count; i++) {
        free((void *)gpu->findings[i].related);
        free((void *)gpu->findings[i].callers);
    }
    free(gpu->findings);
    gpu->findings = NULL;
    report_free(&gpu->report);
    finding_list_clear(&gpu->device->findings);
}

size_t cuemu_finding_count(const struct cuemu *gpu)
{
    return gpu->report.count;
}

size_t cuemu_suppressed_count(const struct cuemu *gpu)
{
    return gpu->report.suppressed_count;
}

const struct cuemu_finding *cuemu_get_finding(const struct cuemu *gpu, size_t index)
{
    return index < gpu->report.count ? &gpu->findings[index] : NULL;
}

const struct cuemu_finding *cuemu_find(const struct cuemu *gpu, const char *kind)
{
    for (size_t i = 0; i < gpu->report.count; i++)
        if (strcmp(gpu->findings[i].kind, kind) == 0)
            return &gpu->findings[i];
    return NULL;
}

static char *text_report(const struct cuemu *gpu, const struct report *report)
{
    struct text text = {0};
    text_add(&text, text_string(&gpu->notices));
    for (size_t i = 0; i < report->count; i++) {
        struct finding shown = *report->findings[i];
        shown.severity = report_is_error(report, &shown) ? SEVERITY_ERROR : SEVERITY_WARNING;
        render_finding(&text, &shown, false);
        text_add(&text, "\n");
    }
    report_add_unchecked_lines(report, "", &text);
    if (report->suppressed_count)
        text_addf(&text, "note: %zu finding%s suppressed\n", report->suppressed_count,
                  text_plural(report->suppressed_count));
    if (report->dropped)
        text_addf(&text, "note: %" PRIu64 " more not kept: the limit is %d findings\n",
                  report->dropped, FINDINGS_KEPT);
    return text_take(&text);
}

const char *cuemu_report(struct cuemu *gpu, enum cuemu_format format)
{
    if ((unsigned)format >= COUNT_OF(gpu->reports)) {
        error_set(&gpu->error, "there is no report format %d", (int)format);
        return NULL;
    }
    free(gpu->reports[format]);
    gpu->reports[format] = format == CUEMU_TEXT   ? text_report(gpu, &gpu->report)
                           : format == CUEMU_JSON ? export_json(&gpu->report)
                                                  : export_sarif(&gpu->report);
    return gpu->reports[format];
}
