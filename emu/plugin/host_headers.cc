#include "gcc.h"

#include <c-family/c-pragma.h>

#include "host.h"

namespace
{

const char *own_folder;

/* Text that it returns is read in place of the header. */
char *redirect_include(cpp_reader *reader, const char *path)
{
    const char *name = lbasename(path);
    if (strcmp(name, "cuPrintf.cu") != 0 && strcmp(name, "cuPrintf.cuh") != 0)
        return nullptr;
    char *own = concat(own_folder, "/", name, nullptr);
    char *real_own = lrealpath(own), *real_path = lrealpath(path);
    bool is_own = strcmp(real_own, real_path) == 0;
    free(real_own);
    free(real_path);
    if (!is_own)
        cpp_push_include(reader, own);
    free(own);
    return is_own ? nullptr : xstrdup("");
}

/* This hook is meant for C++ modules. */
#if BUILDING_GCC_MAJOR >= 16
char *translate_include(cpp_reader *reader, line_maps *, location_t, _cpp_file *file, bool,
                        const char **)
{
    return redirect_include(reader, _cpp_get_file_path(file));
}
#else
char *translate_include(cpp_reader *reader, line_maps *, location_t, const char *path)
{
    return redirect_include(reader, path);
}
#endif

} // namespace

void prefer_own_headers(const char *folder)
{
    own_folder = folder;
    cpp_get_callbacks(parse_in)->translate_include = translate_include;
}
