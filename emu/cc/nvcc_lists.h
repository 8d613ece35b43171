/* nvcc_lists.h - the ways in which nvcc splits a text into words. Each function appends. */
#ifndef CUEMU_CC_NVCC_LISTS_H
#define CUEMU_CC_NVCC_LISTS_H

#include "base/words.h"

/* The value of a flag such as -D, at its commas. A backslash stands for the character after it.
 * Double quotes protect commas, and stay in the item. Fails on an unpaired quote. */
bool nvcc_lists_split_value(struct words *items, const char *list, struct error *error);

/* NVCC_APPEND_FLAGS and NVCC_PREPEND_FLAGS, at spaces outside double quotes. All else stays. */
void nvcc_lists_split_variable(struct words *words, const char *text);

/* An options file, at spaces outside quotes. Quotes and backslashes go. */
void nvcc_lists_split_file(struct words *words, const char *text);

#endif
