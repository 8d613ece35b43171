#include "symbols/uninstrumented_unit.h"

#include "base/alloc.h"
#include "module/capability.h"
#include "symbols/debug_info.h"
#include "symbols/die.h"
#include "symbols/locate.h"
#include "symbols/uninstrumented_call.h"

#include <stdlib.h>
#include <string.h>

struct builder {
    struct uninstrumented_unit *made;
    const struct loaded *object;
    struct cuemu_kernel *kernels;
    size_t kernel_count;
    struct cuemu_variable *variables;
    size_t variable_count;
};

static void invoke(void *context, const struct kernel *kernel, void *const *args)
{
    const struct uninstrumented_unit *const made = context;
    uninstrumented_call_make(made->calls[kernel->info - made->unit.kernels], kernel->info->entry,
                             args);
}

static size_t locate(void *context, uintptr_t pc, struct place *places, size_t room)
{
    (void)context;
    return locate_pc(pc, places, room);
}

static struct uninstrumented_call *read_parameters(struct cuemu_kernel *kernel, Dwarf_Die *function,
                                                   struct error *error)
{
    Dwarf_Die *dies = NULL;
    const size_t count = die_parameters(function, &dies);
    struct cuemu_parameter *const parameters = alloc_zeroed(count, sizeof *parameters);
    const struct type **const types = alloc_zeroed(count, sizeof(struct type *));
    for (size_t i = 0; i < count; i++) {
        const char *const name = dwarf_diename(&dies[i]);
        types[i] = type_of_die(&dies[i]);
        parameters[i] = (struct cuemu_parameter){intern(name ? name : ""), (uint32_t)types[i]->size,
                                                 types[i]->alignment};
    }
    kernel->parameters = parameters;
    kernel->parameter_count = (uint32_t)count;
    struct uninstrumented_call *const call =
        uninstrumented_call_prepare(types, (unsigned)count, error);
    free(types);
    free(dies);
    return call;
}

/* -g1 lists functions without their parameters, and so without any type. */
static bool is_type(void *context, Dwarf_Die *die)
{
    (void)context;
    return dwarf_tag(die) == DW_TAG_base_type || dwarf_tag(die) == DW_TAG_formal_parameter;
}

static bool find_function(uintptr_t pc, Dwarf_Die *function)
{
    Dwarf_Die unit;
    return debug_info_function(pc, function) && dwarf_diename(function) &&
           dwarf_diecu(function, &unit, NULL, NULL) && die_walk(&unit, is_type, NULL);
}

static bool add_kernel(struct builder *builder, const struct elf_symbols *symbol, const char *path,
                       struct error *error)
{
    void *const entry = loaded_pointer(builder->object, symbol->symbol.st_value);
    Dwarf_Die function;
    if (!find_function((uintptr_t)entry, &function))
        return FAIL(error,
                    "%s has no debug information, so the parameters of kernel %s are unknown; "
                    "build it with -g, or with cuemu cc",
                    path, symbol->name);
    const struct place place = die_declaration(&function);
    struct uninstrumented_unit *const made = builder->made;
    made->calls =
        alloc_one_more(made->calls, builder->kernel_count, sizeof(struct uninstrumented_call *));
    struct cuemu_kernel *const kernel = APPEND(builder->kernels, builder->kernel_count);
    *kernel = (struct cuemu_kernel){.name = die_qualified_name(&function),
                                    .symbol = intern(symbol->name),
                                    .key = intern(symbol->name),
                                    .file = place.file ? place.file : path,
                                    .line = place.line,
                                    .entry = (void (*)(void))entry,
                                    .traits = made->unit.traits};
    if (!made->unit.file) {
        made->unit.file = kernel->file;
        made->unit.directory = place.directory;
    }
    struct error cause;
    made->calls[builder->kernel_count - 1] = read_parameters(kernel, &function, &cause);
    return made->calls[builder->kernel_count - 1] ||
           FAIL(error, "%s, kernel %s: %s without cuemu's plugin; build it with cuemu cc", path,
                kernel->name, cause.message);
}

static int by_address(const void *left, const void *right)
{
    const uint64_t a = ((const struct elf_symbols *)left)->symbol.st_value;
    const uint64_t b = ((const struct elf_symbols *)right)->symbol.st_value;
    return (a > b) - (a < b);
}

static bool add_kernels(struct builder *builder, const struct elf_file *file, const char *path,
                        struct error *error)
{
    const size_t section = elf_ndxscn(elf_file_section(file, PLAIN_KERNEL_SECTION, NULL));
    struct elf_symbols *found = NULL;
    size_t count = 0;
    /* A name with a dot is a part or a clone that the optimizer made. */
    for (struct elf_symbols next = {0}; elf_file_next_symbol(file, &next);)
        if (next.symbol.st_shndx == section && GELF_ST_TYPE(next.symbol.st_info) == STT_FUNC &&
            !strchr(next.name, '.'))
            *APPEND(found, count) = next;
    if (!found)
        return FAIL(error, "%s has been stripped of its kernels' names; build it with -g", path);
    qsort(found, count, sizeof *found, by_address);
    bool good = true;
    for (size_t i = 0; good && i < count; i++)
        good = add_kernel(builder, &found[i], path, error);
    free(found);
    return good;
}

static bool is_shared(const struct uninstrumented_unit *made, const void *address)
{
    return (uintptr_t)address - (uintptr_t)made->support.shared < made->support.shared_bytes;
}

static void set_variable_type(struct cuemu_variable *variable, const struct type *type)
{
    const struct type *row = NULL, *element = type;
    for (; element->kind == TYPE_ARRAY; element = element->target)
        row = element;
    variable->element_type = element->name;
    variable->size = type->size;
    variable->element_size = (uint32_t)element->size;
    variable->row_length = row && row != type ? (uint32_t)row->count : 0;
    variable->alignment = type->alignment;
    variable->storage = element->is_const ? CUEMU_STORAGE_READ_ONLY : CUEMU_STORAGE_DEVICE;
    variable->flags = element->is_const ? CUEMU_VARIABLE_CONST : 0;
}

