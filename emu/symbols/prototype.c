#include "symbols/prototype.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "base/map.h"
#include "base/text.h"
#include "symbols/debug_info.h"
#include "symbols/die.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct declared_parameter {
    const struct cuemu_parameter *descriptor;
    const struct type *type;
};

static struct map parameters_by_entry; /* under debug_info_lock */

void prototype_declare_parameter(const struct kernel *kernel, unsigned index,
                                 const struct type *type)
{
    const struct cuemu_parameter *const descriptor = &kernel->info->parameters[index];
    type_assign(descriptor, type);
    Dwarf_Die function, *entries = NULL;
    debug_info_lock();
    if (debug_info_function((uintptr_t)kernel->info->entry, &function) &&
        index < die_parameters(&function, &entries)) {
        struct declared_parameter *const parameter =
            type ? alloc_zeroed(1, sizeof *parameter) : NULL;
        if (parameter)
            *parameter = (struct declared_parameter){descriptor, type};
        free(map_put(&parameters_by_entry, (uintptr_t)entries[index].addr, parameter));
    }
    debug_info_unlock();
    free(entries);
}

void prototype_describe_entry(Dwarf_Die *entry, const char **name, const struct type **type)
{
    const struct declared_parameter *const parameter =
        map_get(&parameters_by_entry, (uintptr_t)entry->addr);
    if (parameter) {
        *name = intern(parameter->descriptor->name);
        *type = parameter->type;
    }
}

/* A .b32 may hold anything, and a struct of one number may be passed as that. */
static bool kinds_agree(const struct type *own, const struct type *declared)
{
    if (!type_is_ptx(own) || own->name[1] == 'b' || !type_is_scalar(declared))
        return true;
    return (own->kind == TYPE_FLOAT) == (declared->kind == TYPE_FLOAT);
}

static bool check_parameters(const struct kernel *kernel, const struct kernel *declared,
                             struct error *error)
{
    const uint32_t count = kernel->info->parameter_count;
    if (declared->info->parameter_count != count)
        return FAIL(error, "it has %u parameter%s, and the PTX has %u",
                    declared->info->parameter_count, text_plural(declared->info->parameter_count),
                    count);
    for (uint32_t i = 0; i < count; i++) {
        const struct type *const own = type_of_parameter(kernel, i);
        const struct type *const type = type_of_parameter(declared, i);
        const uint32_t size = kernel->info->parameters[i].size;
        if (!own || !type)
            return FAIL(error, "the type of parameter %u is not known", i);
        const char *const text = type_declaration(type, declared->info->parameters[i].name);
        if (type->size != size)
            return FAIL(error, "parameter %u, %s, has %" PRIu64 " byte%s, and %u in the PTX", i,
                        text, type->size, text_plural(type->size), size);
        if (!kinds_agree(own, type))
            return FAIL(error, "parameter %u, %s, is %s in the PTX", i, text, own->name);
    }
    return true;
}

static void adopt_variable(struct cuemu_variable *variable, const struct cuemu_variable *declared)
{
    if (variable->storage != declared->storage || variable->size != declared->size ||
        !cxx_name_ends_in(variable->name, declared->name))
        return;
    type_assign(variable, type_of_variable(declared));
    variable->element_type = declared->element_type;
    variable->element_size = declared->element_size;
    variable->row_length = declared->row_length;
    variable->file = declared->file;
    variable->line = declared->line;
}

bool prototype_adopt_kernel(const struct kernel *kernel, const struct kernel *declared,
                            struct error *error)
{
    if (!check_parameters(kernel, declared, error))
        return false;
    const struct cuemu_kernel *const info = kernel->info;
    for (uint32_t i = 0; i < info->parameter_count; i++) {
        /* The plugin's tables are writable, and each library is a private copy. */
        struct cuemu_parameter *const parameter = (struct cuemu_parameter *)&info->parameters[i];
        if (*declared->info->parameters[i].name)
            parameter->name = declared->info->parameters[i].name;
        prototype_declare_parameter(kernel, i, type_of_parameter(declared, i));
    }
    for (uint32_t i = 0; i < info->shared_count; i++)
        for (uint32_t k = 0; k < declared->info->shared_count; k++)
            adopt_variable(info->shared[i], declared->info->shared[k]);
    return true;
}

void prototype_adopt_variables(const struct module *module, const struct library *source)
{
    for (size_t i = 0; i < module->unit_count; i++) {
        for (size_t k = 0; k < module->units[i]->variable_count; k++) {
            struct cuemu_variable *const variable = &module->units[i]->variables[k];
            const char *const colon = strrchr(variable->name, ':');
            const struct cuemu_variable *const declared =
                library_find_variable(source, colon ? colon + 1 : variable->name, NULL);
            if (declared)
                adopt_variable(variable, declared);
        }
    }
}

void prototype_forget(const struct module *module)
{
    debug_info_lock();
    for (size_t i = 0; parameters_by_entry.count && i < module->kernel_count; i++)
        for (uint32_t k = 0; k < module->kernels[i].info->parameter_count; k++)
            prototype_declare_parameter(&module->kernels[i], k, NULL);
    debug_info_unlock();
    for (size_t i = 0; i < module->unit_count; i++)
        for (size_t k = 0; k < module->units[i]->variable_count; k++)
            type_assign(&module->units[i]->variables[k], NULL);
}
