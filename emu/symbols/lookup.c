/* lookup.c - finding a library's kernels and variables, and telling what it was built for. */
#include "symbols/library.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "base/text.h"
#include "symbols/type.h"

#include <string.h>

enum { CANDIDATES_LISTED = 20 };

static unsigned arch_of(const struct module *module, bool *given)
{
    *given = false;
    if (module->is_plain || !module->unit_count)
        return 0;
    for (size_t i = 0; i < module->unit_count; i++) {
        *given = module->units[i]->arch_given;
        if (*given)
            return module->units[i]->arch / 10;
    }
    return module->units[0]->arch / 10;
}

unsigned library_arch(const struct library *library, bool *given)
{
    bool unwanted;
    return arch_of(library->module, given ? given : &unwanted);
}

char *library_choose_capability(const struct module *module, const struct capability **capability,
                                bool *is_chosen)
{
    bool given = false;
    const unsigned arch = arch_of(module, &given);
    if (given && !*is_chosen && capability_find(arch)) {
        *capability = capability_find(arch);
        *is_chosen = true;
    }
    if (!arch || arch == (*capability)->number)
        return NULL;
    return alloc_format("%s was built with __CUDA_ARCH__ %u but runs under the rules of %s; if its "
                        "code depends on that, build it with -arch=sm_%u",
                        module->units[0]->file, 10 * arch, (*capability)->name,
                        (*capability)->number);
}

static enum name_fit kernel_fit(const struct kernel *kernel, const char *name)
{
    if (!name)
        return NAME_FIT_WHOLE;
    /* A C function's symbol is its name, and must not hide a C++ overload of it. */
    if (strcmp(kernel->info->symbol, name) == 0 && strcmp(kernel->info->name, name) != 0)
        return NAME_FIT_MANGLED;
    return cxx_name_fit(kernel->info->name, name);
}

/* A template that two files instantiate is listed by both, and is still one kernel. */
static bool is_repeat(const struct module *module, size_t index)
{
    const struct cuemu_kernel *const info = module->kernels[index].info;
    for (size_t i = 0; i < index; i++) {
        const struct cuemu_kernel *const other = module->kernels[i].info;
        if (other->line == info->line && strcmp(other->symbol, info->symbol) == 0 &&
            strcmp(other->key, info->key) == 0 && strcmp(other->file, info->file) == 0)
            return true;
    }
    return false;
}

static void list_kernels(struct text *out, const struct module *module, const char *name,
                         enum name_fit fit)
{
    size_t count = 0;
    for (size_t i = 0; i < module->kernel_count; i++) {
        const struct kernel *const kernel = &module->kernels[i];
        if (kernel_fit(kernel, name) != fit || is_repeat(module, i) || ++count > CANDIDATES_LISTED)
            continue;
        text_addf(out, "\n  %s", type_kernel_signature(kernel));
        if (name && fit != NAME_FIT_NONE && strcmp(kernel->info->symbol, kernel->info->name) != 0)
            text_addf(out, "  %s", kernel->info->symbol);
    }
    if (count > CANDIDATES_LISTED)
        text_addf(out, "\n  and %zu more, which `cuemu info` lists", count - CANDIDATES_LISTED);
}

const struct kernel *library_find_kernel(const struct library *library, const char *name,
                                         struct error *error)
{
    const struct module *const module = library->module;
    const struct kernel *best = NULL;
    enum name_fit best_fit = NAME_FIT_NONE;
    size_t count = 0;
    for (size_t i = 0; i < module->kernel_count; i++) {
        const enum name_fit fit = kernel_fit(&module->kernels[i], name);
        if (fit > best_fit) {
            best = &module->kernels[i];
            best_fit = fit;
            count = 1;
        } else if (best && fit == best_fit && !is_repeat(module, i)) {
            count++;
        }
    }
    if (count == 1)
        return best;
    struct text list = {0};
    list_kernels(&list, module, name, best_fit);
    if (!module->kernel_count)
        error_set(error,
                  "%s has no kernel: mark one __global__, and instantiate it if it is a template",
                  library->path);
    else if (!name)
        error_set(error, "%s has %zu kernels; choose one with --kernel NAME:%s", library->path,
                  count, text_string(&list));
    else if (count)
        error_set(error, "'%s' fits %zu kernels; give one's full or mangled name:%s", name, count,
                  text_string(&list));
    else
        error_set(error, "%s has no kernel named '%s'; it has:%s", library->path, name,
                  text_string(&list));
    text_free(&list);
    return NULL;
}

