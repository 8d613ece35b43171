#include "access.h"

#include "emit.h"
#include "reach.h"

/* expr.h needs the headers of the whole back end. */
unsigned HOST_WIDE_INT highest_pow2_factor(const_tree);

namespace
{

/* No instruction of a GPU moves more than this at once, so no more alignment is ever needed. */
const unsigned widest_access = 16;

tree representative_of(tree reference)
{
    if (TREE_CODE(reference) != COMPONENT_REF || !DECL_BIT_FIELD_TYPE(TREE_OPERAND(reference, 1)))
        return NULL_TREE;
    return DECL_BIT_FIELD_REPRESENTATIVE(TREE_OPERAND(reference, 1));
}

tree innermost(tree reference)
{
    while (handled_component_p(reference))
        reference = TREE_OPERAND(reference, 0);
    return reference;
}

/* The alignment that the source promises: that of the whole object's type. What the compiler knows
 * of the address would hide the very mistake that is looked for. */
unsigned promised_alignment(tree reference)
{
    return MIN(TYPE_ALIGN_UNIT(TREE_TYPE(innermost(reference))), widest_access);
}

HOST_WIDE_INT cast_offset(tree reference)
{
    tree object = innermost(reference);
    return TREE_CODE(object) == MEM_REF ? mem_ref_offset(object).force_shwi().to_constant() : 0;
}

bool is_inside(const extent &bytes, tree size)
{
    return !bytes.variable_offset && size && tree_fits_shwi_p(size) && bytes.offset >= 0 &&
           bytes.offset + bytes.size <= tree_to_shwi(size);
}

bool is_empty(tree operand)
{
    tree type = TREE_TYPE(operand);
    return AGGREGATE_TYPE_P(type) && (TYPE_EMPTY_P(type) || int_size_in_bytes(type) == 0);
}

void isolate_assignment(gimple *statement)
{
    tree to = gimple_assign_lhs(statement);
    tree from = gimple_assign_rhs1(statement);
    if (is_empty(to) && (needs_check(to) || needs_check(from))) {
        remove_statement(statement);
    } else if (needs_check(to) && needs_check(from)) {
        sequence load(statement);
        tree copy = new_local(TREE_TYPE(from));
        load.store(copy, from);
        load.insert_before(statement);
        replace_value(statement, copy);
    }
}

void isolate_call(gcall *call)
{
    sequence before(call), after(call);
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        tree argument = gimple_call_arg(call, i);
        if (!needs_check(argument))
            continue;
        tree copy = new_local(TREE_TYPE(argument));
        if (!is_empty(argument))
            before.store(copy, argument);
        gimple_call_set_arg(call, i, copy);
    }
    tree result = gimple_call_lhs(call);
    if (result && TREE_ADDRESSABLE(TREE_TYPE(result))) {
        /* The callee builds such an object in place, through a pointer that it checks itself. */
        mark_addressable(result);
        tree address = before.load(build_fold_addr_expr(result));
        gimple_call_set_lhs(call, build_simple_mem_ref(address));
    } else if (result && needs_check(result)) {
        tree copy = new_local(TREE_TYPE(result));
        if (!is_empty(result))
            after.store(result, copy);
        gimple_call_set_lhs(call, copy);
    }
    update_stmt(call);
    before.insert_before(call);
    after.insert_after(call);
}

/* An empty asm keeps a value from being optimized away, which a check does as well. */
void isolate_assembly(gasm *assembly)
{
    for (unsigned i = 0; i < gimple_num_ops(assembly); i++) {
        tree operand = gimple_op(assembly, i);
        if (needs_check(TREE_VALUE(operand))) {
            tree stand_in = new_local(TREE_TYPE(TREE_VALUE(operand)));
            TREE_ADDRESSABLE(stand_in) = 1;
            bool is_output = i < gimple_asm_noutputs(assembly);
            sequence copy(assembly);
            tree value = TREE_VALUE(operand);
            copy.store(stand_in, is_gimple_reg_type(TREE_TYPE(value)) ? copy.load(value) : value);
            if (!is_output)
                copy.insert_before(assembly);
            TREE_VALUE(operand) = stand_in;
        }
    }
    update_stmt(assembly);
}

