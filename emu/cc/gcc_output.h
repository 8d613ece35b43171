/* gcc_output.h - a compiler's messages, made safe for a terminal.
 *
 * They quote the user's source and file names, control characters included.
 */
#ifndef CUEMU_CC_GCC_OUTPUT_H
#define CUEMU_CC_GCC_OUTPUT_H

#include "base/process.h"

/* Appends what the process wrote to standard error, with control characters spelled out. If its
 * command asked for colour, GCC's colours are kept. */
void gcc_output_add(struct text *out, const struct process *process);

/* Writes the same to standard error. */
void gcc_output_show(const struct process *process);

#endif
