/* scratch.h - a private folder for temporary files, and whole-file reads and writes. */
#ifndef CUEMU_CC_SCRATCH_H
#define CUEMU_CC_SCRATCH_H

#include "base/error.h"
#include "base/text.h"

/* Makes a folder in `parent`, or in TMPDIR if that is NULL. scratch_remove frees the path. */
char *scratch_create(const char *parent, struct error *error);

/* Removes the folder with the files in it. NULL is allowed. */
void scratch_remove(char *folder);

/* Appends the file's bytes. */
bool scratch_read(const char *path, struct text *text, struct error *error);
bool scratch_write(const char *path, const struct text *text, struct error *error);

#endif
