/* cxx_name.h - whether a name that the user typed means one that the compiler wrote.
 *
 * Spaces do not count, nor how an integer type is spelled: "put<unsigned long>" is GCC's
 * "put<long unsigned int>". Typedefs are not resolved.
 */
#ifndef CUEMU_BASE_CXX_NAME_H
#define CUEMU_BASE_CXX_NAME_H

#include <stdbool.h>

/* The best comes last. The examples are for "ns::put<int>". */
enum name_fit {
    NAME_FIT_NONE,
    NAME_FIT_TEMPLATE,    /* "put", "ns::put" */
    NAME_FIT_UNQUALIFIED, /* "put<int>" */
    NAME_FIT_WHOLE,
    NAME_FIT_MANGLED, /* for callers that know the symbol too */
};

/* Nothing fits a `full` that is NULL. */
enum name_fit cxx_name_fit(const char *full, const char *name);

/* Whether `name` is `full`, or its end after a "::". */
bool cxx_name_ends_in(const char *full, const char *name);

/* Whether a shell pattern matches all of `full`, or all before its arguments, or spells it. */
bool cxx_name_matches_pattern(const char *full, const char *pattern);

#endif
