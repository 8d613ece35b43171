#include "storage.h"

#include "access.h"
#include "address_sum.h"
#include "emit.h"
#include "prepare.h"

#include <tuple>

namespace
{

storage part_of(storage whole, HOST_WIDE_INT offset, HOST_WIDE_INT size, bool is_exact)
{
    if (!whole.is_indirect) {
        whole.offset += offset;
        whole.size = size;
        whole.is_exact &= is_exact;
    }
    return whole;
}

storage anywhere_in(const storage &whole)
{
    return part_of(whole, 0, 0, false);
}

bool may_overlap(const storage &a, const storage &b)
{
    return a.root == b.root && a.is_indirect == b.is_indirect &&
           (!a.is_exact || !b.is_exact ||
            (a.offset < b.offset + b.size && b.offset < a.offset + a.size));
}

bool is_static(tree root)
{
    return VAR_P(root) && is_global_var(root);
}

bool is_result(tree root)
{
    tree decl = TREE_CODE(root) == SSA_NAME ? SSA_NAME_VAR(root) : root;
    return decl && TREE_CODE(decl) == RESULT_DECL;
}

/* A volatile element that an index chooses is data that lanes exchange. It counts as a flag only
 * for a read through the same index. */
bool is_exchange(const function_storage::write &write, const gimple *reader)
{
    tree element = write.is_by_callee ? NULL_TREE : gimple_get_lhs(write.statement);
    if (!element || write.target.is_exact || !TREE_THIS_VOLATILE(element))
        return false;
    return !reader || !gimple_assign_load_p(reader) ||
           sum_of_reference(element, {}).terms !=
               sum_of_reference(gimple_assign_rhs1(reader), {}).terms;
}

/* Where a pointer starts that a loop moves along, if this is its phi. Else null. */
tree start_of_walk(const gimple *statement)
{
    const gphi *phi = dyn_cast<const gphi *>(statement);
    basic_block block = gimple_bb(statement);
    if (!phi || !block->loop_father || block->loop_father->header != block)
        return NULL_TREE;
    for (edge in : block->preds)
        if (!loop_contains(block->loop_father, in->src))
            return gimple_phi_arg_def(phi, in->dest_idx);
    return NULL_TREE;
}

bool is_pointer(tree value)
{
    return POINTER_TYPE_P(TREE_TYPE(value));
}

/* Whether the integer is scaled or widened, as an index is and an address is not. */
bool is_index(tree value)
{
    const gimple *source = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
    if (!source || !is_gimple_assign(source))
        return CONSTANT_CLASS_P(value);
    tree first = gimple_assign_rhs1(source);
    if (gimple_assign_cast_p(source) &&
        TYPE_PRECISION(TREE_TYPE(first)) < TYPE_PRECISION(TREE_TYPE(value)))
        return true;
    if (gimple_assign_cast_p(source) || gimple_assign_single_p(source))
        return !gimple_assign_load_p(source) && is_index(first);
    const tree_code code = gimple_assign_rhs_code(source);
    if (code == PLUS_EXPR)
        return is_index(first) && is_index(gimple_assign_rhs2(source));
    return code != POINTER_PLUS_EXPR;
}

} // namespace

bool may_be_address(tree value)
{
    tree type = TREE_TYPE(value);
    return POINTER_TYPE_P(type) || (TREE_CODE(value) == SSA_NAME && INTEGRAL_TYPE_P(type) &&
                                    TYPE_PRECISION(type) == POINTER_SIZE);
}

tree address_converted_by(const gimple *statement)
{
    const std::string name = runtime_name(statement);
    return name == "shared_pointer" || name == "short_address" ? gimple_call_arg(statement, 0)
                                                               : NULL_TREE;
}

bool loop_contains(const class loop *cycle, basic_block block)
{
    return block->loop_father == cycle || flow_loop_nested_p(cycle, block->loop_father);
}

