/* line_markers.h - changing the files that #line directives and the preprocessor's markers name. */
#ifndef CUEMU_CC_LINE_MARKERS_H
#define CUEMU_CC_LINE_MARKERS_H

#include "base/text.h"

/* Returns a name for the caller to free. */
typedef char *file_renamer(const char *name, const void *context);

void line_markers_rename(struct text *text, file_renamer *new_name, const void *context);

#endif
