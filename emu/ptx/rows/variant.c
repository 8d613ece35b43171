#include "ptx/rows/variant.h"

#include <string.h>

bool ptx_group_is(struct ptx_match *match, const char *group, const char *text)
{
    return strcmp(ptx_match_text(match, group), text) == 0;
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
