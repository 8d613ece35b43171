#include "host_memory.h"

#include "access.h"
#include "emit.h"

#include <internal-fn.h>
#include <tree-ssa-address.h>

namespace
{

bool may_be_shared(tree base)
{
    if (TREE_CODE(base) == MEM_REF || TREE_CODE(base) == TARGET_MEM_REF)
        return TYPE_ADDR_SPACE(TREE_TYPE(base)) == ADDR_SPACE_GENERIC;
    if (!VAR_P(base) || DECL_HARD_REGISTER(base) || !may_be_aliased(base))
        return false;
    if (is_global_var(base))
        return !TREE_READONLY(base) && !DECL_ARTIFICIAL(base) && !DECL_THREAD_LOCAL_P(base);
    return !POINTER_TYPE_P(TREE_TYPE(base)) &&
           pt_solution_includes(&cfun->gimple_df->escaped, base);
}

/* The vectoriser loads the gaps between the elements that a loop wants, and tests of several small
 * members become one of a word that holds others too. What is wanted is then picked out. */
bool is_picked_from(tree value)
{
    if (TREE_CODE(value) != SSA_NAME)
        return false;
    imm_use_iterator iterator;
    use_operand_p use;
    FOR_EACH_IMM_USE_FAST (use, iterator, value) {
        gassign *user = dyn_cast<gassign *>(USE_STMT(use));
        tree_code code = user ? gimple_assign_rhs_code(user) : ERROR_MARK;
        if (code == VEC_PERM_EXPR || code == BIT_FIELD_REF ||
            (optimize && code == BIT_AND_EXPR &&
             TREE_CODE(gimple_assign_rhs2(user)) == INTEGER_CST))
            return true;
    }
    return false;
}

void add_reference(tree reference, cuemu_host_access kind, std::vector<host_memory_use> &uses)
{
    bool is_memory = reference && (REFERENCE_CLASS_P(reference) || VAR_P(reference));
    tree base = is_memory ? get_base_address(reference) : NULL_TREE;
    if (!base || !may_be_shared(base) || int_size_in_bytes(TREE_TYPE(reference)) <= 0)
        return;
    extent bytes = extent_of(reference);
    tree start = TREE_CODE(bytes.base) == TARGET_MEM_REF
                     ? tree_mem_ref_addr(ptr_type_node, bytes.base)
                 : TREE_CODE(bytes.base) == MEM_REF ? TREE_OPERAND(bytes.base, 0)
                                                    : build_fold_addr_expr(bytes.base);
    tree address = fold_build_pointer_plus_hwi(start, bytes.offset);
    if (bytes.variable_offset)
        address = fold_build_pointer_plus(address, bytes.variable_offset);
    if (TREE_THIS_VOLATILE(reference))
        kind = kind == CUEMU_HOST_STORES ? CUEMU_HOST_SIGNALS : CUEMU_HOST_POLLS;
    uses.push_back({address, word(bytes.size), kind});
}

bool is_atomic_call(const gcall *call)
{
    if (gimple_call_internal_p(call))
        return startswith(internal_fn_name(gimple_call_internal_fn(call)), "ATOMIC_");
    std::string name = library_name(gimple_call_fndecl(call));
    return startswith(name.c_str(), "__atomic_") || startswith(name.c_str(), "__sync_");
}

cuemu_host_access atomic_kind(const gcall *call)
{
    std::string name = library_name(gimple_call_fndecl(call));
    for (const char *store : {"__atomic_store", "__atomic_clear", "__sync_lock_release"})
        if (startswith(name.c_str(), store))
            return CUEMU_HOST_SIGNALS;
    return CUEMU_HOST_POLLS;
}

void add_call(gcall *call, std::vector<host_memory_use> &uses)
{
    bool is_atomic = is_atomic_call(call);
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        tree argument = gimple_call_arg(call, i);
        if (is_atomic && POINTER_TYPE_P(TREE_TYPE(argument))) {
            uses.push_back({argument, word(1), atomic_kind(call)});
            return;
        }
        add_reference(argument, CUEMU_HOST_LOADS, uses);
    }
    if (gimple_call_internal_p(call))
        return;
    add_library_uses(call, uses);
    /* A function that waits may return its result into the memory that it has waited for. */
    if (gimple_call_flags(call) & (ECF_CONST | ECF_PURE))
        add_reference(gimple_call_lhs(call), CUEMU_HOST_STORES, uses);
}

} // namespace

std::vector<host_memory_use> host_memory_uses(gimple *statement)
{
    std::vector<host_memory_use> uses;
    if (gcall *call = dyn_cast<gcall *>(statement)) {
        add_call(call, uses);
    } else if (gimple_assign_single_p(statement) && !gimple_clobber_p(statement)) {
        tree target = gimple_assign_lhs(statement);
        add_reference(gimple_assign_rhs1(statement),
                      is_picked_from(target) ? CUEMU_HOST_LOADS_SOME : CUEMU_HOST_LOADS, uses);
        add_reference(target, CUEMU_HOST_STORES, uses);
    }
    return uses;
}
