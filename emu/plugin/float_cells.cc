#include "float_cells.h"

namespace
{

void list_float_members(tree type, HOST_WIDE_INT offset, float_members &members)
{
    const HOST_WIDE_INT size = int_size_in_bytes(type), most_bytes = 128;
    if (size <= 0 || size > most_bytes)
        return;
    if (is_float_or_double(type)) {
        members.emplace_back(offset, type);
    } else if (TREE_CODE(type) == ARRAY_TYPE) {
        for (HOST_WIDE_INT at = 0; at < size; at += int_size_in_bytes(TREE_TYPE(type)))
            list_float_members(TREE_TYPE(type), offset + at, members);
    } else if (TREE_CODE(type) == RECORD_TYPE) {
        for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
            if (TREE_CODE(field) == FIELD_DECL && tree_fits_shwi_p(byte_position(field)))
                list_float_members(TREE_TYPE(field), offset + int_byte_position(field), members);
    }
}

} // namespace

bool is_float_or_double(tree type)
{
    return SCALAR_FLOAT_TYPE_P(type) && (TYPE_PRECISION(type) == 32 || TYPE_PRECISION(type) == 64);
}

float_members float_members_of(tree value)
{
    float_members members;
    list_float_members(TREE_TYPE(value), 0, members);
    return members;
}

float_cell cell_behind(tree pointer)
{
    if (TREE_CODE(pointer) == ADDR_EXPR)
        return cell_of(TREE_OPERAND(pointer, 0));
    if (TREE_CODE(pointer) != SSA_NAME)
        return {};
    if (SSA_NAME_IS_DEFAULT_DEF(pointer))
        return {pointer, true, 0};
    const gimple *source = SSA_NAME_DEF_STMT(pointer);
    const bool is_copy = gimple_assign_single_p(source) || gimple_assign_cast_p(source);
    return is_copy ? cell_behind(gimple_assign_rhs1(source)) : float_cell{};
}

float_cell cell_of(tree reference)
{
    if (TREE_CODE(reference) == SSA_NAME)
        return {reference, false, 0};
    poly_int64 offset;
    tree base = get_addr_base_and_unit_offset(reference, &offset);
    if (base && TREE_CODE(base) == MEM_REF)
        return cell_behind(TREE_OPERAND(base, 0))
            .plus(offset.to_constant() + int_cst_value(TREE_OPERAND(base, 1)));
    if (base && (auto_var_p(base) || TREE_CODE(base) == RESULT_DECL))
        return {base, false, offset.to_constant()};
    return {};
}
