#include "host_lanes.h"

#include "emit.h"

namespace
{

const uint64_t every_byte = UINT64_MAX;
const unsigned most_wanted_bytes = 64, deepest_picking = 6;

uint64_t bytes_wanted_at_depth(tree value, unsigned depth);

uint64_t byte_range(uint64_t first, uint64_t count)
{
    return count >= most_wanted_bytes ? every_byte : ((uint64_t(1) << count) - 1) << first;
}

uint64_t wanted_by_permutation(gassign *user, tree value, unsigned depth)
{
    tree choices = gimple_assign_rhs3(user);
    if (TREE_CODE(choices) != VECTOR_CST || !VECTOR_CST_NELTS(choices).is_constant())
        return every_byte;
    uint64_t width = int_size_in_bytes(TREE_TYPE(TREE_TYPE(value)));
    uint64_t lanes = int_size_in_bytes(TREE_TYPE(value)) / width;
    uint64_t results = bytes_wanted_at_depth(gimple_assign_lhs(user), depth + 1), wanted = 0;
    for (unsigned i = 0; i < VECTOR_CST_NELTS(choices).to_constant(); i++) {
        uint64_t choice = TREE_INT_CST_LOW(VECTOR_CST_ELT(choices, i)) % (2 * lanes);
        tree source = choice < lanes ? gimple_assign_rhs1(user) : gimple_assign_rhs2(user);
        if (source == value && (results == every_byte || results & byte_range(i * width, width)))
            wanted |= byte_range(choice % lanes * width, width);
    }
    return wanted;
}

uint64_t wanted_by_mask(tree mask)
{
    unsigned char bytes[most_wanted_bytes];
    int count = CONSTANT_CLASS_P(mask) ? native_encode_expr(mask, bytes, sizeof bytes) : 0;
    uint64_t wanted = 0;
    for (int i = 0; i < count; i++)
        wanted |= uint64_t(bytes[i] != 0) << i;
    return count ? wanted : every_byte;
}

uint64_t wanted_by_field(tree field)
{
    uint64_t first = tree_to_uhwi(TREE_OPERAND(field, 2));
    uint64_t end = first + tree_to_uhwi(TREE_OPERAND(field, 1));
    return byte_range(first / BITS_PER_UNIT, CEIL(end, BITS_PER_UNIT) - first / BITS_PER_UNIT);
}

uint64_t wanted_by(gimple *statement, tree value, unsigned depth)
{
    gassign *user = dyn_cast<gassign *>(statement);
    switch (user ? gimple_assign_rhs_code(user) : ERROR_MARK) {
    case VEC_PERM_EXPR:
        return wanted_by_permutation(user, value, depth);
    case BIT_AND_EXPR:
        return wanted_by_mask(gimple_assign_rhs2(user));
    case BIT_FIELD_REF:
        return wanted_by_field(gimple_assign_rhs1(user));
    case VIEW_CONVERT_EXPR:
        return bytes_wanted_at_depth(gimple_assign_lhs(user), depth + 1);
    default:
        return is_gimple_debug(statement) ? 0 : every_byte;
    }
}

uint64_t bytes_wanted_at_depth(tree value, unsigned depth)
{
    uint64_t size = int_size_in_bytes(TREE_TYPE(value));
    if (TREE_CODE(value) != SSA_NAME || size > most_wanted_bytes || depth > deepest_picking)
        return every_byte;
    uint64_t wanted = 0;
    imm_use_iterator iterator;
    use_operand_p use;
    FOR_EACH_IMM_USE_FAST (use, iterator, value)
        wanted |= wanted_by(USE_STMT(use), value, depth);
    return wanted == byte_range(0, size) ? every_byte : wanted;
}

} // namespace

uint64_t wanted_bytes(tree value)
{
    return optimize && !BYTES_BIG_ENDIAN ? bytes_wanted_at_depth(value, 0) : every_byte;
}

/* A mask is a vector of integers, or an integer with a bit for each lane. */
tree lane_is_set(tree mask, unsigned lane)
{
    tree type = TREE_TYPE(mask);
    unsigned bits = int_size_in_bytes(type) * BITS_PER_UNIT;
    unsigned lanes = TYPE_VECTOR_SUBPARTS(type).to_constant();
    bool is_vector = VECTOR_MODE_P(TYPE_MODE(type));
    tree integer = build_nonstandard_integer_type(is_vector ? bits / lanes : bits, true);
    tree whole = fold_build1(VIEW_CONVERT_EXPR,
                             is_vector ? build_vector_type(integer, lanes) : integer, mask);
    tree part = is_vector ? build3(BIT_FIELD_REF, integer, whole, TYPE_SIZE(integer),
                                   bitsize_int(lane * (bits / lanes)))
                          : fold_build2(RSHIFT_EXPR, integer, whole, word(lane));
    return fold_build2(BIT_AND_EXPR, size_type_node, fold_convert(size_type_node, part), word(1));
}
