/* cache.h - the cached builds behind `cuemu run` of a .c, .cu or .ptx file. */
#ifndef CUEMU_CC_CACHE_H
#define CUEMU_CC_CACHE_H

#include <stddef.h>

#include "base/error.h"
#include "cc/declarations.h"

enum cache_product {
    CACHE_LIBRARY, /* the file's device code alone, as a kernel library */
    CACHE_PROGRAM,
};

/* The variable by which a library exports the address of the kernel that it was to instantiate. */
#define CACHE_INSTANCE "cuemu_instance"

struct cache_request {
    const char *source;
    enum cache_product product;
    const char *const *flags; /* as `cuemu cc` takes them: "-DN=4", "-I", "dir", "-O2" */
    size_t flag_count;
    unsigned arch; /* 35 for 3.5; 0 leaves it to the flags, and then to the default */
    /* A kernel template to instantiate, such as "scale<8, 32>", or NULL. A name that has no
     * template arguments is ignored. It is looked up at the end of the file, in the global scope.
     */
    const char *instantiate;
    const char *ptx_kernel; /* the symbol of the only one that is wanted from PTX or a prototype */
    enum prototype_mode prototype;
    bool is_unoptimized; /* even if it is PTX, unless the flags say otherwise */
    bool is_attempt;     /* if it fails, the compiler's messages are not shown */
};

/* The absolute path of the built file, for the caller to free. It lies in the user's cache, is
 * built only if something it depends on has changed, and never changes afterwards.
 * The compiler's own messages go to standard error. */
char *cache_build(const struct cache_request *request, struct error *error);

#endif
