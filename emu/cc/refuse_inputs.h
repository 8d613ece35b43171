/* refuse_inputs.h - refusing, by name, the parts of NVIDIA's toolkit that cuemu lacks.
 *
 * Each function returns false after filling the error if it meets one.
 */
#ifndef CUEMU_CC_REFUSE_INPUTS_H
#define CUEMU_CC_REFUSE_INPUTS_H

#include "base/error.h"
#include "cc/token.h"

bool refuse_inputs_check_file(const char *path, struct error *error);
bool refuse_inputs_check_library(const char *name, struct error *error); /* "cublas" for -lcublas */

/* Looks in a compiler's messages for a header that it did not find. */
bool refuse_inputs_check_messages(const char *messages, struct error *error);

/* Looks for a header of NVIDIA's that the preprocessor did find. */
bool refuse_inputs_check_includes(const struct tokens *tokens, struct error *error);

bool refuse_inputs_is_toolkit_folder(const char *folder);

#endif
