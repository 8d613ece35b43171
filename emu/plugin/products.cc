#include "products.h"

#include "arithmetic_marks.h"
#include "attributes.h"
#include "emit.h"
#include "fast_math.h"
#include "float_cells.h"
#include "library.h"
#include "prepare.h"
#include "reach.h"

#include <real.h>

namespace
{

bool is_fusable(const gimple *statement)
{
    return arithmetic_mark_of(statement).may_fuse &&
           is_float_or_double(TREE_TYPE(gimple_assign_lhs(statement)));
}

uint64_t mix_numbers(uint64_t first, uint64_t second)
{
    const uint64_t mixed = (first * 0x9e3779b97f4a7c15 + second) * 0xff51afd7ed558ccd;
    return mixed ^ mixed >> 32;
}

function_products *products_of(tree decl);

/* One pass over the current function, in which each value is met before its uses. */
class product_search
{
public:
    explicit product_search(function_products &result) : found(result) {}
    void run();

private:
    struct stored_term {
        float_cell cell;
        product_term term;
        const class loop *where;
    };

    product_term unknown_term(uint64_t number);
    product_term term_of(tree value);
    product_term read(tree value, HOST_WIDE_INT offset, tree type);
    product_term read_cell(const float_cell &cell, tree type);
    product_term receive(const float_cell &cell, tree type);
    product_term computed_term(gassign *statement);
    product *add_product(decltype(product::kind) kind, tree type, gimple *statement);
    uint64_t number_of_reference(tree reference);
    int parameter_of(const float_cell &cell) const;
    void write(const float_cell &cell, product_term term);
    void consume(const product_term &term, uint64_t consumer, bool is_left_to_ptxas);
    void visit(gimple *statement);
    void visit_copy(gassign *statement);
    void visit_arithmetic(gassign *statement);
    void visit_sum(gassign *statement, uint64_t number);
    void visit_product(gassign *statement, product_term &result);
    void visit_call(gcall *call, const function_products &callee);
    void visit_other(gimple *statement);
    void visit_return(greturn *statement);

