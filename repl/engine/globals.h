/* globals.h - what a name that is no local means at a place in device code, by C++'s scopes:
 * constants, enumerators, a class template's arguments, and variables in namespaces and classes.
 *
 * Answers are kept for the life of the process. Call none of this from a device thread.
 */
#ifndef CUEMU_REPL_ENGINE_GLOBALS_H
#define CUEMU_REPL_ENGINE_GLOBALS_H

#include "repl/engine/scopes.h"

struct global {
    struct local local; /* a LOCAL_CONSTANT if its value is known, and else a LOCAL_STATIC */
    const char *name;   /* in full */
    const char *rival;  /* another that the name may as well mean; else NULL */
    bool is_in_sight;   /* false if the name leaves out a namespace that it needs there */
};

/* Searches the compilation unit of pc, from that scope or else from the function at pc.
 * NULL if it has no such name. */
const struct global *globals_find(uintptr_t pc, const struct scope *scope, const char *name);

#endif
