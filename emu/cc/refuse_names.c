#include "cc/refuse_names.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

struct feature {
    const char *patterns; /* for fnmatch, with spaces between */
    const char *name;
};

static const struct feature features[] = {
    {"awbarrier", "the awbarrier class"},
    {"__nv_fp128_*", "128-bit floating point"},
    {"__nv_fp[468]* __nv_cvt_*", "8-bit and smaller floating point"},
    {"__nv_is_extended_*", "the type traits of extended lambdas"},
    {"__nv_associate_access_property __nv_memcpy_async_* __nvvm_*", "nvcc's internal functions"},
    {"CUDART_TRIG_PLOSS* CUDART_REMQUO_* CUDART_DBL2INT_CVT",
     "the maths library's internal constants"},
    {"__pm[0-3]", "performance counters"},
    {"multi_grid_group", "multi-device launches"},
    {"reduce_update_async reduce_store_async ??clusive_scan_update", "libcu++"},
    {"tex*Lod tex*Grad", "mipmapped textures"},
    {"surfCubemap*", "cubemap surfaces"},
    {"surfaceReference cudaGetSurfaceReference", "surface references; use a surface object"},
    {"cudaGridDependencySynchronize cudaTriggerProgrammaticLaunchCompletion",
     "programmatic dependent launches"},
    {"syncthreads_count syncthreads_and syncthreads_or ballot dadd dsub dmul double2int "
     "double2uint double2ll double2ull ll2double ull2double int2double uint2double float2double",
     "this undocumented spelling; use the one that begins with __"},
};

static const struct feature only_in_cuda[] = {
    {"__half* __nv_bfloat16* nv_bfloat16* __float2half* __float2bfloat16*",
     "half and bfloat16 in plain C; use a .cu file"},
    {"__nv_fp8*_e?m?", "the 8-bit floating-point classes in plain C; use a .cu file"},
    {"tex[123]D* texCubemap* surf[123]D*", "textures and surfaces in plain C; use a .cu file"},
};

/* A name of this form may just as well be a slip, or the program's own. */
static const struct feature families[] = {
    {"cuda[A-Z]*", "runtime API"},
    {"cu[A-Z]* CU[a-z]* CU_* CUDA_ERROR_*", "driver API"},
};

static const char *const complaints[] = {
    "was not declared",       "not been declared",    "does not name a",
    "is not a member of",     "no member named",      "undeclared",
    "unknown type name",      "has incomplete type",  "no arguments to",
    "undefined reference to", "implicit declaration", "is a host function",
};

static const char *find_feature(const struct feature *table, size_t count, const char *name)
{
    const char *found = NULL;
    for (size_t i = 0; !found && i < count; i++) {
        char *const patterns = alloc_string(table[i].patterns);
        for (char *rest = patterns; rest && !found;)
            if (fnmatch(strsep(&rest, " "), name, 0) == 0)
                found = table[i].name;
        free(patterns);
    }
    return found;
}

/* Without colours, and with every kind of quotation mark as an apostrophe. */
static char *plain_text(const char *messages)
{
    const size_t mark = strlen("‘");
    struct text text = {0};
    for (const char *at = messages; *at;) {
        if (*at == '\033') {
            at += 1 + strspn(at + 1, "[0123456789;");
            at += *at != '\0';
        } else if (*at == '`' || strncmp(at, "‘", mark) == 0 || strncmp(at, "’", mark) == 0) {
            text_add(&text, "'");
            at += *at == '`' ? 1 : mark;
        } else {
            text_add_bytes(&text, at++, 1);
        }
    }
    return text_take(&text);
}

/* One line of the messages, split after its place. */
struct complaint {
    const char *place;
    const char *message;
    const char *source; /* the line after it, where a compiler quotes the program */
};

static bool refuse_name(const struct complaint *complaint, const char *name, const char *feature,
                        struct error *error)
{
    return FAIL(error, "%s: '%s': cuemu does not support %s", complaint->place, name, feature);
}

/* `subject` is the name to show, which for a struct that lacks a member is that member. */
static bool check_name(const struct complaint *complaint, const char *name, const char *subject,
                       struct error *error)
{
    const bool is_host_call = strstr(complaint->message, "is a host function");
    const char *feature = find_feature(features, COUNT_OF(features), name);
    if (!feature && is_host_call && fnmatch("cuda[A-Z]*", name, 0) == 0)
        feature = "calls of the runtime API from device code";
    if (!feature && (is_host_call || strstr(complaint->message, "unknown type name")))
        feature = find_feature(only_in_cuda, COUNT_OF(only_in_cuda), name);
    if (strcmp(name, "surface") == 0 && fnmatch("*surface*<*", complaint->source, 0) == 0)
        feature = "surface references; use a surface object";
    if (feature)
        return refuse_name(complaint, name, feature, error);
    const char *const family = find_feature(families, COUNT_OF(families), name);
    return !family || is_host_call ||
           FAIL(error,
                "%s: '%s' is not supported, if it belongs to CUDA's %s; otherwise check its "
                "spelling and its header",
                complaint->place, subject, family);
}

/* The name that the quotation at *at ends in, if that is an identifier. Moves past it. */
static char *take_quoted(const char **at)
{
    const char *const open = strchr(*at, '\'');
    const char *const close = open ? strchr(open + 1, '\'') : NULL;
    if (!close)
        return NULL;
    *at = close + 1;
    const char *start = close;
    while (start > open + 1 && !strchr(" :", start[-1]))
        start--;
    const bool is_identifier = strcspn(start, "(<*&[") >= (size_t)(close - start);
    return alloc_format("%.*s", is_identifier ? (int)(close - start) : 0, start);
}

static bool check_complaint(const struct complaint *complaint, struct error *error)
{
    if (fnmatch("*no matching function*'tex[23]D*, bool\\**", complaint->message, 0) == 0)
        return refuse_name(complaint, "isResident", "sparse textures", error);
    bool is_about_absence = false;
    for (size_t i = 0; i < COUNT_OF(complaints); i++)
        is_about_absence |= strstr(complaint->message, complaints[i]) != NULL;
    if (!is_about_absence)
        return true;
    const char *at = complaint->message;
    char *const name = take_quoted(&at);
    const char *const member_part = strstr(at, "no member named");
    at = member_part ? member_part : "";
    char *const member = take_quoted(&at);
    const bool ok = (!member || check_name(complaint, member, member, error)) &&
                    (!name || check_name(complaint, name, member ? member : name, error));
    free(member);
    free(name);
    return ok;
}

static bool check_line(char *line, const char *next, struct error *error)
{
    char *split = strstr(line, ": error: ");
    if (!split)
        split = strstr(line, ": undefined reference");
    if (!split)
        return true;
    *split = '\0';
    /* Newer linkers give the section and offset after the line. */
    char *const section = strstr(line, ":(.");
    if (section)
        *section = '\0';
    char *const source = alloc_format("%.*s", (int)strcspn(next, "\n"), next);
    const char *const after_linker = strstr(line, "ld: ");
    const struct complaint complaint = {after_linker ? after_linker + strlen("ld: ") : line,
                                        split + 1, source};
    const bool ok = check_complaint(&complaint, error);
    free(source);
    return ok;
}

bool refuse_names_check_messages(const char *messages, struct error *error)
{
    char *const text = plain_text(messages);
    bool ok = true;
    for (char *rest = text; ok && rest;) {
        char *const line = strsep(&rest, "\n");
        ok = check_line(line, rest ? rest : "", error);
    }
    free(text);
    return ok;
}
