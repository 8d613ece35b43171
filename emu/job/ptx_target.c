#include "job/ptx_target.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "cc/cache.h"
#include "cc/nvcc_flags.h"
#include "cc/ptx_source.h"
#include "ptx/demangle.h"
#include "symbols/prototype.h"
#include "symbols/type.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 20 };

static enum name_fit symbol_fit(const char *symbol, const char *name)
{
    if (!name)
        return NAME_FIT_WHOLE;
    if (strcmp(symbol, name) == 0)
        return NAME_FIT_MANGLED;
    char *const own = demangle_name(symbol);
    const enum name_fit fit = cxx_name_fit(own, name);
    free(own);
    return fit;
}

static void add_candidate(struct text *list, const char *symbol)
{
    char *const name = demangle_name(symbol);
    text_addf(list, "\n  %s", name);
    if (strcmp(name, symbol) != 0)
        text_addf(list, "  %s", symbol);
    free(name);
}

static bool choose_among(const struct request *request, const struct words *symbols, char **chosen,
                         struct error *error)
{
    const char *const name = request->kernel, *const path = request->target;
    enum name_fit best = NAME_FIT_NONE;
    for (size_t i = 0; i < symbols->count; i++) {
        const enum name_fit fit = symbol_fit(symbols->items[i], name);
        best = fit > best ? fit : best;
    }
    struct text list = {0};
    size_t count = 0, last = 0;
    for (size_t i = 0; i < symbols->count; i++) {
        if (symbol_fit(symbols->items[i], name) != best)
            continue;
        last = i;
        if (++count <= MOST_LISTED)
            add_candidate(&list, symbols->items[i]);
    }
    if (count > MOST_LISTED)
        text_addf(&list, "\n  and %zu more", count - MOST_LISTED);
    if (count == 0)
        error_set(error, "%s has no kernel, which PTX calls an .entry", path);
    else if (best == NAME_FIT_NONE)
        error_set(error, "%s has no kernel named '%s'; it has:%s", path, name, list.data);
    else if (count == 1)
        *chosen = alloc_string(symbols->items[last]);
    else if (name)
        error_set(error, "'%s' fits %zu kernels; give one's full or mangled name:%s", name, count,
                  list.data);
    else
        error_set(error, "%s has %zu kernels; choose one with --kernel NAME:%s", path, count,
                  list.data);
    text_free(&list);
    return *chosen != NULL;
}

bool ptx_target_choose_kernel(const struct request *request, char **symbol, struct error *error)
{
    *symbol = NULL;
    if (!request->kernel && !request->has_launch)
        return true;
    struct words symbols = {0};
    const bool ok = ptx_source_survey(request->target, &symbols, NULL, error) &&
                    choose_among(request, &symbols, symbol, error);
    words_free(&symbols);
    return ok;
}

/* Whether a pointer is to const changes a symbol, and nothing that a launch depends on. */
static char *bare_signature(const char *symbol)
{
    static const char *const qualifiers[] = {" const", " volatile", " restrict"};
    char *const signature = demangle_signature(symbol);
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        for (char *at; (at = strstr(signature, qualifiers[i]));)
            memmove(at, at + strlen(qualifiers[i]), strlen(at) - strlen(qualifiers[i]) + 1);
    return signature;
}

static bool is_mangled(const char *symbol)
{
    return text_starts_with(symbol, "_Z");
}

/* In rising order. */
enum likeness { UNLIKE, SAME_NAME, SAME_SIGNATURE, SAME_SYMBOL };

static enum likeness likeness_of(const char *symbol, const char *declared)
{
    if (strcmp(symbol, declared) == 0)
        return SAME_SYMBOL;
    char *const name = demangle_name(declared);
    char *const signatures[] = {bare_signature(symbol), bare_signature(declared)};
    enum likeness likeness = UNLIKE;
    if (symbol_fit(symbol, name) >= NAME_FIT_UNQUALIFIED)
        likeness =
            !is_mangled(symbol) || !is_mangled(declared) ||
                    strcmp(strchr(signatures[0], '(') ?: "", strchr(signatures[1], '(') ?: "") == 0
                ? SAME_SIGNATURE
                : SAME_NAME;
    free(signatures[0]);
    free(signatures[1]);
    free(name);
    return likeness;
}

