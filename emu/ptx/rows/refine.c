#include "ptx/rows/refine.h"

#include "ptx/match.h"

#include <string.h>

bool ptx_group_is(const struct ptx_match *match, const char *group, const char *text)
{
    const struct ptx_group *const found =
        ptx_match_group(match, (struct ptx_span){group, strlen(group)});
    return found && ptx_span_is(found->given, text);
}

bool ptx_name_variant(struct ptx_match *match, struct error *error)
{
    const char *const type = ptx_match_text(match, "T");
    const bool flushes = ptx_match_number(match, "ftz");
    if (flushes && strcmp(type, "f32") != 0 && strncmp(type, "f16", 3) != 0)
        return FAIL(error, ".ftz does not go with .%s", type);
    ptx_match_define(match, "variant", "%s%s", type, flushes ? "_ftz" : "");
    return true;
}
