/* npy.h - NumPy's .npy format, versions 1.0 to 3.0. Messages do not name the file. */
#ifndef CUEMU_DATA_NPY_H
#define CUEMU_DATA_NPY_H

#include "data/array.h"

#include <stdio.h>

/* The one member of the array that npy_write_unwritten appends. */
#define NPY_UNWRITTEN "never_written"

/* As data_load. */
bool npy_read(const char *bytes, size_t size, const struct layout *layout, struct array *array,
              struct error *error);

/* Numbers have the shape (N,), vectors (N, 4), and other structs are records without padding.
 * NumPy has no bfloat16, so that becomes float32. The stream keeps any write error. */
void npy_write(FILE *stream, const struct array *array);

/* Appends the array that says which values were never written, if any were not. */
void npy_write_unwritten(FILE *stream, const struct array *array);

#endif