std::vector<gimple *> statements_of(tree function)
{
    std::vector<gimple *> statements;
    basic_block block;
    FOR_EACH_BB_FN (block, DECL_STRUCT_FUNCTION(body_of(function)->decl))
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (!is_gimple_debug(gsi_stmt(at)) && !is_bookkeeping(gsi_stmt(at)))
                statements.push_back(gsi_stmt(at));
    return statements;
}

int parameter_index(tree value)
{
    if (TREE_CODE(value) == SSA_NAME && SSA_NAME_IS_DEFAULT_DEF(value))
        value = SSA_NAME_VAR(value);
    if (!value || TREE_CODE(value) != PARM_DECL)
        return -1;
    int index = 0;
    for (tree each = DECL_ARGUMENTS(DECL_CONTEXT(value)); each; each = DECL_CHAIN(each), index++)
        if (each == value)
            return index;
    return -1;
}

const function_storage *function_storage::of(tree function)
{
    static std::map<tree, function_storage> known;
    cgraph_node *body = function ? body_of(function) : nullptr;
    if (!body)
        return nullptr;
    auto [entry, is_new] = known.try_emplace(body->decl);
    if (is_new)
        entry->second.collect(body->decl);
    return &entry->second;
}

storage function_storage::named_by(tree reference) const
{
    if (!REFERENCE_CLASS_P(reference) && !(DECL_P(reference) && SSA_VAR_P(reference)))
        return {};
    const extent bytes = extent_of(reference);
    if (TREE_CODE(bytes.base) == MEM_REF)
        return part_of(pointed_to(TREE_OPERAND(bytes.base, 0)), bytes.offset, bytes.size,
                       !bytes.variable_offset);
    if (!DECL_P(bytes.base))
        return {};
    return {bytes.base, bytes.offset, bytes.size, !bytes.variable_offset, false};
}

/* A lambda reaches what it captured by reference through a pointer that its closure holds. */
storage function_storage::behind(const storage &pointer) const
{
    for (const auto &[holder, target] : held_pointers)
        if (may_overlap(holder, pointer))
            return target;
    return {pointer.root, pointer.offset, pointer.size, pointer.is_exact, true};
}

storage function_storage::pointed_to(tree pointer) const
{
    if (TREE_CODE(pointer) == ADDR_EXPR)
        return named_by(TREE_OPERAND(pointer, 0));
    if (TREE_CODE(pointer) != SSA_NAME)
        return {};
    const gimple *source = SSA_NAME_DEF_STMT(pointer);
    if (tree start = start_of_walk(source))
        return anywhere_in(pointed_to(start));
    if (gimple_assign_load_p(source))
        return behind(named_by(gimple_assign_rhs1(source)));
    if (gimple_assign_single_p(source) || gimple_assign_cast_p(source))
        return pointed_to(gimple_assign_rhs1(source));
    if (tree converted = address_converted_by(source))
        return pointed_to(converted);
    const tree_code code = is_gimple_assign(source) ? gimple_assign_rhs_code(source) : ERROR_MARK;
    if (code != POINTER_PLUS_EXPR && code != PLUS_EXPR)
        return {pointer, 0, 0, true, false};
    tree base = gimple_assign_rhs1(source), step = gimple_assign_rhs2(source);
    if (code == PLUS_EXPR && is_index(base) && !is_index(step))
        std::swap(base, step);
    const bool is_constant = cst_and_fits_in_hwi(step);
    return part_of(pointed_to(base), is_constant ? int_cst_value(step) : 0, 0, is_constant);
}

storage function_storage::in_caller(const storage &inside, const gcall *call) const
{
    const int index = parameter_index(inside.root);
    if (index < 0)
        return inside;
    if (unsigned(index) >= gimple_call_num_args(call))
        return {};
    tree argument = gimple_call_arg(call, index);
    const storage passed = may_be_address(argument) ? pointed_to(argument) : named_by(argument);
    const storage part = part_of(passed, inside.offset, inside.size, inside.is_exact);
    return inside.is_indirect ? behind(part) : part;
}

