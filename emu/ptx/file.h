/* file.h - a whole .ptx file as C source, which `cuemu cc` compiles like any plain-C kernel file.
 */
#ifndef CUEMU_PTX_FILE_H
#define CUEMU_PTX_FILE_H

#include "base/error.h"
#include "base/text.h"

struct ptx_file {
    const char *path; /* for messages, and for the lines of a file that names no source */
    const char *text;
    size_t length;
    /* If set, only the kernels that it accepts are translated, with what they reach. */
    bool (*wants_kernel)(const char *symbol, void *context);
    void *context;
};

struct ptx_translation {
    struct text source;
    char target[16]; /* "sm_90a" */
    bool is_debug;   /* the target says so too */
};

/* An error starts with PATH:LINE. The caller frees translation->source. */
bool ptx_translate_file(const struct ptx_file *file, struct ptx_translation *translation,
                        struct error *error);

#endif
