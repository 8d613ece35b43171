#include "host_memory.h"

#include "access.h"
#include "emit.h"
#include "host_lanes.h"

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

void add_loaded_runs(tree address, uint64_t bytes, std::vector<host_memory_use> &uses)
{
    while (bytes) {
        int first = ctz_hwi(bytes), count = ctz_hwi(~(bytes >> first));
        uses.push_back(
            {fold_build_pointer_plus_hwi(address, first), word(count), CUEMU_HOST_LOADS});
        bytes &= bytes + (uint64_t(1) << first);
    }
}

/* Whether the loaded value may decide a branch, here or, through memory or a result, elsewhere. If
 * not, the program cannot be waiting for it. */
bool may_decide_branch(tree value, std::set<tree> &seen)
{
    if (!value || !seen.insert(value).second)
        return false;
    if (TREE_CODE(value) != SSA_NAME)
        return true;
    imm_use_iterator at;
    use_operand_p use;
    FOR_EACH_IMM_USE_FAST (use, at, value) {
        gimple *user = USE_STMT(use);
        if (is_gimple_debug(user))
            continue;
        const bool computes = is_gimple_assign(user) || is_gimple_call(user) || is_a<gphi *>(user);
        if (!computes ||
            may_decide_branch(is_a<gphi *>(user) ? gimple_phi_result(user) : gimple_get_lhs(user),
                              seen))
            return true;
    }
    return false;
}

cuemu_host_access volatile_load_kind(tree value)
{
    std::set<tree> seen;
    return may_decide_branch(value, seen) ? CUEMU_HOST_POLLS : CUEMU_HOST_PEEKS;
}

/* `value` is what a load goes to. */
void add_reference(tree reference, cuemu_host_access kind, std::vector<host_memory_use> &uses,
                   tree value = NULL_TREE)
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
        kind = kind == CUEMU_HOST_STORES ? CUEMU_HOST_SIGNALS
               : value                   ? volatile_load_kind(value)
                                         : CUEMU_HOST_POLLS;
    bool is_bit_field =
        TREE_CODE(reference) == COMPONENT_REF && DECL_BIT_FIELD_TYPE(TREE_OPERAND(reference, 1));
    uint64_t wanted =
        value && kind == CUEMU_HOST_LOADS && !is_bit_field ? wanted_bytes(value) : UINT64_MAX;
    if (wanted == UINT64_MAX)
        uses.push_back({address, word(bytes.size), kind});
    else
        add_loaded_runs(address, wanted, uses);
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
    return startswith(name.c_str(), "__atomic_load_") ? volatile_load_kind(gimple_call_lhs(call))
                                                      : CUEMU_HOST_POLLS;
}

void add_masked(const gcall *call, std::vector<host_memory_use> &uses)
{
    bool is_load = gimple_call_internal_p(call, IFN_MASK_LOAD);
    tree value = is_load ? gimple_call_lhs(call) : gimple_call_arg(call, 3);
    if (!value || !VECTOR_TYPE_P(TREE_TYPE(value)) || int_size_in_bytes(TREE_TYPE(value)) <= 0)
        return;
    HOST_WIDE_INT width = int_size_in_bytes(TREE_TYPE(TREE_TYPE(value)));
    for (unsigned lane = 0; lane < int_size_in_bytes(TREE_TYPE(value)) / width; lane++)
        uses.push_back({fold_build_pointer_plus_hwi(gimple_call_arg(call, 0), lane * width),
                        fold_build2(MULT_EXPR, size_type_node,
                                    lane_is_set(gimple_call_arg(call, 2), lane), word(width)),
                        is_load ? CUEMU_HOST_LOADS : CUEMU_HOST_STORES});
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
    if (gimple_call_internal_p(call, IFN_MASK_LOAD) || gimple_call_internal_p(call, IFN_MASK_STORE))
        add_masked(call, uses);
    else if (!gimple_call_internal_p(call))
        add_library_uses(call, uses);
}

} // namespace

std::vector<host_memory_use> host_memory_uses(gimple *statement)
{
    std::vector<host_memory_use> uses;
    if (gcall *call = dyn_cast<gcall *>(statement)) {
        add_call(call, uses);
    } else if (gimple_assign_single_p(statement) && !gimple_clobber_p(statement)) {
        tree target = gimple_assign_lhs(statement);
        add_reference(gimple_assign_rhs1(statement), CUEMU_HOST_LOADS, uses, target);
        add_reference(target, CUEMU_HOST_STORES, uses);
    }
    return uses;
}

std::vector<host_memory_use> host_result_uses(gimple *statement)
{
    std::vector<host_memory_use> uses;
    if (is_gimple_call(statement) && !gimple_call_internal_p(statement))
        add_reference(gimple_call_lhs(statement), CUEMU_HOST_STORES, uses);
    return uses;
}
