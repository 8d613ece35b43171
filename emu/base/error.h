/* error.h - why cuemu could not do a job. A bug in the user's kernel is a finding instead.
 *
 * A function that can fail takes a struct error last, and returns false or NULL after filling it.
 * The message names the cause and the fix, starts in lower case and may have several lines.
 */
#ifndef CUEMU_BASE_ERROR_H
#define CUEMU_BASE_ERROR_H

#include <stdbool.h>

struct error {
    char message[4096];
};

/* Fills the error, which may be NULL. The arguments may point into its old message. */
__attribute__((format(printf, 2, 3))) void error_set(struct error *error, const char *format, ...);

/* As error_set, and is false: `return FAIL(error, "...");`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)

#endif
