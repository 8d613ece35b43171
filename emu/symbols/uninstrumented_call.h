/* uninstrumented_call.h - calling a function whose parameters are known only from its debug
 * information. */
#ifndef CUEMU_SYMBOLS_UNINSTRUMENTED_CALL_H
#define CUEMU_SYMBOLS_UNINSTRUMENTED_CALL_H

#include "symbols/type.h"

struct uninstrumented_call;

/* Refuses a parameter that it could not be sure to pass as the compiler would. */
struct uninstrumented_call *uninstrumented_call_prepare(const struct type *const *types,
                                                        unsigned count, struct error *error);
void uninstrumented_call_make(struct uninstrumented_call *call, void (*function)(void),
                              void *const *args);
void uninstrumented_call_free(struct uninstrumented_call *call);

/* Where a function on x86-64 leaves its result: at the address in rax, or a word at a time in the
 * next integer or floating-point register. */
struct result_place {
    bool is_in_memory;
    bool is_floating[2];
};

/* False if it cannot be sure. */
bool uninstrumented_call_find_result(const struct type *type, struct result_place *place);

#endif
