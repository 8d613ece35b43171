#include "sums.h"

#include "access.h"
#include "storage.h"

#include <cuemu/device/warpgroup_calls.h>

namespace
{

const unsigned form_argument = 1, sums_argument = 2;
const HOST_WIDE_INT largest_move = 16;

bool is_wgmma(const gimple *statement)
{
    return runtime_name(statement) == "wgmma";
}

/* The fragments of mma.h have a type by which unset.cc knows them. */
bool is_product(const gimple *statement)
{
    if (runtime_name(statement) != "mma")
        return is_wgmma(statement);
    tree form = gimple_call_arg(statement, form_argument);
    return TREE_CODE(form) == INTEGER_CST && !(TREE_INT_CST_LOW(form) & CUEMU_MATRIX_WMMA);
}

tree local_argument(const gimple *call, unsigned index)
{
    tree argument = gimple_call_arg(call, index);
    return TREE_CODE(argument) == ADDR_EXPR ? local_of(TREE_OPERAND(argument, 0)) : NULL_TREE;
}

/* The locals through which instructions get their operands and give their results. */
std::set<tree> find_operands(const std::vector<gimple *> &statements)
{
    std::set<tree> locals;
    for (gimple *statement : statements)
        for (unsigned i = 0;
             !runtime_name(statement).empty() && i < gimple_call_num_args(statement); i++)
            if (tree local = local_argument(statement, i))
                locals.insert(local);
    return locals;
}

void start_as_patterns(const std::vector<gimple *> &statements)
{
    const std::set<tree> operands = find_operands(statements);
    for (gimple *statement : statements) {
        tree local = gimple_call_internal_p(statement, IFN_DEFERRED_INIT)
                         ? gimple_call_lhs(statement)
                         : NULL_TREE;
        if (!local || operands.count(local) || (DECL_P(local) && DECL_IGNORED_P(local)))
            continue;
        if (AGGREGATE_TYPE_P(TREE_TYPE(local)) || SCALAR_FLOAT_TYPE_P(TREE_TYPE(local)))
            gimple_call_set_arg(statement, 1, build_int_cst(integer_type_node, AUTO_INIT_PATTERN));
    }
}

gimple *next_statement(gimple *statement)
{
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_next_nondebug(&at);
    return gsi_end_p(at) ? nullptr : gsi_stmt(at);
}

/* The statement that reads a temporary straight after this one has written it, if there is one. */
gimple *reader_of_temporary(gimple *store)
{
    tree local = local_of(gimple_assign_lhs(store));
    gimple *next = local && DECL_IGNORED_P(local) ? next_statement(store) : nullptr;
    return next && gimple_assign_single_p(next) && local_of(gimple_assign_rhs1(next)) == local
               ? next
               : nullptr;
}

/* The name that gets the same bits as the statement's operand, or null. */
tree copy_made_by(gimple *statement)
{
    if (is_a<gphi *>(statement))
        return gimple_phi_result(statement);
    if (!is_gimple_assign(statement))
        return NULL_TREE;
    if (gimple_store_p(statement)) {
        gimple *reader = reader_of_temporary(statement);
        return reader && !gimple_store_p(reader) ? gimple_assign_lhs(reader) : NULL_TREE;
    }
    tree result = gimple_assign_lhs(statement);
    const tree_code code = gimple_assign_rhs_code(statement);
    const bool keeps_bits =
        code == SSA_NAME || (code == VIEW_CONVERT_EXPR && !gimple_assign_load_p(statement)) ||
        (CONVERT_EXPR_CODE_P(code) &&
         tree_nop_conversion_p(TREE_TYPE(result), TREE_TYPE(gimple_assign_rhs1(statement))));
    return keeps_bits ? result : NULL_TREE;
}

/* Compilers take pairs of halves apart and put them together again, which ptxas then undoes. */
bool computes_with_operands(gimple *statement)
{
    if (!is_gimple_assign(statement))
        return is_a<gcond *>(statement) || is_a<gswitch *>(statement) || is_gimple_call(statement);
    if (gimple_assign_single_p(statement))
        return false;
    const tree_code code = gimple_assign_rhs_code(statement);
    if (CONVERT_EXPR_CODE_P(code))
        return SCALAR_FLOAT_TYPE_P(TREE_TYPE(gimple_assign_lhs(statement))) &&
               !copy_made_by(statement);
    return code != LSHIFT_EXPR && code != RSHIFT_EXPR && code != BIT_AND_EXPR &&
           code != BIT_IOR_EXPR && code != COND_EXPR;
}

/* The values of one function that may be the sums of a wgmma. */
class sum_values
{
public:
    sum_values(const std::vector<gimple *> &statements, bool has_integer_sums);
    void check(gimple *statement);

private:
    struct origin {
        gimple *source; /* a wgmma, or a load that may meet a sum */
        tree copied;    /* the name that it is a copy of, or null */
        int index;      /* in its fragment, if it is the first or the last; else -1 */
    };

