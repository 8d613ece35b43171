#include "atomic_form.h"

#include "prepare.h"

namespace
{

/* Null unless it is computed from constants alone. */
tree constant_behind(tree value)
{
    if (TREE_CODE(value) == INTEGER_CST)
        return value;
    const gimple *source = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
    tree first =
        source && is_gimple_assign(source) ? constant_behind(gimple_assign_rhs1(source)) : nullptr;
    if (!first || gimple_assign_single_p(source))
        return first;
    const tree_code code = gimple_assign_rhs_code(source);
    tree folded = NULL_TREE;
    if (gimple_assign_rhs_class(source) == GIMPLE_UNARY_RHS) {
        folded = fold_unary(code, TREE_TYPE(value), first);
    } else if (gimple_assign_rhs_class(source) == GIMPLE_BINARY_RHS) {
        if (tree second = constant_behind(gimple_assign_rhs2(source)))
            folded = fold_binary(code, TREE_TYPE(value), first, second);
    }
    return folded && TREE_CODE(folded) == INTEGER_CST ? folded : NULL_TREE;
}

unsigned field_of(const gimple *atomic, unsigned shift, unsigned mask)
{
    return tree_to_uhwi(gimple_call_arg(atomic, FORM_ARGUMENT)) >> shift & mask;
}

unsigned order_of(const gimple *atomic)
{
    return field_of(atomic, CUEMU_ATOMIC_ORDER_SHIFT, CUEMU_ORDER_MASK);
}

unsigned scope_of(const gimple *atomic)
{
    return field_of(atomic, CUEMU_ATOMIC_SCOPE_SHIFT, CUEMU_SCOPE_MASK);
}

void check_order(const gimple *atomic)
{
    const unsigned order = order_of(atomic);
    if (operation_of(atomic) == CUEMU_ATOMIC_LOAD &&
        (order == CUEMU_ORDER_RELEASE || order == CUEMU_ORDER_ACQ_REL))
        error_at(gimple_location(atomic), "an atomic load cannot release");
    if (operation_of(atomic) == CUEMU_ATOMIC_STORE &&
        (order == CUEMU_ORDER_ACQUIRE || order == CUEMU_ORDER_ACQ_REL))
        error_at(gimple_location(atomic), "an atomic store cannot acquire");
}

} // namespace

bool calls_atomic(const gimple *statement)
{
    const std::string name = runtime_name(statement);
    return name == "atomic" || name == "wide_atomic";
}

bool has_known_form(const gimple *statement)
{
    return calls_atomic(statement) && tree_fits_uhwi_p(gimple_call_arg(statement, FORM_ARGUMENT));
}

cuemu_atomic operation_of(const gimple *atomic)
{
    return cuemu_atomic(field_of(atomic, 0, CUEMU_ATOMIC_FIELD_MASK));
}

uint32_t settle_atomic_forms(tree function)
{
    inside_function scope(function);
    uint32_t traits = 0;
    for (gimple *statement : all_statements()) {
        if (!calls_atomic(statement))
            continue;
        tree form = constant_behind(gimple_call_arg(statement, FORM_ARGUMENT));
        if (form) {
            gimple_call_set_arg(statement, FORM_ARGUMENT, form);
            update_stmt(statement);
            check_order(statement);
        }
        if (!form || order_of(statement) > CUEMU_ORDER_RELAXED)
            traits |= CUEMU_TRAIT_FENCE;
    }
    return traits;
}

uint32_t flags_of_form(const gimple *atomic)
{
    if (!has_known_form(atomic))
        return CUEMU_SITE_ATOMIC;
    return CUEMU_SITE_ATOMIC | (operation_of(atomic) == CUEMU_ATOMIC_STORE ? CUEMU_SITE_STORE : 0) |
           order_of(atomic) << CUEMU_SITE_ORDER_SHIFT | scope_of(atomic) << CUEMU_SITE_SCOPE_SHIFT;
}

uint32_t traits_of_reading(const gimple *atomic, uint32_t site_flags)
{
    if (!has_known_form(atomic))
        return CUEMU_TRAIT_READS_FLAGS | CUEMU_TRAIT_ACQUIRES_NARROWLY;
    const unsigned order = order_of(atomic);
    const bool acquires = (order & CUEMU_ORDER_ACQUIRE) == CUEMU_ORDER_ACQUIRE;
    const bool is_used = !(site_flags & CUEMU_SITE_RESULT_UNUSED);
    const bool is_narrow =
        acquires ? scope_of(atomic) < CUEMU_SCOPE_DEVICE : is_used && order != CUEMU_ORDER_NONE;
    return (is_used || operation_of(atomic) == CUEMU_ATOMIC_LOAD ? CUEMU_TRAIT_READS_FLAGS : 0) |
           (is_narrow ? CUEMU_TRAIT_ACQUIRES_NARROWLY : 0);
}
