#include "report/report.h"

#include "base/alloc.h"
#include "report/render.h"

#include <stdlib.h>
#include <string.h>

static bool drop_latest_warning(struct report *report)
{
    size_t end = report->count;
    while (end > 0 && report->findings[end - 1]->severity == SEVERITY_ERROR)
        end--;
    if (end == 0)
        return false;
    memmove(&report->findings[end - 1], &report->findings[end],
            (report->count-- - end) * sizeof(struct finding *));
    return true;
}

static void add_finding(struct report *report, const struct finding *finding)
{
    if (report->suppressions && suppressions_match(report->suppressions, finding)) {
        *APPEND(report->suppressed, report->suppressed_count) = finding;
        return;
    }
    const bool is_full = report->count == FINDINGS_KEPT;
    report->dropped += is_full;
    if (!is_full || (finding->severity == SEVERITY_ERROR && drop_latest_warning(report)))
        *APPEND(report->findings, report->count) = finding;
}

void report_add(struct report *report, const struct finding_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        add_finding(report, list->items[i]);
    for (size_t i = 0; i < list->unchecked_count; i++)
        finding_list_add_unchecked(&report->missing, list->unchecked[i].check,
                                   list->unchecked[i].reason);
    report->dropped += list->dropped;
}

void report_free(struct report *report)
{
    free(report->findings);
    free(report->suppressed);
    finding_list_clear(&report->missing);
    *report = (struct report){0};
}

bool report_is_error(const struct report *report, const struct finding *finding)
{
    return report->strict || finding->severity == SEVERITY_ERROR;
}

size_t report_count_errors(const struct report *report)
{
    size_t count = 0;
    for (size_t i = 0; i < report->count; i++)
        count += report_is_error(report, report->findings[i]);
    return count;
}

bool report_fails(const struct report *report)
{
    return report_count_errors(report) || report->failure_count ||
           (report->strict && report->missing.unchecked_count);
}

void report_add_unchecked_lines(const struct report *report, const char *prefix, struct text *out)
{
    const struct unchecked *const gaps = report->missing.unchecked;
    const size_t count = report->missing.unchecked_count;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || gaps[i - 1].reason != gaps[i].reason)
            text_addf(out, "%sunchecked[", prefix);
        text_add(out, finding_kind_name(gaps[i].check));
        if (i + 1 < count && gaps[i + 1].reason == gaps[i].reason) {
            text_add(out, ", ");
            continue;
        }
        text_add(out, "]: ");
        render_safe(out, gaps[i].reason);
        text_add(out, "\n");
    }
}

const char *failure_kind_name(enum failure_kind kind)
{
    static const char *const names[FAILURE_KIND_COUNT] = {[FAILURE_EXPECT] = "expect",
                                                          [FAILURE_SCHEDULE] = "schedule",
                                                          [FAILURE_COMPARE] = "compare"};
    return names[kind];
}
