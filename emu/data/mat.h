/* mat.h - MATLAB's .mat files, through matio. Messages do not name the file.
 *
 * Numbers keep MATLAB's column-major order, which is the order that its own kernels see.
 */
#ifndef CUEMU_DATA_MAT_H
#define CUEMU_DATA_MAT_H

#include "data/array.h"

/* Loads matio, or says how to get it. The others do this themselves. */
bool mat_available(struct error *error);

/* As data_load. A NULL variable means the only one. */
bool mat_read(const char *path, const char *variable, const struct layout *layout,
              struct array *array, struct error *error);

/* Writes a new file at `path`: the array, a column for each element if those have several numbers,
 * and the other variables of the file at `old_path` if there is one. */
bool mat_write(const char *path, const char *old_path, const char *variable,
               const struct array *array, struct error *error);

#endif