    function_products &found;
    code_position here = {};
    gimple *current = nullptr;
    unsigned next_rank = 1 << 16; /* above those of the parameters */
    std::map<tree, product_term> registers;
    std::map<decltype(float_cell().key()), size_t> cell_indices;
    std::vector<stored_term> cells;
    std::map<uint64_t, unsigned> rank_by_number;
    std::map<uint64_t, product *> product_by_number;
};

void need_rounded(const product_term &term)
{
    if (term.source)
        term.source->first->is_needed_rounded = true;
}

/* A load, a call or a merge. A number of 0 makes it like no other. */
product_term product_search::unknown_term(uint64_t number)
{
    product_term term = {};
    term.number = number ? number : mix_numbers(ERROR_MARK, ++next_rank);
    term.rank = rank_by_number.emplace(term.number, ++next_rank).first->second;
    term.depth = bb_loop_depth(here.block);
    return term;
}

product *product_search::add_product(decltype(product::kind) kind, tree type, gimple *statement)
{
    product &added = found.products.emplace_back();
    added.kind = kind;
    added.type = TYPE_MAIN_VARIANT(type);
    added.function = &found;
    added.statement = statement;
    added.position = statement ? here : code_position{ENTRY_BLOCK_PTR_FOR_FN(cfun), 0, 0};
    added.first = &added;
    return &added;
}

/* -1 for the result, and -2 for what is no part of the function's interface. */
int product_search::parameter_of(const float_cell &cell) const
{
    tree decl = cell.base;
    if (decl && TREE_CODE(decl) == SSA_NAME)
        decl = SSA_NAME_IS_DEFAULT_DEF(decl) ? SSA_NAME_VAR(decl) : NULL_TREE;
    int index = 0;
    for (tree each = DECL_ARGUMENTS(found.decl); each; each = DECL_CHAIN(each), index++)
        if (each == decl)
            return index;
    return decl == DECL_RESULT(found.decl) ? -1 : -2;
}

product_term product_search::receive(const float_cell &cell, tree type)
{
    const int parameter = parameter_of(cell);
    product_term term = unknown_term(0);
    if (!cell.base || parameter < 0)
        return term;
    if (!cell.is_pointee) {
        term.rank = parameter + 1 + (TREE_CODE(cell.base) != SSA_NAME);
        term.depth = TREE_CODE(cell.base) == SSA_NAME ? 0 : term.depth;
    }
    if (is_float_or_double(type) && !is_kernel(found.decl)) {
        term.source = add_product(product::RECEIVED, type, nullptr);
        found.inputs.push_back({{parameter, cell.is_pointee, cell.offset}, term.source});
    }
    return term;
}

product_term product_search::term_of(tree value)
{
    if (TREE_CODE(value) != SSA_NAME) {
        product_term constant = {};
        constant.number = mix_numbers(TREE_CODE(value), iterative_hash_expr(value, 0));
        constant.has_constant = TREE_CODE(value) == REAL_CST;
        constant.has_minus = constant.has_constant && real_isneg(TREE_REAL_CST_PTR(value));
        return constant;
    }
    auto known = registers.find(value);
    if (known == registers.end())
        known = registers.emplace(value, receive(cell_of(value), TREE_TYPE(value))).first;
    return known->second;
}

product_term product_search::read_cell(const float_cell &cell, tree type)
{
    if (!cell.base)
        return unknown_term(0);
    const auto [index, is_new] = cell_indices.emplace(cell.key(), cells.size());
    if (is_new)
        cells.push_back({cell, receive(cell, type), here.block->loop_father});
    stored_term &stored = cells[index->second];
    const product *source = stored.term.source;
    const bool is_out_of_reach =
        source && (TYPE_MODE(source->type) != TYPE_MODE(type) ||
                   !dominated_by_p(CDI_DOMINATORS, here.block, source->position.block));
    if (stored.where != here.block->loop_father || is_out_of_reach) {
        need_rounded(stored.term);
        stored = {cell, unknown_term(0), here.block->loop_father};
    }
    return stored.term;
}

uint64_t product_search::number_of_reference(tree reference)
{
    if (!EXPR_P(reference))
        return term_of(reference).number;
    uint64_t number = TREE_CODE(reference);
    for (int i = 0; i < TREE_OPERAND_LENGTH(reference); i++)
        if (tree operand = TREE_OPERAND(reference, i))
            number = mix_numbers(number, number_of_reference(operand));
    return number;
}

/* The part of an operand that lies at the offset. */
product_term product_search::read(tree value, HOST_WIDE_INT offset, tree type)
{
    if (TREE_CODE(value) == SSA_NAME || is_gimple_min_invariant(value))
        return term_of(value);
    if (TREE_CODE(value) == VIEW_CONVERT_EXPR && is_gimple_val(TREE_OPERAND(value, 0)))
        return term_of(TREE_OPERAND(value, 0));
    const float_cell cell = cell_of(value).plus(offset);
    if (cell.base && is_float_or_double(type) && !(cell.is_pointee && is_kernel(found.decl)))
        return read_cell(cell, type);
    if (TREE_CODE(value) == CONSTRUCTOR || TREE_THIS_VOLATILE(value))
        return unknown_term(0);
    const uint64_t place = mix_numbers(number_of_reference(value), offset);
    if (is_built_in_index(get_base_address(value))) {
        product_term index = {};
        index.number = place;
        index.rank = 1;
        return index;
    }
    tree memory = gimple_vuse(current);
    return unknown_term(mix_numbers(place, memory ? SSA_NAME_VERSION(memory) : 0));
}

void product_search::write(const float_cell &cell, product_term term)
{
    if (cell.base && !cell.is_pointee && TREE_CODE(cell.base) == SSA_NAME) {
        term.is_named |= SSA_NAME_VAR(cell.base) != NULL_TREE;
        registers[cell.base] = term;
        return;
    }
    if (!cell.base || (cell.is_pointee && is_kernel(found.decl)))
        return need_rounded(term);
    term.is_certain = false;
    const auto [index, is_new] = cell_indices.emplace(cell.key(), cells.size());
    if (is_new)
        cells.emplace_back();
    cells[index->second] = {cell, term, here.block->loop_father};
}

void product_search::consume(const product_term &term, uint64_t consumer, bool is_left_to_ptxas)
{
    if (!term.source)
        return;
    product &taken = *term.source->first;
    if (!taken.consumers.insert(consumer).second)
        return;
    const bool is_in_one_block =
        taken.consumers_block == here.block ||
        (taken.consumers_block && arithmetic_mark_of(current).is_instruction &&
         always_follows(here.block, taken.consumers_block));
    taken.is_left_to_ptxas |= is_left_to_ptxas;
    taken.is_used_after_division |= here.divisions != taken.position.divisions;
    taken.is_needed_rounded |= here.loops != taken.position.loops ||
                               here.block->loop_father != taken.position.block->loop_father ||
                               (taken.consumers_block && !is_in_one_block);
    taken.consumers_block = here.block;
}

void product_search::visit_copy(gassign *statement)
{
    tree to = gimple_assign_lhs(statement), from = gimple_assign_rhs1(statement);
    if (TREE_CODE(to) == SSA_NAME)
        return write(cell_of(to), read(from, 0, TREE_TYPE(to)));
    if (TREE_CODE(from) == SSA_NAME && !is_float_or_double(TREE_TYPE(from)))
        need_rounded(term_of(from));
    for (const auto &[offset, type] : float_members_of(to))
        write(cell_of(to).plus(offset), read(from, offset, type));
}

product_term product_search::computed_term(gassign *statement)
{
    const tree_code code = gimple_assign_rhs_code(statement);
    product_term result = {};
    for (unsigned i = 1; i < gimple_num_ops(statement); i++) {
        const product_term operand = term_of(gimple_op(statement, i));
        result.rank = MAX(result.rank, operand.rank);
        result.depth = MAX(result.depth, operand.depth);
        result.number += mix_numbers(operand.number, commutative_tree_code(code) ? 0 : i);
    }
    result.rank += result.rank != 0;
    result.number = mix_numbers(result.number, code);
    return result;
}

/* nvcc makes a sum of x - 3 * y, by negating the constant. */
void product_search::visit_sum(gassign *statement, uint64_t number)
{
    const product_sum sum = {
        statement,
        {term_of(gimple_assign_rhs1(statement)), term_of(gimple_assign_rhs2(statement))}};
    const bool is_subtraction =
        gimple_assign_rhs_code(statement) == MINUS_EXPR && !sum.terms[1].has_constant;
    for (const product_term &term : sum.terms) {
        consume(term, number, is_subtraction || arithmetic_mark_of(statement).is_instruction);
        if (term.source && term.source->kind == product::MULTIPLIED &&
            flushes_subnormals(term.source->statement) != flushes_subnormals(statement))
            need_rounded(term);
    }
    if (sum.terms[0].source || sum.terms[1].source)
        found.sums.push_back(sum);
}

/* One of constants is worked out by the compiler, and one that a loop leaves alone before it. */
void product_search::visit_product(gassign *statement, product_term &result)
{
    if (!result.rank || result.depth < (unsigned)bb_loop_depth(here.block))
        return;
    result.source =
        add_product(product::MULTIPLIED, TREE_TYPE(gimple_assign_lhs(statement)), statement);
    result.source->value = gimple_assign_lhs(statement);
    result.is_certain = true;
    for (tree operand : {gimple_assign_rhs1(statement), gimple_assign_rhs2(statement)}) {
        const product_term factor = term_of(operand);
        result.has_constant |= factor.has_constant;
        result.has_minus ^= factor.has_minus;
    }
    product *&same = product_by_number[result.number];
    if (same && dominated_by_p(CDI_DOMINATORS, here.block, same->position.block))
        result.source->first = same;
    else
        same = result.source;
}

void product_search::visit_arithmetic(gassign *statement)
{
    const tree_code code = gimple_assign_rhs_code(statement);
    tree target = gimple_assign_lhs(statement);
    product_term result = computed_term(statement);
    if (code == NEGATE_EXPR && is_float_or_double(TREE_TYPE(target))) {
        const uint64_t number = result.number;
        result = term_of(gimple_assign_rhs1(statement));
        result.is_negated ^= true;
        result.has_minus ^= true;
        result.number = number;
    } else if (is_fusable(statement) && (code == PLUS_EXPR || code == MINUS_EXPR)) {
        visit_sum(statement, result.number);
    } else {
        visit_other(statement);
        if (is_fusable(statement) && second_factor(statement))
            visit_product(statement, result);
    }
    write(cell_of(target), result);
}

void product_search::visit_call(gcall *call, const function_products &callee)
{
    auto cell_at = [call](const product_port &port) {
        tree value =
            port.parameter < 0 ? gimple_call_lhs(call) : gimple_call_arg(call, port.parameter);
        if (!value)
            return float_cell{};
        return (port.is_pointee ? cell_behind(value) : cell_of(value)).plus(port.offset);
    };
    std::map<const product *, product_term> in_caller;
    for (const auto &[port, received] : callee.inputs) {
        const product_term argument = port.is_pointee ? read_cell(cell_at(port), received->type)
                                                      : read(gimple_call_arg(call, port.parameter),
                                                             port.offset, received->type);
        in_caller[received] = argument;
        if (argument.source && is_only_summed(*received)) {
            consume(argument, unknown_term(0).number, false);
            found.handovers.push_back({call, argument, received});
        } else if (received->is_needed_rounded || !received->consumers.empty()) {
            need_rounded(argument);
        }
    }
    for (const auto &[port, inner] : callee.outputs) {
        const auto [outer, is_new] = in_caller.emplace(inner.source, unknown_term(0));
        product_term term = inner.source ? outer->second : unknown_term(0);
        if (inner.source && is_new) {
            term.source = add_product(product::RETURNED, inner.source->type, call);
            term.source->in_callee = inner.source;
            outer->second = term;
        }
        term.is_negated ^= inner.is_negated;
        term.is_certain = false;
        write(cell_at(port), term);
    }
}

/* On a GPU each of these is a routine with branches, as a maths function is. */
bool is_division_or_root(const gimple *statement)
{
    if (arithmetic_mark_of(statement).is_approximate)
        return false;
    if (is_gimple_assign(statement))
        return gimple_assign_rhs_code(statement) == RDIV_EXPR && !second_factor(statement);
    const combined_fn called =
        is_gimple_call(statement) ? gimple_call_combined_fn(statement) : CFN_LAST;
    return called == CFN_BUILT_IN_SQRTF || called == CFN_BUILT_IN_SQRT;
}

void product_search::visit_other(gimple *statement)
{
    ssa_op_iter at;
    tree used;
    FOR_EACH_SSA_TREE_OPERAND (used, statement, at, SSA_OP_USE)
        need_rounded(term_of(used));
    here.divisions += is_division_or_root(statement);
}

void product_search::visit_return(greturn *statement)
{
    tree result = gimple_return_retval(statement);
    if (result && !DECL_BY_REFERENCE(DECL_RESULT(found.decl)))
        for (const auto &[offset, type] : float_members_of(result))
            found.outputs.push_back({{-1, false, offset}, read(result, offset, type)});
    for (const stored_term &stored : cells) {
        const int parameter = parameter_of(stored.cell);
        const bool is_as_received =
            stored.term.source &&
            std::any_of(found.inputs.begin(), found.inputs.end(), [&](const auto &input) {
                return input.second == stored.term.source && input.first.parameter == parameter &&
                       input.first.offset == stored.cell.offset;
            });
        if (stored.cell.is_pointee && parameter >= -1 && !is_as_received)
            found.outputs.push_back({{parameter, parameter >= 0, stored.cell.offset}, stored.term});
    }
    for (auto &[port, term] : found.outputs) {
        if (term.source)
            term.source->first->leaves = true;
        if (term.source && !dominated_by_p(CDI_DOMINATORS, here.block, term.source->position.block))
            term.source = nullptr;
    }
}

/* The linker may choose another file's copy, whose slots are not known. */
bool may_be_replaced(const cgraph_node *body)
{
    return DECL_COMDAT(body->decl) ? body->forced_by_abi : DECL_WEAK(body->decl);
}

/* Null unless nvcc would inline the call. */
const function_products *inlined_callee(const gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    if (!callee || !body_of(callee) || has_attribute(callee, "noinline") ||
        may_be_replaced(body_of(callee)) || library_role_of(callee) != library_role::none ||
        !gimple_builtin_call_types_compatible_p(call, callee))
        return nullptr;
    return products_of(body_of(callee)->decl);
}

void product_search::visit(gimple *statement)
{
    current = statement;
    gassign *assignment = dyn_cast<gassign *>(statement);
    gcall *call = dyn_cast<gcall *>(statement);
    if (is_gimple_debug(statement) || gimple_clobber_p(statement))
        return;
    if (assignment && gimple_assign_single_p(assignment))
        return visit_copy(assignment);
    if (assignment)
        return visit_arithmetic(assignment);
    if (is_a<greturn *>(statement) && single_pred_p(EXIT_BLOCK_PTR_FOR_FN(cfun)))
        return visit_return(as_a<greturn *>(statement));
    if (const function_products *callee = call ? inlined_callee(call) : nullptr)
        visit_call(call, *callee);
    else
        visit_other(statement);
    if (tree result = gimple_get_lhs(statement); result && TREE_CODE(result) == SSA_NAME)
        term_of(result);
}

void product_search::run()
{
    std::vector<int> order(n_basic_blocks_for_fn(cfun));
    order.resize(pre_and_rev_post_order_compute(nullptr, order.data(), false));
    std::vector<gphi *> merges;
    for (int index : order) {
        here.block = BASIC_BLOCK_FOR_FN(cfun, index);
        here.loops += here.block == here.block->loop_father->header;
        for (gphi_iterator at = gsi_start_nonvirtual_phis(here.block); !gsi_end_p(at);
             gsi_next_nonvirtual_phi(&at)) {
            merges.push_back(at.phi());
            term_of(gimple_phi_result(at.phi()));
        }
        for (gimple_stmt_iterator at = gsi_start_bb(here.block); !gsi_end_p(at); gsi_next(&at))
            visit(gsi_stmt(at));
    }
    for (gphi *merge : merges)
        for (unsigned i = 0; i < gimple_phi_num_args(merge); i++)
            need_rounded(term_of(gimple_phi_arg_def(merge, i)));
    for (auto &[port, term] : found.outputs)
        if (term.source && term.source->kind != product::RECEIVED &&
            (term.source->first->is_needed_rounded || !term.source->first->consumers.empty()))
            term.source = nullptr;
}

std::map<tree, function_products> searched_functions;
std::vector<function_products *> callees_first;

/* Null for a function that is being searched, and so calls itself. */
function_products *products_of(tree decl)
{
    const auto [entry, is_new] = searched_functions.try_emplace(decl);
    function_products &found = entry->second;
    if (!is_new)
        return std::count(callees_first.begin(), callees_first.end(), &found) ? &found : nullptr;
    found.decl = decl;
    inside_function scope(decl);
    calculate_dominance_info(CDI_DOMINATORS);
    calculate_dominance_info(CDI_POST_DOMINATORS);
    product_search(found).run();
    free_dominance_info(CDI_POST_DOMINATORS);
    free_dominance_info(CDI_DOMINATORS);
    callees_first.push_back(&found);
    return &found;
}

} // namespace

