/* ptx_argument.h - the type of an argument whose parameter has only PTX's.
 *
 * PTX does not say whether 64 bits are a pointer, nor whether an integer is signed, nor whether
 * .b32 holds a float. So the value has to.
 */
#ifndef CUEMU_JOB_PTX_ARGUMENT_H
#define CUEMU_JOB_PTX_ARGUMENT_H

#include "base/error.h"
#include "symbols/type.h"

/* Replaces *type with the one to read the value as, and moves *text past a number's cast. */
bool ptx_argument_choose_type(const struct type **type, const char **text, struct error *error);

/* Refuses a value without a type for a variable that PTX declares as bytes. */
bool ptx_argument_check_variable(const struct cuemu_variable *variable, const char *text,
                                 struct error *error);

/* Whether a parameter of this type of PTX's can be a pointer. */
bool ptx_argument_may_be_pointer(const struct type *type);

#endif
