/* The half of access.h that rewrites: device addresses, and a check before each access. */
#include "access.h"

#include "attributes.h"
#include "emit.h"
#include "reach.h"
#include "references.h"

namespace
{

/* A GPU keeps a local array in registers, where it has every alignment. */
void align_for_casts(tree local)
{
    if (!VAR_P(local) || !tree_fits_uhwi_p(DECL_SIZE_UNIT(local)))
        return;
    unsigned HOST_WIDE_INT size = tree_to_uhwi(DECL_SIZE_UNIT(local));
    unsigned wanted = size ? 1u << floor_log2(MIN(size, 16)) : 1;
    if (DECL_ALIGN_UNIT(local) < wanted)
        SET_DECL_ALIGN(local, wanted * BITS_PER_UNIT);
}

/* It never changes for a thread, so each function works it out once, on entry. */
tree shared_address(const variable *object)
{
    static std::map<std::pair<unsigned, const variable *>, tree> known;
    tree &address = known[{DECL_UID(current_function_decl), object}];
    if (address)
        return address;
    sequence code(DECL_SOURCE_LOCATION(current_function_decl));
    if (object->storage == CUEMU_STORAGE_DYNAMIC_SHARED) {
        address = code.load(running_field(ptr_type_node, offsetof(cuemu_running, dynamic_shared)));
    } else {
        tree first = code.load(
            memory_at(ptr_type_node, address_of(object), offsetof(cuemu_variable, address)));
        tree rank = code.load(running_field(sizetype, offsetof(cuemu_running, shared_rank_bits)));
        address = code.binary(POINTER_PLUS_EXPR, first, rank);
    }
    code.append_to(split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun))));
    return address;
}

tree base_address(sequence &code, tree base)
{
    if (TREE_CODE(base) == MEM_REF)
        return code.convert(ptr_type_node, TREE_OPERAND(base, 0));
    if (is_built_in_index(base)) { /* as in std::min(threadIdx.x, n), which takes a reference */
        tree copy = new_local(TREE_TYPE(base));
        DECL_NAME(copy) = DECL_NAME(base);
        DECL_ARTIFICIAL(copy) = 0;
        DECL_SOURCE_LOCATION(copy) = LOCATION_LOCUS(code.location);
        code.store(copy, base);
        base = copy;
    }
    if (!DECL_P(base) || (is_global_var(base) && has_real_address(base)))
        return address_in(base);
    variable_of(base)->is_used = true;
    tree descriptor = address_of(variable_of(base));
    if (is_shared_variable(base))
        return shared_address(variable_of(base));
    if (is_global_var(base))
        return code.load(memory_at(ptr_type_node, descriptor, offsetof(cuemu_variable, address)));
    align_for_casts(base);
    return code.call(RUNTIME(cuemu_rt_local), {address_in(base), descriptor});
}

bool needs_translation(tree value, bool locals_stay_real)
{
    if (!value || TREE_CODE(value) != ADDR_EXPR)
        return false;
    tree base = get_base_address(TREE_OPERAND(value, 0));
    if (local_of(base) || is_built_in_index(base))
        return !locals_stay_real;
    return VAR_P(base) && !has_real_address(base);
}

tree translate(sequence &code, tree address)
{
    return code.convert(TREE_TYPE(address),
                        device_address(code, extent_of(TREE_OPERAND(address, 0))));
}

void translate_operands(gimple *statement)
{
    bool locals_stay_real =
        !runtime_name(statement).empty() || gimple_code(statement) == GIMPLE_ASM;
    sequence code(statement);
    bool is_changed = false;
    for (unsigned i = 0; i < gimple_num_ops(statement); i++) {
        tree operand = gimple_op(statement, i);
        if (!needs_translation(operand, locals_stay_real))
            continue;
        gimple_set_op(statement, i, translate(code, operand));
        is_changed = true;
        if (gimple_assign_single_p(statement))
            gimple_assign_set_rhs_code(statement, SSA_NAME);
    }
    if (is_changed) {
        code.insert_before(statement);
        update_stmt(statement);
    }
}

void translate_phis()
{
    std::vector<gphi *> phis;
    basic_block block;
    FOR_EACH_BB_FN (block, cfun)
        for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
            phis.push_back(at.phi());
    for (gphi *phi : phis) {
        for (unsigned i = 0; i < gimple_phi_num_args(phi); i++) {
            if (!needs_translation(gimple_phi_arg_def(phi, i), false))
                continue;
            sequence code(gimple_phi_arg_location(phi, i));
            tree value = translate(code, gimple_phi_arg_def(phi, i));
            basic_block from = split_edge(gimple_phi_arg_edge(phi, i));
            code.append_to(from);
            SET_PHI_ARG_DEF(phi, single_succ_edge(from)->dest_idx, value);
        }
    }
}

tree unaligned(tree type)
{
    return build_aligned_type(type, BITS_PER_UNIT);
}

/* The same reference, with the first of its bytes at this real address. It claims no alignment,
 * because capability 1.x lets a misaligned access happen. */
