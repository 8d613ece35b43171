/* plain.h - the unit that the plugin would have written, made up from a file's debug information.
 */
#ifndef CUEMU_SYMBOLS_PLAIN_H
#define CUEMU_SYMBOLS_PLAIN_H

#include "module/module.h"
#include "symbols/loaded.h"

struct plain {
    struct cuemu_unit unit;
    struct cuemu_unit *units[1];
    struct plain_support support;
    struct plain_call **calls; /* one for each kernel */
};

/* `path` is for messages. In a program, only variables of files that have a kernel are taken. */
struct plain *plain_describe(const struct loaded *object, const struct elf_file *file,
                             const char *path, struct error *error);
void plain_free(struct plain *plain);

#endif
