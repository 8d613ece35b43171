/* refuse_names.h - turning "not declared" into a refusal by name, for the parts of CUDA that cuemu
 * lacks.
 *
 * The headers do not declare these names, so that a program may define them itself. They are
 * recognized in the messages of a compiler or a linker that has failed.
 */
#ifndef CUEMU_CC_REFUSE_NAMES_H
#define CUEMU_CC_REFUSE_NAMES_H

#include "base/error.h"

/* False, after filling the error, if the messages complain of such a name. */
bool refuse_names_check_messages(const char *messages, struct error *error);

#endif