static const struct kernel *kernel_with_key(const struct module *module, const char *key,
                                            const char *file)
{
    const struct kernel *found = NULL;
    for (size_t i = 0; i < module->kernel_count; i++) {
        const struct kernel *const kernel = &module->kernels[i];
        if (strcmp(kernel->info->key, key) == 0 &&
            (!found || strcmp(kernel->unit->file, file) == 0))
            found = kernel;
    }
    return found;
}

const struct kernel *library_kernel_at(const struct library *library, const void *function)
{
    const struct module *const module = library->module;
    for (size_t i = 0; i < module->kernel_count; i++)
        if ((const void *)module->kernels[i].info->entry == function)
            return &module->kernels[i];
    for (size_t i = 0; i < library->host_unit_count; i++) {
        const struct cuemu_host_unit *const unit = library->host_units[i];
        for (size_t j = 0; j < unit->symbol_count; j++)
            if (unit->symbols[j].address == function)
                return kernel_with_key(module, unit->symbols[j].key, unit->file);
    }
    return NULL;
}

static bool can_be_set(const struct cuemu_variable *variable)
{
    return module_variable_is_global(variable) && !(variable->flags & CUEMU_VARIABLE_EXTERN);
}

static void list_variables(struct text *out, const struct module *module, const char *name,
                           enum name_fit fit)
{
    size_t count = 0;
    for (size_t i = 0; i < module->unit_count; i++) {
        for (size_t j = 0; j < module->units[i]->variable_count; j++) {
            const struct cuemu_variable *const variable = &module->units[i]->variables[j];
            if (can_be_set(variable) && cxx_name_fit(variable->name, name) == fit &&
                ++count <= CANDIDATES_LISTED)
                text_addf(out, "\n  %s  (%s:%u)",
                          type_declaration(type_of_variable(variable), variable->name),
                          variable->file, variable->line);
        }
    }
    if (count > CANDIDATES_LISTED)
        text_addf(out, "\n  and %zu more, which `cuemu info` lists", count - CANDIDATES_LISTED);
}

const struct cuemu_variable *library_find_variable(const struct library *library, const char *name,
                                                   struct error *error)
{
    const struct module *const module = library->module;
    const struct cuemu_variable *best = NULL;
    enum name_fit best_fit = NAME_FIT_NONE;
    bool is_ambiguous = false;
    for (size_t i = 0; i < module->unit_count; i++) {
        for (size_t j = 0; j < module->units[i]->variable_count; j++) {
            const struct cuemu_variable *const variable = &module->units[i]->variables[j];
            const enum name_fit fit =
                can_be_set(variable) ? cxx_name_fit(variable->name, name) : NAME_FIT_NONE;
            if (fit > best_fit) {
                best = variable;
                best_fit = fit;
                is_ambiguous = false;
            } else if (best && fit == best_fit && variable->address != best->address) {
                is_ambiguous = true;
            }
        }
    }
    if (best && !is_ambiguous)
        return best;
    struct text list = {0};
    list_variables(&list, module, name, best_fit);
    if (best)
        error_set(error, "'%s' fits several variables:%s", name, text_string(&list));
    else
        error_set(error, "%s has no __constant__ or __device__ variable named '%s'%s%s",
                  library->path, name, list.length ? "; it has:" : "", text_string(&list));
    text_free(&list);
    return NULL;
}
