/* lines.h - the #line directives of a translated file.
 *
 * Code is at the line that .loc gives, or where that was inlined if it is a library's. A function
 * without .loc is at its lines in the PTX.
 */
#ifndef CUEMU_PTX_LINES_H
#define CUEMU_PTX_LINES_H

#include "base/map.h"
#include "base/text.h"
#include "ptx/syntax.h"

struct ptx_lines {
    struct ptx_arena *arena;
    const char *own_path; /* as a C string's contents */
    struct map sources;   /* a file's number -> struct source */
    struct map shown;     /* a place that code was inlined at -> the place to show for it */
    struct ptx_place now; /* its line is 0 while the PTX's own lines count */
    const char *last_path;
};

void ptx_lines_start(struct ptx_lines *lines, struct ptx_arena *arena,
                     const struct ptx_module *module, const char *path);
void ptx_lines_free(struct ptx_lines *lines);

/* Goes to the first line of a function, or with NULL to the PTX's own lines. Call it before marking
 * lines in another text. */
void ptx_lines_enter(struct ptx_lines *lines, const struct ptx_function *function);

/* Follows a .loc. */
void ptx_lines_move(struct ptx_lines *lines, const struct ptx_statement *statement);

/* Starts a line of C for this line of the PTX. */
void ptx_lines_mark(struct ptx_lines *lines, uint32_t line, struct text *code);

/* Whether the function is one of the toolkit's intrinsics, which -G does not inline. */
bool ptx_lines_is_intrinsic(const struct ptx_lines *lines, const struct ptx_function *function);

/* The text as the contents of a C string. */
const char *ptx_escape(struct ptx_arena *arena, const char *text);

#endif
