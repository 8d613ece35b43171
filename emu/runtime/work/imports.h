/* imports.h - which of the runtime's functions the program could call at all. */
#ifndef CUEMU_RUNTIME_WORK_IMPORTS_H
#define CUEMU_RUNTIME_WORK_IMPORTS_H

#include <stdbool.h>

/* Whether the executable, or a library that is loaded now, names a symbol with this text in it. */
bool imports_mention(const char *text);

#endif
