/* messages.h - a compiler's messages, made safe for a terminal.
 *
 * They quote the user's source and file names, control characters included.
 */
#ifndef CUEMU_CC_MESSAGES_H
#define CUEMU_CC_MESSAGES_H

#include "base/process.h"

/* Appends what the process wrote to standard error, with control characters spelled out. If its
 * command asked for colour, GCC's colours are kept. */
void messages_add(struct text *out, const struct process *process);

/* Writes the same to standard error. */
void messages_show(const struct process *process);

#endif