memory_access access_of(gassign *statement, bool is_store)
{
    memory_access access = {statement, is_store, nullptr, NULL_TREE};
    tree reference = access.reference();
    extent bytes = extent_of(reference);
    access.local = local_of(reference);
    access.place = new_site(access_location(statement, reference), gimple_uid(statement));
    if (DECL_P(bytes.base) && (access.local || !has_real_address(bytes.base)))
        access.place->named = variable_of(bytes.base);

    access.place->is_always_aligned = access.place->named && DECL_P(innermost(reference));

    unsigned alignment = promised_alignment(reference);
    if (bytes.variable_offset && TREE_CODE(bytes.variable_offset) != INTEGER_CST)
        alignment = MIN(alignment, highest_pow2_factor(bytes.variable_offset));
    cuemu_site &fields = access.place->fields;
    fields.size = bytes.size;
    fields.alignment = alignment;
    fields.align_offset = (bytes.offset - cast_offset(reference)) & (alignment - 1);
    fields.flags |= (is_store ? CUEMU_SITE_STORE : 0) |
                    (TREE_THIS_VOLATILE(reference) ? CUEMU_SITE_VOLATILE : 0) |
                    (AGGREGATE_TYPE_P(TREE_TYPE(reference)) ? CUEMU_SITE_AGGREGATE : 0);
    return access;
}

} // namespace

extent extent_of(tree reference)
{
    if (tree unit = representative_of(reference))
        reference =
            build3(COMPONENT_REF, TREE_TYPE(unit), TREE_OPERAND(reference, 0), unit, NULL_TREE);
    poly_int64 bit_size, bit_offset;
    machine_mode mode;
    int is_unsigned, is_reversed, is_volatile = 0;
    extent bytes = {};
    bytes.base = get_inner_reference(reference, &bit_size, &bit_offset, &bytes.variable_offset,
                                     &mode, &is_unsigned, &is_reversed, &is_volatile);
    bytes.offset = bits_to_bytes_round_down(bit_offset).to_constant();
    bytes.size = bits_to_bytes_round_up(bit_offset + bit_size).to_constant() - bytes.offset;
    if (bytes.variable_offset && TREE_CODE(bytes.variable_offset) == INTEGER_CST) {
        bytes.offset += int_cst_value(bytes.variable_offset);
        bytes.variable_offset = NULL_TREE;
    }
    if (TREE_CODE(bytes.base) == MEM_REF)
        bytes.offset += cast_offset(bytes.base);
    return bytes;
}

location_t access_location(const gimple *statement, tree reference)
{
    location_t whole = gimple_location(statement);
    location_t own = EXPR_LOCATION(reference);
    bool is_on_line = LOCATION_LOCUS(own) > BUILTINS_LOCATION &&
                      LOCATION_FILE(own) == LOCATION_FILE(whole) &&
                      LOCATION_LINE(own) == LOCATION_LINE(whole);
    return is_on_line ? own : whole;
}

tree local_of(tree operand)
{
    tree base = get_base_address(operand);
    return base && SSA_VAR_P(base) && DECL_P(base) && !is_global_var(base) ? base : NULL_TREE;
}

bool needs_check(tree operand)
{
    if (!REFERENCE_CLASS_P(operand) && !VAR_P(operand))
        return false;
    tree base = get_base_address(operand);
    if (TREE_CODE(base) == MEM_REF)
        return true;
    if (TREE_CODE(base) == STRING_CST)
        return !is_inside(extent_of(operand), TYPE_SIZE_UNIT(TREE_TYPE(base)));
    if (!DECL_P(base))
        return false;
    if (is_global_var(base) && !has_real_address(base))
        return true;
    return !is_inside(extent_of(operand), DECL_SIZE_UNIT(base)) ||
           cast_offset(operand) % promised_alignment(operand) != 0;
}

void isolate_accesses()
{
    for (gimple *statement : all_statements()) {
        if (gimple_assign_single_p(statement) && !gimple_clobber_p(statement))
            isolate_assignment(statement);
        else if (is_gimple_call(statement) && !is_bookkeeping(statement))
            isolate_call(as_a<gcall *>(statement));
        else if (gasm *assembly = dyn_cast<gasm *>(statement))
            isolate_assembly(assembly);
    }
}

std::vector<memory_access> find_accesses(const std::vector<gimple *> &statements)
{
    std::vector<memory_access> accesses;
    for (gimple *statement : statements) {
        if (!gimple_assign_single_p(statement) || gimple_clobber_p(statement))
            continue;
        if (needs_check(gimple_assign_lhs(statement)))
            accesses.push_back(access_of(as_a<gassign *>(statement), true));
        else if (needs_check(gimple_assign_rhs1(statement)))
            accesses.push_back(access_of(as_a<gassign *>(statement), false));
    }
    return accesses;
}