static struct cuemu_variable *variable_at(const struct builder *builder, Dwarf_Die *die,
                                          void **image)
{
    uint64_t address = 0;
    *image = NULL;
    if (dwarf_tag(die) != DW_TAG_variable || !die_static_address(die, &address) || !address)
        return NULL;
    *image = loaded_pointer(builder->object, address);
    for (size_t i = 0; i < builder->variable_count; i++)
        if (builder->variables[i].image == *image)
            return &builder->variables[i];
    return NULL;
}

static bool add_variable(void *context, Dwarf_Die *die)
{
    struct builder *const builder = context;
    void *image = NULL;
    if (variable_at(builder, die, &image) || !image || !dwarf_diename(die))
        return false;
    const struct place place = die_declaration(die);
    const char *const name = die_qualified_name(die);
    if (!place.file || !locate_is_user_file(place.file) || die_flag(die, DW_AT_artificial) ||
        strncmp(name, "cuemu_", strlen("cuemu_")) == 0 || !type_of_die(die)->size)
        return false;
    struct cuemu_variable *const variable = APPEND(builder->variables, builder->variable_count);
    *variable = (struct cuemu_variable){
        .name = name, .key = name, .file = place.file, .line = place.line, .image = image};
    set_variable_type(variable, type_of_die(die));
    if (is_shared(builder->made, image))
        variable->storage = CUEMU_STORAGE_SHARED;
    return false;
}

static bool has_kernel(const struct builder *builder, Dwarf_Die *unit)
{
    for (size_t i = 0; i < builder->kernel_count; i++)
        if (dwarf_haspc(unit, (uintptr_t)builder->kernels[i].entry - builder->object->bias) > 0)
            return true;
    return false;
}

static void add_variables(struct builder *builder, bool is_program)
{
    uintptr_t bias = 0;
    Dwarf *const dwarf = debug_info_at((uintptr_t)builder->kernels[0].entry, &bias);
    Dwarf_Die unit;
    for (Dwarf_CU *cursor = NULL; die_next_unit(dwarf, &cursor, &unit);)
        if (!is_program || has_kernel(builder, &unit))
            die_walk(&unit, add_variable, builder);
}

struct shared_search {
    const struct builder *builder;
    struct cuemu_variable **found;
    size_t count;
};

static bool add_shared(void *context, Dwarf_Die *die)
{
    struct shared_search *const search = context;
    void *image = NULL;
    struct cuemu_variable *const variable = variable_at(search->builder, die, &image);
    if (!variable || variable->storage != CUEMU_STORAGE_SHARED)
        return false;
    for (size_t i = 0; i < search->count; i++)
        if (search->found[i] == variable)
            return false;
    *APPEND(search->found, search->count) = variable;
    return false;
}

/* Nothing says what a kernel calls, so only what it declares itself counts towards its limit. */
static void list_shared(const struct builder *builder, struct cuemu_kernel *kernel)
{
    struct shared_search search = {.builder = builder};
    Dwarf_Die function, origin;
    if (debug_info_function((uintptr_t)kernel->entry, &function)) {
        die_walk(&function, add_shared, &search);
        if (die_reference(&function, DW_AT_abstract_origin, &origin))
            die_walk(&origin, add_shared, &search);
    }
    kernel->shared = search.found;
    kernel->shared_count = (uint32_t)search.count;
}

struct uninstrumented_unit *uninstrumented_unit_read(const struct loaded *object,
                                                     const struct elf_file *file, const char *path,
                                                     struct error *error)
{
    struct uninstrumented_unit *const made = alloc_zeroed(1, sizeof *made);
    made->units[0] = &made->unit;
    made->unit = (struct cuemu_unit){.abi_version = CUEMU_ABI_VERSION,
                                     .arch = 10 * DEFAULT_CAPABILITY,
                                     .traits = CUEMU_TRAIT_FENCE | CUEMU_TRAIT_WARP |
                                               CUEMU_TRAIT_ACTIVE_MASK};
    made->support = (struct plain_support){.invoke = invoke, .locate = locate, .context = made};
    GElf_Shdr shared;
    if (elf_file_section(file, PLAIN_SHARED_SECTION, &shared)) {
        made->support.shared = loaded_pointer(object, shared.sh_addr);
        made->support.shared_bytes = shared.sh_size;
    }
    struct builder builder = {.made = made, .object = object};
    debug_info_lock();
    const bool good = add_kernels(&builder, file, path, error);
    if (good && builder.kernels)
        add_variables(&builder, elf_file_is_program(file));
    for (size_t i = 0; good && i < builder.kernel_count; i++)
        list_shared(&builder, &builder.kernels[i]);
    debug_info_unlock();
    made->unit.kernels = builder.kernels;
    made->unit.kernel_count = (uint32_t)builder.kernel_count;
    made->unit.variables = builder.variables;
    made->unit.variable_count = (uint32_t)builder.variable_count;
    if (good)
        return made;
    uninstrumented_unit_free(made);
    return NULL;
}

void uninstrumented_unit_free(struct uninstrumented_unit *made)
{
    if (!made)
        return;
    for (size_t i = 0; i < made->unit.kernel_count; i++) {
        uninstrumented_call_free(made->calls[i]);
        free((void *)made->unit.kernels[i].parameters);
        free((void *)made->unit.kernels[i].shared);
    }
    free(made->calls);
    free((void *)made->unit.kernels);
    free(made->unit.variables);
    free(made);
}
