/* temp_dir.h - a private folder for temporary files. */
#ifndef CUEMU_BASE_TEMP_DIR_H
#define CUEMU_BASE_TEMP_DIR_H

#include "base/error.h"

/* Makes a folder in `parent`, or in TMPDIR if that is NULL. temp_dir_remove frees the path. */
char *temp_dir_create(const char *parent, struct error *error);

/* Removes the folder with the files in it. NULL is allowed. */
void temp_dir_remove(char *folder);

#endif
