/* marks.h - what `cuemu cc` tells the plugin about an asm statement. */
#ifndef CUEMU_PTX_MARKS_H
#define CUEMU_PTX_MARKS_H

/* Why cuemu cannot run a statement is a comment at the end of its text, which the plugin makes an
 * error if a kernel can reach it. In the reason, % comes before each of % { | }. */
#define CUEMU_REFUSAL_START "/* cuemu: "
#define CUEMU_REFUSAL_END " */"
#define CUEMU_PTX_REFUSE(reason) __asm__(CUEMU_REFUSAL_START reason CUEMU_REFUSAL_END)

/* The C of a statement's instructions starts at this column, and stands for the whole line. */
enum { CUEMU_TRANSLATED_COLUMN = 1000 };

#endif