static const struct kernel *find_declared(const struct library *source, const struct kernel *kernel,
                                          enum likeness *best)
{
    const struct kernel *found = NULL;
    *best = UNLIKE;
    for (size_t i = 0; i < source->module->kernel_count; i++) {
        const struct kernel *const declared = &source->module->kernels[i];
        const enum likeness likeness = likeness_of(kernel->info->symbol, declared->info->symbol);
        if (likeness > *best) {
            *best = likeness;
            found = declared;
        }
    }
    return found;
}

/* The last try fails as the first did, and shows why. */
static struct library *open_source(const struct request *request, const struct library *library,
                                   const char *instantiate, struct error *error)
{
    static const enum prototype_mode tries[] = {PROTOTYPE_WHOLE_FILE, PROTOTYPE_DECLARATIONS,
                                                PROTOTYPE_WHOLE_FILE};
    const struct module *const module = library->module;
    struct cache_request wanted = {
        .source = request->prototype,
        .product = CACHE_LIBRARY,
        .flags = (const char *const *)request->compile_flags.items,
        .flag_count = request->compile_flags.count,
        .arch = library_arch(library, NULL),
        .ptx_kernel = module->kernel_count == 1 ? module->kernels->info->symbol : NULL,
        .instantiate = instantiate};
    char *path = NULL;
    for (size_t i = 0; !path && i < COUNT_OF(tries); i++) {
        wanted.prototype = tries[i];
        wanted.is_attempt = i + 1 < COUNT_OF(tries);
        path = cache_build(&wanted, error);
    }
    struct library *const source = path ? library_open(path, error) : NULL;
    free(path);
    return source;
}

static bool open_prototype(const struct request *request, struct library *library,
                           struct error *error)
{
    library->prototype = open_source(request, library, NULL, error);
    if (!library->prototype || library->module->kernel_count != 1)
        return library->prototype != NULL;
    const struct kernel *const kernel = &library->module->kernels[0];
    enum likeness likeness;
    if (find_declared(library->prototype, kernel, &likeness) || !strchr(kernel->info->name, '<'))
        return true;
    library_close(library->prototype);
    library->prototype = open_source(request, library, kernel->info->name, error);
    return library->prototype != NULL;
}

static bool refuse_missing(const struct library *source, const struct kernel *kernel,
                           struct error *error)
{
    struct text list = {0};
    for (size_t i = 0; i < source->module->kernel_count && i < MOST_LISTED; i++)
        text_addf(&list, "%s\n  %s",
                  i ? "" : "; it has:", type_kernel_signature(&source->module->kernels[i]));
    error_set(error, "it declares no __global__ function named '%s'%s", kernel->info->name,
              text_string(&list));
    text_free(&list);
    return false;
}

static bool adopt_kernel(const struct library *library, const struct kernel *kernel,
                         struct error *error)
{
    enum likeness likeness;
    const struct kernel *const declared = find_declared(library->prototype, kernel, &likeness);
    if (library->module->kernel_count > 1 && likeness < SAME_SIGNATURE)
        return true;
    if (!declared)
        return refuse_missing(library->prototype, kernel, error);
    bool ok = prototype_adopt_kernel(kernel, declared, error);
    if (ok && likeness == SAME_NAME) {
        char *const signature = demangle_signature(kernel->info->symbol);
        ok = FAIL(error, "the PTX was made from %s", signature);
        free(signature);
    }
    return ok || FAIL(error, "%s does not fit the kernel in %s: %s",
                      type_kernel_signature(declared), library->path, error->message);
}

bool ptx_target_apply_prototype(const struct request *request, struct library *library,
                                struct error *error)
{
    bool ok = (language_of(request->prototype) != LANGUAGE_PTX ||
               FAIL(error, "it takes the source file that declares the kernel")) &&
              open_prototype(request, library, error);
    for (size_t i = 0; ok && i < library->module->kernel_count; i++)
        ok = adopt_kernel(library, &library->module->kernels[i], error);
    if (ok)
        prototype_adopt_variables(library->module, library->prototype);
    return ok || FAIL(error, "--prototype %s: %s", request->prototype, error->message);
}
