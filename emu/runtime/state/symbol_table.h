/* symbol_table.h - from the host's kernel stubs and copies of variables to the device's own. */
#ifndef CUEMU_RUNTIME_STATE_SYMBOL_TABLE_H
#define CUEMU_RUNTIME_STATE_SYMBOL_TABLE_H

#include "module/module.h"
#include "runtime/state/call.h"

struct function {
    const struct kernel *kernel;
    const void *stub;
    int dynamic_shared_limit; /* from cudaFuncSetAttribute, else -1 */
    int carveout;
    struct xyz required_cluster; /* this and the next two are from cudaFuncSetAttribute too */
    int allows_large_clusters, cluster_policy;
    bool has_polls; /* its module has a loop that polls memory */
};

/* Loads the program's modules. One that comes later, by dlopen, is loaded when it is first named.
 */
bool symbol_table_start(struct error *error);

/* The kernel with this stub; or NULL, after a finding of symbol_table_function_error. */
struct function *symbol_table_function(const void *stub);
cudaError_t symbol_table_function_error(const void *stub);

/* The variable whose host copy starts at this address, or NULL. */
const struct cuemu_variable *symbol_table_variable_at(const void *address);

/* Takes a host address or a name. NULL after a finding of cudaErrorInvalidSymbol. */
const struct cuemu_variable *symbol_table_variable(const void *symbol);
const struct region *symbol_table_region(const void *symbol);

void *symbol_table_host_copy(const struct cuemu_variable *variable);

/* The host can see these bytes of the device's: see launch/host_constants.h. */
void symbol_table_note_export(const void *bytes, size_t size);

/* Forgets the attributes that were set on kernels. */
void symbol_table_reset(void);

#endif
