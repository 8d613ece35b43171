#include "ptx/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* Templates can make a name exponentially longer than its symbol. */
enum { LONGEST_SYMBOL = 1 << 13, LONGEST_NAME = 1 << 17 };

struct output {
    struct text text;
    jmp_buf too_long;
};

static void add_output(const char *part, size_t length, void *context)
{
    struct output *const output = context;
    if (output->text.length > LONGEST_NAME)
        longjmp(output->too_long, 1);
    text_add_bytes(&output->text, part, length);
}

static bool expand(const char *symbol, int options, struct output *output)
{
    if (setjmp(output->too_long))
        return false;
    return strlen(symbol) <= LONGEST_SYMBOL &&
           cplus_demangle_v3_callback(symbol, options | DMGL_NO_RECURSE_LIMIT, add_output, output);
}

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
    struct output output = {0};
    char *const name =
        alloc_string(expand(symbol, options, &output) ? text_string(&output.text) : symbol);
    text_free(&output.text);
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
