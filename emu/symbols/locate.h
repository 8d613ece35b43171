/* locate.h - from an address in this process's code to a place in the user's source.
 *
 * Code from cuemu itself, from its headers and from system headers is passed over, so the place is
 * the user's own call. Debug information is read on first use and answers are cached. Thread-safe.
 */
#ifndef CUEMU_SYMBOLS_LOCATE_H
#define CUEMU_SYMBOLS_LOCATE_H

#include "report/finding.h"

/* The user's places for the instruction at pc: its own, then the calls that were inlined on the way
 * there. Returns how many it stored; 0 if none is the user's. For a return address pass pc - 1. */
size_t locate_pc(uintptr_t pc, struct place *places, size_t room);

/* The user's call that led to the running function, given that function's return address. Cheap if
 * the call is in the user's code; otherwise it unwinds the stack. The file is NULL if unknown. */
struct place locate_caller(const void *return_address);

/* The user's frames on the calling host thread, innermost first. In a handler of a signal, pass the
 * address of the instruction that it interrupted, and frames inside that are left out; else 0. */
size_t locate_stack(uintptr_t interrupted_pc, struct place *places, size_t room);

/* Sets the finding's place and callers from locate_stack. */
void locate_finding(struct finding *finding, uintptr_t interrupted_pc);

/* False for a cuemu header and a system header. */
bool locate_is_user_file(const char *path);

#endif
