#include "job/listing.h"

#include "base/alloc.h"
#include "report/json_parts.h"
#include "report/render.h"
#include "symbols/type.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const void *listing_export(const struct library *library, const char *name)
{
    char *suffixed = alloc_format("%s.device", name);
    const void *address = dlsym(library->handle, name);
    if (!address)
        address = dlsym(library->handle, suffixed);
    free(suffixed);
    return address;
}

const char *listing_defaults(const struct library *library, const struct kernel *kernel)
{
    const char *name = kernel->info->name;
    size_t end = strcspn(name, "<"), start = end;
    while (start > 0 && name[start - 1] != ':')
        start--;
    char *symbol = alloc_format("cuemu_defaults_%.*s", (int)(end - start), name + start);
    const char *text = listing_export(library->prototype ? library->prototype : library, symbol);
    free(symbol);
    return text;
}

const char *listing_parameter_name(const struct kernel *kernel, unsigned index)
{
    const char *name = kernel->info->parameters[index].name;
    char numbered[32];
    snprintf(numbered, sizeof numbered, "arg%u", index);
    return intern(name && *name ? name : numbered);
}

/* NULL for a variable that no command line can name. */
static const char *storage_of(const struct cuemu_variable *variable)
{
    static const char *const qualifiers[] = {[CUEMU_STORAGE_DEVICE] = "__device__",
                                             [CUEMU_STORAGE_CONSTANT] = "__constant__",
                                             [CUEMU_STORAGE_MANAGED] = "__managed__"};
    bool is_listed =
        variable->storage < COUNT_OF(qualifiers) && !(variable->flags & CUEMU_VARIABLE_EXTERN);
    return is_listed ? qualifiers[variable->storage] : NULL;
}

static void add_variable(struct text *out, const char *qualifier,
                         const struct cuemu_variable *variable)
{
    text_addf(out, "%s %s", qualifier,
              type_declaration(type_of_variable(variable), variable->name));
    if (variable->storage == CUEMU_STORAGE_DYNAMIC_SHARED)
        text_add(out, ", sized by --shmem\n");
    else
        text_addf(out, ", %" PRIu64 " byte%s\n", variable->size, text_plural(variable->size));
}

static void add_kernel(struct text *out, const struct library *library, const struct kernel *kernel)
{
    const struct cuemu_kernel *info = kernel->info;
    text_addf(out, "\nkernel %s\n  at ", type_kernel_signature(kernel));
    render_place(out, (struct place){.file = info->file, .line = info->line});
    text_add(out, "\n");
    if (info->symbol && strcmp(info->symbol, info->name) != 0)
        text_addf(out, "  symbol %s\n", info->symbol);
    text_addf(out, "  parameters: %" PRIu64 " bytes\n", kernel->parameter_bytes);
    if (info->max_threads)
        text_addf(out, "  launch bounds: at most %u threads in a block\n", info->max_threads);
    for (uint32_t i = 0; i < info->shared_count; i++)
        add_variable(out,
                     info->shared[i]->storage == CUEMU_STORAGE_SHARED ? "  __shared__"
                                                                      : "  extern __shared__",
                     info->shared[i]);
    const char *defaults = listing_defaults(library, kernel);
    if (defaults)
        text_addf(out, "  defaults: %s\n", defaults);
}

static void add_library(struct text *out, const struct listing *listing)
{
    const struct library *library = listing->library;
    const struct module *module = library->module;
    bool is_given;
    unsigned arch = library_arch(library, &is_given);
    text_addf(out, "%s: %zu kernel%s, ", listing->title, module->kernel_count,
              text_plural(module->kernel_count));
    if (module->is_plain)
        text_add(out, "built without cuemu's plugin\n");
    else
        text_addf(out, "built for capability %u.%u\n", arch / 10, arch % 10);
    for (size_t i = 0; i < module->kernel_count; i++)
        if (!listing->only || listing->only == &module->kernels[i])
            add_kernel(out, library, &module->kernels[i]);
    const char *gap = "\n";
    for (size_t i = 0; i < module->unit_count; i++) {
        for (size_t k = 0; k < module->units[i]->variable_count; k++) {
            const struct cuemu_variable *variable = &module->units[i]->variables[k];
            if (!storage_of(variable))
                continue;
            text_add(out, gap);
            gap = "";
            add_variable(out, storage_of(variable), variable);
        }
    }
}

