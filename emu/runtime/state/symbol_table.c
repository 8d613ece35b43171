#include "runtime/state/symbol_table.h"

#include "base/alloc.h"
#include "launch/host.h"
#include "memory/memory.h"
#include "runtime/state/handle.h"
#include "runtime/state/host_visible.h"
#include "runtime/state/program.h"
#include "runtime/state/safe_read.h"
#include "symbols/library.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 255 };

static struct library **libraries;
static size_t library_count;
static struct map functions, variables, host_copies;

static struct cuemu_variable *defined_in(const struct cuemu_unit *unit, const char *key)
{
    for (size_t i = 0; i < unit->variable_count; i++) {
        struct cuemu_variable *const variable = &unit->variables[i];
        if (variable->key && !(variable->flags & CUEMU_VARIABLE_EXTERN) &&
            strcmp(variable->key, key) == 0)
            return variable;
    }
    return NULL;
}

/* The other half of the same file comes first: a static variable's key may not be unique. */
static struct cuemu_variable *variable_for(const struct module *module, const char *file,
                                           const char *key)
{
    struct cuemu_variable *elsewhere = NULL;
    for (size_t i = 0; i < module->unit_count; i++) {
        struct cuemu_variable *const variable = defined_in(module->units[i], key);
        if (variable && !map_get(&host_copies, (uintptr_t)variable) &&
            strcmp(module->units[i]->file, file) == 0)
            return variable;
        if (variable && !elsewhere && variable->flags & CUEMU_VARIABLE_PUBLIC)
            elsewhere = variable;
    }
    return elsewhere;
}

static void bind_managed(const struct cuemu_variable *variable, void *host)
{
    memory_bind_managed(program_device()->memory, variable, host);
    const struct region *const region = memory_find(program_device()->memory, (uintptr_t)host);
    if (region)
        host_visible_add(region);
}

static void pair_variables(const struct module *module, const struct cuemu_host_unit *unit)
{
    for (size_t i = 0; i < unit->symbol_count; i++) {
        const struct cuemu_host_symbol *const symbol = &unit->symbols[i];
        if (map_get(&variables, (uintptr_t)symbol->address))
            continue;
        struct cuemu_variable *const variable = variable_for(module, unit->file, symbol->key);
        if (!variable)
            continue;
        map_put(&variables, (uintptr_t)symbol->address, variable);
        variable->host_copy = symbol->address;
        map_put(&host_copies, (uintptr_t)variable, symbol->address);
        if (variable->storage == CUEMU_STORAGE_MANAGED)
            bind_managed(variable, symbol->address);
    }
}

/* Takes the library. False if it was known already. */
static bool add_library(struct library *library)
{
    for (size_t i = 0; i < library_count; i++) {
        if (libraries[i]->module == library->module) {
            library_close(library);
            return false;
        }
    }
    *APPEND(libraries, library_count) = library;
    program_add_module(library->module);
    for (size_t i = 0; i < library->host_unit_count; i++)
        pair_variables(library->module, library->host_units[i]);
    return true;
}

