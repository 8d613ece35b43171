#include "ptx/file.h"

__attribute__((weak)) bool ptx_translate_file(const struct ptx_file *file,
                                              struct ptx_translation *translation,
                                              struct error *error)
{
    (void)translation;
    return FAIL(error, "%s:1: PTX files are not supported", file->path);
}
