/* The part of flow.h that finds two idioms around an atomic: a load that first checks whether it is
 * needed, and an atomic on the word that encloses a byte or a half.
 *
 * The load and the atomic may each be in a helper, so both are seen from every function above them.
 */
#include "flow.h"

#include "address_sum.h"
#include "atomic_form.h"
#include "prepare.h"

namespace
{

/* A function with more is no accessor or wrapper, and is judged without its callers. The paths to
 * them could otherwise multiply with each level of calls. */
const size_t most_returned_loads = 16, most_wrapped_atomics = 32;

address_sum address_of_atomic(const gimple *atomic, const call_path &path,
                              edge entered_by = nullptr)
{
    return sum_of_pointer(gimple_call_arg(atomic, ADDRESS_ARGUMENT), path, entered_by);
}

bool is_counting(cuemu_atomic operation)
{
    return operation == CUEMU_ATOMIC_ADD || operation == CUEMU_ATOMIC_SUB ||
           operation == CUEMU_ATOMIC_INC || operation == CUEMU_ATOMIC_DEC ||
           operation == CUEMU_ATOMIC_XOR;
}

bool is_atomic_operand(const gimple *statement, tree value)
{
    return calls_atomic(statement) && gimple_call_arg(statement, VALUE_ARGUMENT) == value;
}

/* Whether the statement at most does to its operands what the atomic does, or chooses among them.
 */
bool anticipates(const gimple *statement, cuemu_atomic operation)
{
    if (!is_gimple_assign(statement))
        return is_a<const gphi *>(statement);
    const tree_code code = gimple_assign_rhs_code(statement);
    return gimple_assign_single_p(statement) || CONVERT_EXPR_CODE_P(code) || code == COND_EXPR ||
           (code == MIN_EXPR && operation == CUEMU_ATOMIC_MIN) ||
           (code == MAX_EXPR && operation == CUEMU_ATOMIC_MAX) ||
           (code == BIT_IOR_EXPR && operation == CUEMU_ATOMIC_OR) ||
           (code == BIT_AND_EXPR && operation == CUEMU_ATOMIC_AND);
}

/* Whether it picks a byte or a half: by the low bits of a pointer, or, if the address has a divided
 * index, in any way. */
bool selects_part(const gimple *statement, const address_sum &address)
{
    tree source = low_bits_taken_by(statement);
    if (!address.is_divided_index)
        return source && (POINTER_TYPE_P(TREE_TYPE(source)) ||
                          sum_of_pointer(source, {}).terms == address.terms);
    if (source)
        return sum_of_pointer(source, {}).terms == sum_of_pointer(address.rounded, {}).terms;
    return is_gimple_assign(statement) && gimple_assign_rhs_code(statement) == LSHIFT_EXPR &&
           !CONSTANT_CLASS_P(gimple_assign_rhs2(statement));
}

/* A store changes all its bytes, and a vector or a 128-bit value is more than a word. */
bool may_enclose(const gimple *atomic)
{
    const unsigned form = tree_to_uhwi(gimple_call_arg(atomic, FORM_ARGUMENT));
    return operation_of(atomic) != CUEMU_ATOMIC_STORE &&
           !(form >> CUEMU_ATOMIC_VECTOR_SHIFT & CUEMU_VECTOR_MASK) &&
           (form >> CUEMU_ATOMIC_TYPE_SHIFT & CUEMU_ATOMIC_FIELD_MASK) != CUEMU_TYPE_U128;
}

bool encloses_part(const address_sum &address, const slice &inputs)
{
    return (address.rounded && !address.is_divided_index) ||
           std::any_of(inputs.begin(), inputs.end(),
                       [&](const auto &input) { return selects_part(input.first, address); });
}

bool compares_magnitudes(const gimple *statement)
{
    const bool is_branch = is_a<const gcond *>(statement);
    if (!is_branch && !is_gimple_assign(statement))
        return false;
    const tree_code code =
        is_branch ? gimple_cond_code(statement) : gimple_assign_rhs_code(statement);
    return (code == LT_EXPR || code == LE_EXPR || code == GT_EXPR || code == GE_EXPR) &&
           !CONSTANT_CLASS_P(is_branch ? gimple_cond_rhs(statement)
                                       : gimple_assign_rhs2(statement));
}

/* Adds CUEMU_ATOMIC_PART to the atomic's form, if its own function does the rounding. */
void pass_meant_byte(tree function, gimple *atomic)
{
    const address_sum address = address_of_atomic(atomic, {});
    if (!address.is_rounded_here)
        return;
    inside_function scope(function);
    sequence code(atomic);
    const auto constant = [](unsigned value) { return build_int_cst(unsigned_type_node, value); };
    tree index = code.convert(unsigned_type_node, address.rounded);
    tree byte = code.binary(MULT_EXPR, index, constant(address.scale << CUEMU_ATOMIC_PART_SHIFT));
    tree form = constant(tree_to_uhwi(gimple_call_arg(atomic, FORM_ARGUMENT)) | CUEMU_ATOMIC_PART);
    gimple_call_set_arg(atomic, FORM_ARGUMENT, code.binary(BIT_IOR_EXPR, byte, form));
    code.insert_before(atomic);
    update_stmt(atomic);
}

} // namespace

