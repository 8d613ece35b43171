#include "ptx/demangle.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* Relocatable code has "__nv_static_", a length and that many characters before a static's name. */
static const char *without_static_prefix(const char *symbol)
{
    static const char prefix[] = "__nv_static_";
    if (!text_starts_with(symbol, prefix))
        return symbol;
    char *end;
    size_t length = strtoul(symbol + strlen(prefix), &end, 10);
    return length < strlen(end) && length + 2 < strlen(end) ? end + length + 2 : symbol;
}

static char *demangle(const char *symbol, int options)
{
    symbol = without_static_prefix(symbol);
    char *const name =
        cplus_demangle_v3(symbol, options | DMGL_NO_RECURSE_LIMIT) ?: alloc_string(symbol);
    for (char *at = name; *at;) {
        const bool is_added =
            text_starts_with(at, "(anonymous namespace)::") || text_starts_with(at, "_INTERNAL_");
        const char *const end = is_added ? strstr(at, "::") : NULL;
        if (end)
            memmove(at, end + 2, strlen(end + 2) + 1);
        else
            at += strcspn(at, " :<(") ?: 1;
    }
    return name;
}

char *demangle_name(const char *symbol)
{
    return demangle(symbol, DMGL_NO_OPTS);
}

char *demangle_signature(const char *symbol)
{
    return demangle(symbol, DMGL_PARAMS);
}
