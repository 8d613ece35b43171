#include "job/output_files.h"

#include "base/alloc.h"
#include "session/report_files.h"

#include <stdlib.h>
#include <string.h>

/* A value names a file as @FILE, which ends the value or one of its members, or has :NAME after it.
 */
static bool spares_inputs(const char *flag, const char *path, const struct settings *settings,
                          struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < settings->count; i++) {
        for (const char *at = settings->items[i].value; ok && (at = strchr(at, '@'));) {
            at++;
            char *const input = alloc_format("%.*s", (int)strcspn(at, ",}:"), at);
            ok = report_files_check_output(flag, path, input, error) &&
                 report_files_check_output(flag, path, at, error);
            free(input);
        }
    }
    return ok;
}

static bool check_report(const char *flag, const char *path, const struct request *request,
                         struct error *error)
{
    for (size_t i = 0; i < request->saves.count; i++)
        if (!report_files_check_output(flag, path, request->saves.items[i].value, error))
            return false;
    return report_files_check_output(flag, path, request->target, error) &&
           report_files_check_output(flag, path, request->prototype, error) &&
           spares_inputs(flag, path, &request->args, error) &&
           spares_inputs(flag, path, &request->constants, error) &&
           spares_inputs(flag, path, &request->expects, error);
}

bool output_files_check(const struct request *request, struct error *error)
{
    for (size_t i = 0; i < request->saves.count; i++) {
        const char *const path = request->saves.items[i].value;
        if (!report_files_check_output("--save", path, request->target, error) ||
            !report_files_check_output("--save", path, request->prototype, error) ||
            !report_files_check_output("--save", path, request->common.suppressions_path, error))
            return false;
    }
    return check_report("--json", request->common.json_path, request, error) &&
           check_report("--sarif", request->common.sarif_path, request, error);
}