tree moved_to(tree pointer, tree reference, const extent &bytes)
{
    tree moved;
    bool is_part = TREE_CODE(reference) == BIT_FIELD_REF ||
                   (TREE_CODE(reference) == COMPONENT_REF &&
                    (DECL_BIT_FIELD_TYPE(TREE_OPERAND(reference, 1)) ||
                     bytes.size != int_size_in_bytes(TREE_TYPE(reference))));
    if (is_part) {
        tree whole = TREE_OPERAND(reference, 0);
        moved = copy_node(reference);
        TREE_OPERAND(moved, 0) =
            memory_at(unaligned(TREE_TYPE(whole)), pointer, extent_of(whole).offset - bytes.offset);
    } else {
        moved = memory_at(unaligned(TREE_TYPE(reference)), pointer);
    }
    TREE_THIS_VOLATILE(moved) = TREE_SIDE_EFFECTS(moved) = TREE_THIS_VOLATILE(reference);
    return moved;
}

void check_through_runtime(const memory_access &access, const local_references &references)
{
    extent bytes = extent_of(access.reference());
    sequence code(access.statement);
    tree real = code.call(check_function(*access.place),
                          {device_address(code, bytes), address_of(access.place)});
    tree moved = moved_to(references.insert(access, code, real), access.reference(), bytes);
    if (access.is_store) {
        gimple_assign_set_lhs(access.statement, moved);
        update_stmt(access.statement);
    } else {
        replace_value(access.statement, moved);
    }
}

/* The local's address is not taken, so that an optimizer can still keep it in registers. */
void check_local(const memory_access &access)
{
    gassign *statement = access.statement;
    extent bytes = extent_of(access.reference());
    const cuemu_site &fields = access.place->fields;
    HOST_WIDE_INT last = tree_to_shwi(DECL_SIZE_UNIT(access.local)) - bytes.size;
    bool can_fit = last >= 0 && (bytes.offset & (fields.alignment - 1)) == fields.align_offset;

    sequence head(statement), fault(statement), usual(statement);
    tree offset = offset_of(head, bytes);
    condition misses = {GT_EXPR, offset, size_int(last)};
    if (!can_fit)
        misses = {EQ_EXPR, size_zero_node, size_zero_node};
    tree harmless = fault.call(RUNTIME(cuemu_rt_local_fault), {offset, address_of(access.place)});
    tree elsewhere = moved_to(harmless, access.reference(), bytes);

    tree to = gimple_assign_lhs(statement);
    tree from = gimple_assign_rhs1(statement);
    if (TREE_CODE(to) == SSA_NAME) {
        tree nothing = fault.load(elsewhere);
        tree value = usual.load(from);
        replace_value(statement,
                      diamond(statement, head, misses, fault, &usual).merge(nothing, value));
        return;
    }
    fault.store(access.is_store ? elsewhere : to, access.is_store ? from : elsewhere);
    usual.store(to, from);
    diamond(statement, head, misses, fault, &usual);
    remove_statement(statement);
}

/* A local that is read as a wider type must not meet an instruction that needs alignment. */
void relax_local_casts(gimple *statement)
{
    for (unsigned i = 0; i < gimple_num_ops(statement); i++) {
        tree object = gimple_op(statement, i);
        while (object && handled_component_p(object))
            object = TREE_OPERAND(object, 0);
        tree local = object && TREE_CODE(object) == MEM_REF ? local_of(object) : NULL_TREE;
        if (local && DECL_ALIGN(local) < TYPE_ALIGN(TREE_TYPE(object)))
            align_for_casts(local);
    }
}

} // namespace

tree offset_of(sequence &code, const extent &bytes)
{
    tree offset = size_int(bytes.offset);
    if (!bytes.variable_offset)
        return offset;
    tree variable = code.evaluate(fold_convert(sizetype, bytes.variable_offset));
    return code.binary(PLUS_EXPR, variable, offset);
}

tree device_address(sequence &code, const extent &bytes)
{
    tree start = base_address(code, bytes.base);
    return code.binary(POINTER_PLUS_EXPR, start, offset_of(code, bytes));
}

tree check_function(const site &place)
{
    static const tree loads[] = {RUNTIME(cuemu_rt_load),  RUNTIME(cuemu_rt_load1),
                                 RUNTIME(cuemu_rt_load2), RUNTIME(cuemu_rt_load4),
                                 RUNTIME(cuemu_rt_load8), RUNTIME(cuemu_rt_load16)};
    static const tree stores[] = {RUNTIME(cuemu_rt_store),  RUNTIME(cuemu_rt_store1),
                                  RUNTIME(cuemu_rt_store2), RUNTIME(cuemu_rt_store4),
                                  RUNTIME(cuemu_rt_store8), RUNTIME(cuemu_rt_store16)};
    const cuemu_site &fields = place.fields;
    bool is_special = fields.flags & CUEMU_SITES_SPECIAL;
    bool is_sized = fields.size <= 16 && pow2p_hwi(fields.size);
    int form = is_sized && !is_special ? 1 + exact_log2(fields.size) : 0;
    return fields.flags & CUEMU_SITE_STORE ? stores[form] : loads[form];
}

void translate_addresses(const std::vector<gimple *> &statements)
{
    for (gimple *statement : statements) {
        relax_local_casts(statement);
        translate_operands(statement);
    }
    translate_phis();
}

void insert_checks(const std::vector<memory_access> &accesses)
{
    const local_references references(accesses);
    /* Backwards, so that splitting a long block moves few statements each time. */
    for (auto access = accesses.rbegin(); access != accesses.rend(); ++access) {
        if (access->local)
            check_local(*access);
        else
            check_through_runtime(*access, references);
    }
}