bool symbol_table_start(struct error *error)
{
    struct library **linked = NULL;
    size_t count = 0;
    if (!library_open_linked(&linked, &count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        add_library(linked[i]);
    free(linked);
    return true;
}

static bool add_library_at(const void *address)
{
    struct library *const library = address ? library_at(address, NULL) : NULL;
    return library && add_library(library);
}

static const struct kernel *kernel_at(const void *stub)
{
    const struct kernel *kernel = NULL;
    for (size_t i = 0; i < library_count && !kernel; i++)
        kernel = library_kernel_at(libraries[i], stub);
    return kernel;
}

static bool has_site(const struct module *module, uint32_t flags)
{
    for (size_t u = 0; u < module->unit_count; u++)
        for (size_t i = 0; i < module->units[u]->site_count; i++)
            if ((module->units[u]->sites[i].flags & flags) == flags)
                return true;
    return false;
}

cudaError_t symbol_table_function_error(const void *stub)
{
    return stub ? HANDLE_ERROR : cudaErrorInvalidDeviceFunction;
}

struct function *symbol_table_function(const void *stub)
{
    struct function *function = map_get(&functions, (uintptr_t)stub);
    if (function)
        return function;
    const struct kernel *kernel = kernel_at(stub);
    if (!kernel && add_library_at(stub))
        kernel = kernel_at(stub);
    if (!kernel) {
        call_misuse(symbol_table_function_error(stub),
                    "pass a __global__ function, and let __CUDA_ARCH__ decide nothing about which "
                    "kernels exist",
                    "is given a function that is not a kernel of this program");
        return NULL;
    }
    function = alloc_zeroed(1, sizeof *function);
    *function = (struct function){
        .kernel = kernel,
        .stub = stub,
        .dynamic_shared_limit = -1,
        .carveout = cudaSharedmemCarveoutDefault,
        .has_polls = has_site(kernel->module, CUEMU_SITE_POLL) ||
                     has_site(kernel->module, CUEMU_SITE_PLAIN_SPIN),
    };
    map_put(&functions, (uintptr_t)stub, function);
    return function;
}

void symbol_table_note_export(const void *bytes, size_t size)
{
    for (size_t i = 0; i < library_count; i++)
        host_constants_note_export(program_device(), libraries[i]->module, bytes, size);
}

void symbol_table_reset(void)
{
    map_free(&functions, free);
}

const struct cuemu_variable *symbol_table_variable_at(const void *address)
{
    return map_get(&variables, (uintptr_t)address);
}

void *symbol_table_host_copy(const struct cuemu_variable *variable)
{
    return map_get(&host_copies, (uintptr_t)variable);
}

/* Whether there is a C++ name at the address, which may be any address at all. */
static bool read_name(const char *address, char name[LONGEST_NAME + 1])
{
    for (size_t i = 0; address && i <= LONGEST_NAME && safe_read(&name[i], address + i, 1); i++) {
        if (name[i] == '\0')
            return i > 0;
        if (!isalnum((unsigned char)name[i]) && name[i] != '_' && name[i] != ':')
            return false;
    }
    return false;
}

static const struct cuemu_variable *variable_named_at(const char *address)
{
    char name[LONGEST_NAME + 1];
    if (!read_name(address, name))
        return NULL;
    for (size_t i = 0; i < library_count; i++) {
        const struct cuemu_variable *const variable =
            library_find_variable(libraries[i], name, NULL);
        if (variable) {
            device_notice(program_device(),
                          "a symbol is named by a string, which CUDA 5 and later refuse");
            return variable;
        }
    }
    return NULL;
}

/* C++ passes the address of whatever it was given, so `pointee` is what the user wrote. */
static void report_bad_symbol(const void *symbol, const void *pointee)
{
    char name[LONGEST_NAME + 1];
    const struct cuemu_variable *const meant = symbol_table_variable_at(pointee);
    if (meant)
        call_misuse(cudaErrorInvalidSymbol, "pass the variable itself, without '&'",
                    "is given a pointer to '%s' in place of the symbol", meant->name);
    else if (memory_is_device_address((uintptr_t)pointee) ||
             memory_is_device_address((uintptr_t)symbol))
        call_misuse(cudaErrorInvalidSymbol, "use cudaMemcpy for memory from cudaMalloc",
                    "is given a device pointer in place of a symbol");
    else if (read_name(symbol, name) && strlen(name) > 1)
        call_misuse(cudaErrorInvalidSymbol, NULL,
                    "is given '%s', which is not the name of exactly one device variable", name);
    else
        call_misuse(cudaErrorInvalidSymbol,
                    "pass a whole __device__ or __constant__ variable; a part of one is reached "
                    "with the offset",
                    "is given something that is not a device variable");
}

const struct cuemu_variable *symbol_table_variable(const void *symbol)
{
    const struct cuemu_variable *variable = symbol_table_variable_at(symbol);
    if (variable)
        return variable;
    const char *pointee = NULL;
    if (!safe_read((void *)&pointee, symbol, sizeof pointee))
        pointee = NULL;
    variable = variable_named_at(symbol) ?: variable_named_at(pointee);
    if (!variable && add_library_at(symbol))
        variable = symbol_table_variable_at(symbol) ?: variable_named_at(symbol);
    if (!variable)
        report_bad_symbol(symbol, pointee);
    return variable;
}

const struct region *symbol_table_region(const void *symbol)
{
    const struct cuemu_variable *const variable = symbol_table_variable(symbol);
    return variable ? memory_variable(program_device()->memory, variable) : NULL;
}