std::vector<function_products *> follow_products(const std::vector<tree> &functions)
{
    for (tree function : functions)
        products_of(function);
    return callees_first;
}

bool always_follows(basic_block later, basic_block earlier)
{
    return later->loop_father == earlier->loop_father &&
           dominated_by_p(CDI_DOMINATORS, later, earlier) &&
           dominated_by_p(CDI_POST_DOMINATORS, earlier, later);
}

/* nvcc's first stage fuses up to four additions. Its second takes the rest, within a block. */
bool is_only_summed(const product &candidate)
{
    const product &first = *candidate.first;
    const bool is_left_to_second_stage = first.is_left_to_ptxas || first.consumers.size() > 4;
    return !first.consumers.empty() && !first.is_needed_rounded && !first.leaves &&
           !(is_left_to_second_stage && first.is_used_after_division);
}

tree second_factor(const gimple *statement)
{
    const tree_code code = gimple_assign_rhs_code(statement);
    if (code != MULT_EXPR && code != RDIV_EXPR)
        return NULL_TREE;
    tree operand = gimple_assign_rhs2(statement);
    if (code == MULT_EXPR)
        return operand;
    return TREE_CODE(operand) == REAL_CST ? exact_inverse(TREE_TYPE(operand), operand) : NULL_TREE;
}