void function_storage::add(const write &each)
{
    tree root = each.target.root;
    if (!root)
        return;
    by_root.emplace(root, each);
    const bool is_callers =
        parameter_index(root) >= 0 && (TREE_CODE(root) == SSA_NAME || each.target.is_indirect);
    if ((is_callers || is_static(root)) && !is_exchange(each, nullptr))
        outward.push_back(each);
}

void function_storage::add_call(gcall *call)
{
    const function_storage *callee = of(gimple_call_fndecl(call));
    if (!callee) {
        for (unsigned i = 0; i < gimple_call_num_args(call); i++)
            if (is_pointer(gimple_call_arg(call, i)))
                add({call, anywhere_in(pointed_to(gimple_call_arg(call, i))), true});
        return;
    }
    variables_read.insert(callee->variables_read.begin(), callee->variables_read.end());
    /* Distinct targets only, or the lists would double with each level of calls. */
    std::set<std::tuple<tree, HOST_WIDE_INT, HOST_WIDE_INT, bool, bool>> seen;
    for (size_t i = 0, count = callee->outward.size(); i < count; i++) {
        const storage at = in_caller(callee->outward[i].target, call);
        if (seen.emplace(at.root, at.offset, at.size, at.is_exact, at.is_indirect).second)
            add({call, at, true});
    }
}

void function_storage::collect(tree function)
{
    const std::vector<gimple *> statements = statements_of(function);
    for (gimple *statement : statements) {
        if (!gimple_assign_single_p(statement) || !may_be_address(gimple_assign_rhs1(statement)))
            continue;
        const storage holder = named_by(gimple_assign_lhs(statement));
        const storage target = pointed_to(gimple_assign_rhs1(statement));
        if (holder.root && !holder.is_indirect && local_of(holder.root) && target.root)
            held_pointers.emplace_back(holder, part_of(target, 0, MAX(target.size, 1), true));
    }
    for (gimple *statement : statements) {
        tree result = gimple_get_lhs(statement);
        const storage target = result ? named_by(result) : storage{};
        add({statement, target, false});
        if (gimple_assign_load_p(statement))
            if (tree root = named_by(gimple_assign_rhs1(statement)).root; root && is_static(root))
                variables_read.insert(root);
        /* A recursive call writes nothing that the function itself does not. */
        if (is_gimple_call(statement) && gimple_call_fndecl(statement) != function)
            add_call(as_a<gcall *>(statement));
    }
}

std::vector<storage> function_storage::read_by(const gimple *statement) const
{
    const bool passes_pointers = is_gimple_call(statement) || is_a<const greturn *>(statement);
    const function_storage *callee =
        is_gimple_call(statement) ? of(gimple_call_fndecl(statement)) : nullptr;
    std::vector<storage> read;
    if (callee)
        for (tree variable : callee->variables_read)
            read.push_back({variable, 0, 0, false, false});
    for (unsigned i = gimple_has_lhs(statement); i < gimple_num_ops(statement); i++) {
        tree operand = gimple_op(statement, i);
        if (!operand)
            continue;
        read.push_back(named_by(operand));
        if (!passes_pointers || !may_be_address(operand))
            continue;
        const storage target = anywhere_in(pointed_to(operand));
        if (target.root && (is_gimple_call(statement) || is_result(target.root)))
            read.push_back(target);
        for (const auto &[holder, held] : held_pointers)
            if (holder.root == target.root)
                read.push_back(anywhere_in(held));
    }
    return read;
}

std::vector<function_storage::write> function_storage::writes_seen_by(const gimple *statement,
                                                                      bool only_locals) const
{
    std::vector<write> seen;
    for (const storage &read : read_by(statement)) {
        if (!read.root || (only_locals && (read.is_indirect || !local_of(read.root))))
            continue;
        const auto [first, last] = by_root.equal_range(read.root);
        for (auto each = first; each != last; ++each)
            if (may_overlap(each->second.target, read) && !is_exchange(each->second, statement))
                seen.push_back(each->second);
    }
    return seen;
}
