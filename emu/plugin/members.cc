#include "members.h"

#include "access.h"
#include "atomic_form.h"
#include "emit.h"

namespace
{

struct member_access {
    gimple *statement;
    tree reference;
    bool is_store, is_atomic;
};

tree field_after(tree field)
{
    do
        field = DECL_CHAIN(field);
    while (field && TREE_CODE(field) != FIELD_DECL);
    return field;
}

/* Whether nothing follows the member in the outermost struct that the reference names. */
bool ends_its_struct(tree member)
{
    for (; TREE_CODE(member) == COMPONENT_REF; member = TREE_OPERAND(member, 0))
        if (TREE_CODE(TREE_TYPE(TREE_OPERAND(member, 0))) == RECORD_TYPE &&
            field_after(TREE_OPERAND(member, 1)))
            return false;
    return TREE_CODE(member) != ARRAY_REF;
}

/* The bytes that indices may reach, or 0 for any number: a last member of one element or none
 * stands for as many as were allocated. A union's members may reach all of the union. */
HOST_WIDE_INT reach_of(tree member)
{
    tree type = TREE_TYPE(member);
    HOST_WIDE_INT size = int_size_in_bytes(type);
    if (size <= 0 || (size == int_size_in_bytes(TREE_TYPE(type)) && ends_its_struct(member)))
        return 0;
    tree holder = TREE_TYPE(TREE_OPERAND(member, 0));
    return TREE_CODE(holder) == UNION_TYPE ? MAX(size, int_size_in_bytes(holder)) : size;
}

/* The index of an element among all those of the array that its brackets follow. */
tree flat_index(tree element)
{
    HOST_WIDE_INT size = int_size_in_bytes(TREE_TYPE(element));
    tree sum = size_zero_node;
    for (; TREE_CODE(element) == ARRAY_REF; element = TREE_OPERAND(element, 0)) {
        tree stride = size_int(int_size_in_bytes(TREE_TYPE(element)) / size);
        tree index = fold_convert(sizetype, TREE_OPERAND(element, 1));
        sum = size_binop(PLUS_EXPR, sum, size_binop(MULT_EXPR, index, stride));
    }
    return sum;
}

site *site_of(const member_access &access)
{
    site *place =
        new_site(access_location(access.statement, access.reference), gimple_uid(access.statement));
    place->fields.size = extent_of(access.reference).size;
    place->fields.flags |= access.is_store ? CUEMU_SITE_STORE : 0;
    return place;
}

void report_overrun(sequence &code, const member_access &access, tree field, tree index, tree count)
{
    extent bytes = extent_of(access.reference);
    site *place = site_of(access);
    tree local = local_of(access.reference);
    place->named = local ? variable_of(local) : nullptr;
    tree address = local ? offset_of(code, bytes) : device_address(code, bytes);
    code.call(RUNTIME(cuemu_rt_member_overrun),
              {address_of(place), address, word(access.is_atomic),
               string_constant(IDENTIFIER_POINTER(DECL_NAME(field))), index, count});
}

/* GCC rewrites ((int *)&s.a)[4], which walks the whole struct, as s.a[4], with an index of a type
 * that no program can write. */
bool stands_for_pointer(tree element)
{
    tree index = TREE_OPERAND(element, 1);
    return TREE_CODE(index) == INTEGER_CST && TREE_TYPE(index) == sizetype;
}

void check_element(const member_access &access, tree element, tree member)
{
    tree field = TREE_OPERAND(member, 1);
    HOST_WIDE_INT size = int_size_in_bytes(TREE_TYPE(element));
    if (size <= 0 || !reach_of(member) || !DECL_NAME(field) || stands_for_pointer(element))
        return;
    tree count = size_int(reach_of(member) / size);
    tree flat = flat_index(element);
    if (TREE_CODE(flat) == INTEGER_CST && tree_int_cst_lt(flat, count))
        return;
    sequence head(access.statement), report(access.statement);
    tree index = head.evaluate(flat);
    report_overrun(report, access, field, index, count);
    diamond(access.statement, head, {GE_EXPR, index, count}, report);
}

/* With a constant row, as in m[0][i], running on into the next is what the program means. An
 * access outside the whole array is left to the other checks. */
void check_rows(const member_access &access, tree element, tree array)
{
    HOST_WIDE_INT size = int_size_in_bytes(TREE_TYPE(element));
    HOST_WIDE_INT whole = int_size_in_bytes(TREE_TYPE(array));
    if (size <= 0 || whole <= 0)
        return;
    for (tree part = element; TREE_OPERAND(part, 0) != array; part = TREE_OPERAND(part, 0)) {
        tree row = TREE_OPERAND(part, 0);
        tree count =
            size_int(int_size_in_bytes(TREE_TYPE(row)) / int_size_in_bytes(TREE_TYPE(part)));
        tree column = fold_convert(sizetype, TREE_OPERAND(part, 1));
        if (TREE_CODE(TREE_OPERAND(row, 1)) == INTEGER_CST || stands_for_pointer(part) ||
            (TREE_CODE(column) == INTEGER_CST && tree_int_cst_lt(column, count)))
            continue;
        sequence head(access.statement), rare(access.statement);
        sequence inner(access.statement), report(access.statement);
        tree index = head.evaluate(column);
        gimple *anchor = gimple_build_nop();
        rare.add(anchor);
        diamond(access.statement, head, {GE_EXPR, index, count}, rare);
        tree flat = inner.evaluate(flat_index(element));
        report.call(RUNTIME(cuemu_rt_row_overrun), {address_of(site_of(access)), index, count});
        diamond(anchor, inner, {LT_EXPR, flat, size_int(whole / size)}, report);
        remove_statement(anchor);
    }
}

void check_members(const member_access &access)
{
    for (tree part = access.reference; handled_component_p(part);) {
        tree element = part;
        while (TREE_CODE(part) == ARRAY_REF)
            part = TREE_OPERAND(part, 0);
        if (part == element) {
            part = TREE_OPERAND(part, 0);
            continue;
        }
        check_rows(access, element, part);
        if (TREE_CODE(part) == COMPONENT_REF)
            check_element(access, element, part);
    }
}

/* What an atomic's address was written as, if that is &something. */
tree target_of_atomic(const gimple *call)
{
    tree address = gimple_call_arg(call, ADDRESS_ARGUMENT);
    while (TREE_CODE(address) == SSA_NAME) {
        gimple *source = SSA_NAME_DEF_STMT(address);
        if (!gimple_assign_single_p(source) || gimple_assign_load_p(source))
            return NULL_TREE;
        address = gimple_assign_rhs1(source);
    }
    return TREE_CODE(address) == ADDR_EXPR ? TREE_OPERAND(address, 0) : NULL_TREE;
}

} // namespace

void insert_member_checks(const std::vector<gimple *> &statements)
{
    /* Backwards, so that splitting a long block moves few statements each time. */
    for (auto each = statements.rbegin(); each != statements.rend(); ++each) {
        gimple *statement = *each;
        if (is_bookkeeping(statement))
            continue;
        if (gimple_assign_single_p(statement))
            check_members({statement, gimple_assign_rhs1(statement), false, false});
        for (unsigned i = 0; is_gimple_call(statement) && i < gimple_call_num_args(statement); i++)
            check_members({statement, gimple_call_arg(statement, i), false, false});
        if (tree target = calls_atomic(statement) ? target_of_atomic(statement) : NULL_TREE)
            check_members({statement, target, true, true});
        if (tree result = gimple_get_lhs(statement))
            check_members({statement, result, true, false});
    }
}