void dataflow::add_behind(gimple *call, const std::vector<nested> &inside,
                          std::vector<nested> &found)
{
    for (nested each : inside) {
        each.path.insert(each.path.begin(), call);
        found.push_back(each);
    }
}

std::vector<dataflow::nested> dataflow::atomics_of(gimple *statement)
{
    if (has_known_form(statement))
        return {{statement, {}}};
    tree callee = callee_of(statement);
    if (callee && wrapped_atomics.try_emplace(callee).second) {
        std::vector<nested> all;
        for (gimple *inside : statements_of(callee))
            for (const nested &atomic : atomics_of(inside))
                all.push_back(atomic);
        if (all.size() <= most_wrapped_atomics)
            wrapped_atomics[callee] = all;
    }
    std::vector<nested> found;
    if (callee)
        add_behind(statement, wrapped_atomics[callee], found);
    return found;
}

/* Its own, and those whose values its calls return. */
std::vector<dataflow::nested> dataflow::loads_in(tree function, const slice &members)
{
    std::vector<nested> found;
    for (gimple *statement : slicer_of(function).statements) {
        if (!members.count(statement))
            continue;
        if (checked(statement) && !checked(statement)->is_store)
            found.push_back({statement, {}});
        tree callee = callee_of(statement);
        if (callee && returned_loads.try_emplace(callee).second) {
            const std::vector<nested> all = loads_in(callee, slicer_of(callee).of_result());
            if (all.size() <= most_returned_loads)
                returned_loads[callee] = all;
        }
        if (callee)
            add_behind(statement, returned_loads[callee], found);
    }
    return found;
}

const address_sum &dataflow::address_read_by(const nested &load)
{
    const auto [entry, is_new] = load_addresses.try_emplace({load.statement, load.path});
    if (is_new)
        entry->second = sum_of_reference(checked(load.statement)->reference(), load.path);
    return entry->second;
}

bool dataflow::reads_at(const nested &load, const address_sum &address)
{
    const address_sum &read = address_read_by(load);
    return read.terms == address.terms && address.constant >= read.constant &&
           address.constant < read.constant + checked(load.statement)->place->fields.size;
}

/* In a loop that an optimizer has rotated, each turn's load is at the end of the turn before. */
bool dataflow::reads_before(const nested &load, const nested &atomic, const address_sum &address)
{
    const bool is_earlier = gimple_uid(load.outermost()) < gimple_uid(atomic.outermost());
    if (reads_at(load, address))
        return is_earlier;
    const class loop *cycle = gimple_bb(atomic.outermost())->loop_father;
    if (!loop_outer(cycle))
        return false;
    const bool is_inside = loop_contains(cycle, gimple_bb(load.outermost()));
    for (edge entry : cycle->header->preds)
        if (loop_contains(cycle, entry->src) == is_inside && is_inside != is_earlier &&
            reads_at(load, address_of_atomic(atomic.statement, atomic.path, entry)))
            return true;
    return false;
}

/* Whether the value gets into an atomic's operand only as in `min(*p, v)` for atomicMin, or
 * `*p | bit` for atomicOr. An out-of-date one then changes nothing that the atomic does. */
