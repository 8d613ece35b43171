/* temp_dir.h - a private folder for temporary files, and whole-file reads and writes. */
#ifndef CUEMU_BASE_TEMP_DIR_H
#define CUEMU_BASE_TEMP_DIR_H

#include "base/error.h"
#include "base/text.h"

/* Makes a folder in `parent`, or in TMPDIR if that is NULL. temp_dir_remove frees the path. */
char *temp_dir_create(const char *parent, struct error *error);

/* Removes the folder with the files in it. NULL is allowed. */
void temp_dir_remove(char *folder);

/* Appends the file's bytes. */
bool scratch_read(const char *path, struct text *text, struct error *error);
bool scratch_write(const char *path, const struct text *text, struct error *error);

#endif
