/* uninstrumented_unit.h - for a file built without the plugin, the unit that the plugin would have
 * written, made up from its debug information. */
#ifndef CUEMU_SYMBOLS_UNINSTRUMENTED_UNIT_H
#define CUEMU_SYMBOLS_UNINSTRUMENTED_UNIT_H

#include "module/module.h"
#include "symbols/loaded.h"

struct uninstrumented_unit {
    struct cuemu_unit unit;
    struct cuemu_unit *units[1];
    struct plain_support support;
    struct uninstrumented_call **calls; /* one for each kernel */
};

/* `path` is for messages. In a program, only variables of files that have a kernel are taken. */
struct uninstrumented_unit *uninstrumented_unit_read(const struct loaded *object,
                                                     const struct elf_file *file, const char *path,
                                                     struct error *error);
void uninstrumented_unit_free(struct uninstrumented_unit *made);

#endif