void listing_text(const struct listing *listing, struct text *out)
{
    struct text raw = {0};
    add_library(&raw, listing);
    render_safe(out, text_string(&raw));
    text_free(&raw);
}

/* NumPy's name for the numbers that an array, a vector or a number is made of; else NULL. */
static const char *dtype_of(const struct type *type)
{
    static const char *const narrow_names[] = {
        [FLOAT_HALF] = "float16",
        [FLOAT_BFLOAT16] = "bfloat16",
        [FLOAT_E4M3] = "float8_e4m3fn",
        [FLOAT_E5M2] = "float8_e5m2",
    };
    while (type->kind == TYPE_ARRAY)
        type = type->target;
    if (type->is_vector)
        type = type->members[0].type;
    if (type->kind == TYPE_NARROW)
        return narrow_names[type->format];
    const char *family = type->kind == TYPE_FLOAT ? "float" : type->is_signed ? "int" : "uint";
    if (type->kind == TYPE_BOOL)
        return "bool";
    if (!type_is_scalar(type) || type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE)
        return NULL;
    char name[32];
    snprintf(name, sizeof name, "%s%" PRIu64, family, 8 * type->size);
    return intern(name);
}

static json_t *typed_object(const char *name, const struct type *type)
{
    bool is_pointer = type->kind == TYPE_POINTER;
    const struct type *element = is_pointer ? type->target : type;
    const char *dtype = dtype_of(element);
    json_t *object = json_object();
    json_part_set_text(object, "name", name);
    json_part_set_text(object, "type", type->name);
    json_part_set(object, "bytes", json_integer((json_int_t)type->size));
    json_part_set(object, "pointer", json_boolean(is_pointer));
    json_part_set(object, "const", json_boolean(element->is_const));
    json_part_set_text(object, "dtype", dtype ? dtype : "");
    json_part_set(object, "components",
                  json_integer(element->is_vector ? (json_int_t)element->member_count : 1));
    return object;
}

static json_t *kernel_object(const struct library *library, const struct kernel *kernel)
{
    const struct cuemu_kernel *info = kernel->info;
    const char *defaults = listing_defaults(library, kernel);
    json_t *object = json_object(), *parameters = json_array();
    for (unsigned i = 0; i < info->parameter_count; i++) {
        const struct type *type = type_of_parameter(kernel, i);
        json_part_append(parameters, typed_object(listing_parameter_name(kernel, i),
                                                  type ? type : type_builtin("void")));
    }
    json_part_set_text(object, "name", info->name);
    json_part_set_text(object, "symbol", info->symbol ? info->symbol : info->name);
    json_part_set_text(object, "file", info->file ? info->file : "");
    json_part_set(object, "line", json_integer(info->line));
    json_part_set(object, "parameters", parameters);
    json_part_set(object, "shared_bytes", json_integer((json_int_t)kernel->static_shared_bytes));
    json_part_set(object, "max_threads", json_integer(info->max_threads));
    json_part_set_text(object, "defaults", defaults ? defaults : "");
    return object;
}

static void append_variables(json_t *variables, const struct cuemu_unit *unit)
{
    for (size_t i = 0; i < unit->variable_count; i++) {
        const struct cuemu_variable *variable = &unit->variables[i];
        if (!storage_of(variable))
            continue;
        json_t *object = typed_object(variable->name, type_of_variable(variable));
        json_part_set_text(object, "storage", storage_of(variable));
        json_part_append(variables, object);
    }
}

void listing_json(const struct listing *listing, struct text *out)
{
    json_t *root = json_object(), *kernels = json_array(), *variables = json_array();
    const struct library *library = listing->library;
    const struct module *module = library->module;
    for (size_t k = 0; k < module->kernel_count; k++)
        if (!listing->only || listing->only == &module->kernels[k])
            json_part_append(kernels, kernel_object(library, &module->kernels[k]));
    for (size_t k = 0; k < module->unit_count; k++)
        append_variables(variables, module->units[k]);
    json_part_set(root, "version", json_integer(1));
    json_part_set(root, "kernels", kernels);
    json_part_set(root, "variables", variables);
    char *document = json_part_dump(root);
    text_add(out, document);
    free(document);
}