bool dataflow::only_anticipates(tree loaded, cuemu_atomic operation) const
{
    std::set<tree> seen = {loaded};
    for (std::vector<tree> pending = {loaded}; !pending.empty();) {
        tree value = pending.back();
        pending.pop_back();
        for (gimple *user : users_of(value)) {
            tree result = defined_by(user);
            if (!result || calls_atomic(user) || !seen.insert(result).second)
                continue;
            if (anticipates(user, operation)) {
                pending.push_back(result);
                continue;
            }
            for (const use &end : final_uses(result, reach::arithmetic))
                if (is_atomic_operand(end.statement, end.value))
                    return false;
        }
    }
    return true;
}

/* Whether an out-of-date value from the load does no harm, because the atomic has the last word. */
bool dataflow::is_precheck(const nested &load, const nested &atomic, const site &place) const
{
    if (checked(load.statement)->place->fields.flags & CUEMU_SITE_PLAIN_SPIN)
        return false;
    const bool stores = operation_of(atomic.statement) == CUEMU_ATOMIC_STORE;
    const cuemu_atomic operation = stores ? CUEMU_ATOMIC_EXCH : operation_of(atomic.statement);
    if (operation == CUEMU_ATOMIC_CAS || operation == CUEMU_ATOMIC_LOAD)
        return operation == CUEMU_ATOMIC_CAS;
    const bool drops_result = place.fields.flags & CUEMU_SITE_RESULT_UNUSED;
    if (is_counting(operation) && place.fields.flags & CUEMU_SITE_RESULT_INDEXES)
        return false;
    const bool is_anticipated = atomic.path.empty() && operation != CUEMU_ATOMIC_EXCH &&
                                !is_counting(operation) &&
                                only_anticipates(defined_by(load.outermost()), operation);
    for (const use &end : final_uses(defined_by(load.outermost()), reach::arithmetic)) {
        const bool is_operand = is_atomic_operand(end.statement, end.value) &&
                                !(end.statement == atomic.statement && is_anticipated);
        /* `if (v > *p) atomicExch(p, v)` can lose the maximum. */
        const bool loses_update =
            operation == CUEMU_ATOMIC_EXCH && compares_magnitudes(end.statement);
        if (is_operand || (drops_result && loses_update) ||
            ((drops_result || is_counting(operation)) && stores_value(end)))
            return false;
    }
    return !drops_result || !is_counting(operation);
}

void dataflow::flag_word_loads(tree function, const nested &atomic, const address_sum &address)
{
    call_path steps = atomic.path, path;
    steps.push_back(atomic.statement);
    for (gimple *step : steps) {
        for (nested load : loads_in(function, slicer_of(function).of_operands_and_guards(step))) {
            load.path.insert(load.path.begin(), path.begin(), path.end());
            cuemu_site &fields = checked(load.statement)->place->fields;
            if (reads_at(load, address) &&
                (fields.size == sizeof(uint32_t) || address_read_by(load).rounded))
                fields.flags |= CUEMU_SITE_ENCLOSING_WORD;
        }
        path.push_back(step);
        function = callee_of(step);
    }
}

/* For an atomic, or a call that makes some. */
void dataflow::flag_idioms_at(tree function, gimple *statement, call_sites &sites)
{
    const std::vector<nested> atomics = atomics_of(statement);
    if (atomics.empty())
        return;
    const slice inputs = slicer_of(function).of_operands_and_guards(statement);
    const std::vector<nested> loads = loads_in(function, inputs);
    for (const nested &atomic : atomics) {
        const address_sum address = address_of_atomic(atomic.statement, atomic.path);
        site &place = *sites.at(atomic.statement);
        for (const nested &load : loads) {
            if (!reads_before(load, atomic, address) || !is_precheck(load, atomic, place))
                continue;
            checked(load.statement)->place->fields.flags |= CUEMU_SITE_PRECHECK;
            site_for(function, load.outermost(), sites).fields.flags |= CUEMU_SITE_GUARDS_ATOMIC;
        }
        if (may_enclose(atomic.statement) && encloses_part(address, inputs)) {
            place.fields.flags |= CUEMU_SITE_ENCLOSING_WORD;
            flag_word_loads(function, atomic, address);
        }
    }
}

void dataflow::flag_atomic_idioms(call_sites &sites)
{
    for (tree function : functions)
        for (gimple *statement : statements_of(function))
            flag_idioms_at(function, statement, sites);
    for (tree function : functions)
        for (gimple *statement : statements_of(function))
            if (has_known_form(statement) &&
                sites.at(statement)->fields.flags & CUEMU_SITE_ENCLOSING_WORD)
                pass_meant_byte(function, statement);
}