    void add_results(gimple *product);
    bool may_load_sum(const gimple *statement) const;
    void spread(tree value, origin start);
    tree ticket_of_source(gimple *source);
    tree ticket_of(tree value);
    bool is_new(tree ticket) { return checked.insert(ticket).second; }
    void check_use(gimple *statement, tree value);
    void check_store(gimple *store, tree ticket, int index);
    void check_stored_value(gimple *store);

    const bool has_integers;
    std::set<tree> operands, fragments, holders; /* locals */
    std::map<tree, origin> origins;
    std::map<tree, tree> tickets;
    std::set<tree> checked; /* tickets, since the last call in this block */
    basic_block block = nullptr;
};

sum_values::sum_values(const std::vector<gimple *> &statements, bool has_integer_sums)
    : has_integers(has_integer_sums), operands(find_operands(statements))
{
    for (gimple *statement : statements)
        if (is_wgmma(statement))
            add_results(statement);
    for (gimple *statement : statements)
        if (gimple_assign_single_p(statement) && origins.count(gimple_assign_rhs1(statement)))
            holders.insert(local_of(gimple_assign_lhs(statement)));
    for (gimple *statement : statements)
        if (may_load_sum(statement) && TREE_CODE(gimple_assign_lhs(statement)) == SSA_NAME)
            spread(gimple_assign_lhs(statement), {statement, NULL_TREE, -1});
}

/* Translated PTX reads each result out of the fragment, right after the call. */
void sum_values::add_results(gimple *product)
{
    tree fragment = local_argument(product, sums_argument);
    fragments.insert(fragment);
    const HOST_WIDE_INT size = int_size_in_bytes(TREE_TYPE(fragment));
    for (gimple *at = next_statement(product); at; at = next_statement(at)) {
        if (!gimple_assign_load_p(at) || gimple_store_p(at) ||
            local_of(gimple_assign_rhs1(at)) != fragment)
            continue;
        const extent bytes = extent_of(gimple_assign_rhs1(at));
        const bool is_at_an_end = !bytes.offset || bytes.offset + bytes.size == size;
        spread(gimple_assign_lhs(at),
               {product, NULL_TREE, is_at_an_end ? (int)(bytes.offset / bytes.size) : -1});
    }
}

bool sum_values::may_load_sum(const gimple *statement) const
{
    if (!gimple_assign_load_p(statement) || is_bookkeeping(statement))
        return false;
    tree reference = gimple_assign_rhs1(statement);
    tree type = TREE_TYPE(reference);
    tree local = local_of(reference);
    if (local ? operands.count(local) || DECL_IGNORED_P(local) ||
                    !(TREE_ADDRESSABLE(local) || holders.count(local))
              : TREE_CODE(get_base_address(reference)) != MEM_REF)
        return false;
    const HOST_WIDE_INT size = int_size_in_bytes(type);
    return size > 1 && size <= largest_move && !POINTER_TYPE_P(type) &&
           (has_integers || !INTEGRAL_TYPE_P(type));
}

void sum_values::spread(tree value, origin start)
{
    for (std::vector<std::pair<tree, tree>> pending = {{value, NULL_TREE}}; !pending.empty();) {
        const auto [name, copied] = pending.back();
        pending.pop_back();
        const origin here = {start.source, copied, start.index};
        if (!origins.emplace(name, here).second)
            continue;
        imm_use_iterator at;
        use_operand_p use;
        FOR_EACH_IMM_USE_FAST (use, at, name) {
            gimple *user = USE_STMT(use);
            const bool is_index =
                gimple_store_p(user) && is_gimple_assign(user) && gimple_assign_rhs1(user) != name;
            if (tree copy = is_index ? NULL_TREE : copy_made_by(user))
                pending.push_back({copy, name});
        }
    }
}

tree sum_values::ticket_of_source(gimple *source)
{
    if (is_gimple_call(source)) {
        if (!gimple_call_lhs(source)) {
            gimple_call_set_lhs(source, make_ssa_name(unsigned_type_node, source));
            update_stmt(source);
        }
        return gimple_call_lhs(source);
    }
    sequence code(source);
    tree ticket = code.call(RUNTIME(cuemu_rt_sum_at),
                            {device_address(code, extent_of(gimple_assign_rhs1(source)))});
    code.insert_before(source);
    return ticket;
}

tree sum_values::ticket_of(tree value)
{
    const auto found = origins.find(value);
    if (found == origins.end())
        return build_zero_cst(unsigned_type_node);
    if (tickets.count(value))
        return tickets[value];
    gphi *merge = dyn_cast<gphi *>(SSA_NAME_DEF_STMT(value));
    if (!merge) {
        const origin &from = found->second;
        tree ticket = from.copied ? ticket_of(from.copied) : ticket_of_source(from.source);
        return tickets[value] = ticket;
    }
    tree ticket = tickets[value] = make_ssa_name(unsigned_type_node);
    gphi *twin = create_phi_node(ticket, gimple_bb(merge));
    for (unsigned i = 0; i < gimple_phi_num_args(merge); i++)
        add_phi_arg(twin, ticket_of(gimple_phi_arg_def(merge, i)), gimple_phi_arg_edge(merge, i),
                    UNKNOWN_LOCATION);
    return ticket;
}

void sum_values::check_use(gimple *statement, tree value)
{
    if (!origins.count(value) || !is_new(ticket_of(value)))
        return;
    sequence code(statement);
    code.call(RUNTIME(cuemu_rt_sum_used), {address_of(new_site(statement)), ticket_of(value)});
    code.insert_before(statement);
}

void sum_values::check_store(gimple *store, tree ticket, int index)
{
    sequence code(store);
    code.call(RUNTIME(cuemu_rt_sum_stored),
              {address_of(new_site(store)), ticket,
               device_address(code, extent_of(gimple_assign_lhs(store))),
               build_int_cst(integer_type_node, index)});
    code.insert_after(store);
}

/* A store to another local is a copy. So is one that puts the value back where it was, which is all
 * that an empty asm statement does. */
void sum_values::check_stored_value(gimple *store)
{
    tree target = gimple_assign_lhs(store);
    tree value = gimple_assign_rhs1(store);
    tree local = local_of(target);
    const origin &from = origins.at(value);
    if (fragments.count(local) || (local && DECL_IGNORED_P(local) && !operands.count(local)))
        return;
    if (operands.count(local))
        check_use(store, value);
    else if (from.index >= 0)
        check_store(store, ticket_of(value), from.index);
    else if (!local &&
             !(is_gimple_assign(from.source) &&
               operand_equal_p(target, gimple_assign_rhs1(from.source), 0)) &&
             is_new(ticket_of(value)))
        check_store(store, ticket_of(value), -1);
}

void sum_values::check(gimple *statement)
{
    if (is_bookkeeping(statement))
        return;
    if (gimple_bb(statement) != block)
        checked.clear();
    block = gimple_bb(statement);
    const bool is_store = gimple_assign_single_p(statement) && gimple_store_p(statement);
    if (is_store && origins.count(gimple_assign_rhs1(statement))) {
        check_stored_value(statement);
    } else if (is_store && may_load_sum(statement)) {
        gimple *onward = reader_of_temporary(statement);
        if (onward && gimple_store_p(onward) && !local_of(gimple_assign_lhs(onward)))
            check_store(onward, ticket_of_source(statement), -1);
    } else if (computes_with_operands(statement)) {
        const unsigned first = is_gimple_call(statement) || is_gimple_assign(statement);
        for (unsigned i = first; i < gimple_num_ops(statement); i++)
            check_use(statement, gimple_op(statement, i));
    }
    if (is_gimple_call(statement))
        checked.clear();
}

/* Adds the callers of the functions, or their callees, until there are no more. */
void close_over_calls(const device_code &code, std::set<tree> &functions, bool towards_callers)
{
    for (size_t known = 0; known != functions.size();) {
        known = functions.size();
        for (const device_function &caller : code.functions)
            for (const device_function *callee : caller.callees)
                if (functions.count((towards_callers ? callee : &caller)->node->decl))
                    functions.insert((towards_callers ? &caller : callee)->node->decl);
    }
}

} // namespace

sums_plan::sums_plan(const device_code &code)
{
    for (const device_function &function : code.functions) {
        if (!(function.traits & CUEMU_TRAIT_WARP))
            continue;
        for (gimple *statement : statements_of(function.node->decl)) {
            if (is_product(statement))
                multiplying.insert(function.node->decl);
            if (!is_wgmma(statement))
                continue;
            watched.insert(function.node->decl);
            has_integer_sums |=
                INTEGRAL_TYPE_P(TREE_TYPE(TREE_TYPE(local_argument(statement, sums_argument))));
        }
    }
    close_over_calls(code, multiplying, true);
    close_over_calls(code, watched, true);
    close_over_calls(code, watched, false);
}

void sums_plan::rewrite(const std::vector<gimple *> &statements) const
{
    if (multiplying.count(current_function_decl))
        start_as_patterns(statements);
    if (!watched.count(current_function_decl))
        return;
    sum_values values(statements, has_integer_sums);
    for (gimple *statement : statements)
        values.check(statement);
}
