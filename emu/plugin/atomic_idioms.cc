/* The part of flow.h that finds two idioms around an atomic: a load that first checks whether it is
 * needed, and an atomic on the word that encloses a byte or a half.
 *
 * The load and the atomic may each be in a helper, so both are seen from every function above them.
 */
#include "flow.h"

#include "address_sum.h"
#include "prepare.h"

struct dataflow::nested {
    gimple *statement;
    call_path path;

    gimple *outermost() const { return path.empty() ? statement : path.front(); }
};

namespace
{

/* The number of paths grows with this as a power. */
const unsigned deepest_helper = 4;

enum atomic_argument { FORM_ARGUMENT = 1, ADDRESS_ARGUMENT, VALUE_ARGUMENT, EXPECTED_ARGUMENT };

bool is_atomic_call(const gimple *statement)
{
    return runtime_name(statement) == "atomic" &&
           tree_fits_uhwi_p(gimple_call_arg(statement, FORM_ARGUMENT));
}

cuemu_atomic operation_of(const gimple *atomic)
{
    return cuemu_atomic(tree_to_uhwi(gimple_call_arg(atomic, FORM_ARGUMENT)) & 0xff);
}

bool is_counting(cuemu_atomic operation)
{
    return operation == CUEMU_ATOMIC_ADD || operation == CUEMU_ATOMIC_SUB ||
           operation == CUEMU_ATOMIC_INC || operation == CUEMU_ATOMIC_DEC ||
           operation == CUEMU_ATOMIC_XOR;
}

/* Whether it picks a byte or a half: by the low bits of a pointer, or, if the address has a divided
 * index, in any way. */
bool selects_part(const gimple *statement, const address_sum &address)
{
    tree source = low_bits_taken_by(statement);
    if (!address.is_divided_index)
        return source && POINTER_TYPE_P(TREE_TYPE(source));
    if (source)
        return sum_of_pointer(source, {}).terms == sum_of_pointer(address.rounded, {}).terms;
    return is_gimple_assign(statement) && gimple_assign_rhs_code(statement) == LSHIFT_EXPR &&
           !CONSTANT_CLASS_P(gimple_assign_rhs2(statement));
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
void pass_meant_byte(tree function, gimple *atomic, const address_sum &address)
{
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

void dataflow::find_atomics(const nested &at, const std::set<tree> &holders,
                            std::vector<nested> &found) const
{
    if (is_atomic_call(at.statement))
        found.push_back(at);
    if (!holders.count(callee_of(at.statement)) || at.path.size() == deepest_helper)
        return;
    call_path path = at.path;
    path.push_back(at.statement);
    for (gimple *statement : statements_of(callee_of(at.statement)))
        find_atomics({statement, path}, holders, found);
}

void dataflow::find_loads(tree function, const slice &members, const call_path &path,
                          std::vector<nested> &found)
{
    for (gimple *statement : slicer_of(function).statements) {
        if (!members.count(statement))
            continue;
        if (checked(statement) && !checked(statement)->is_store)
            found.push_back({statement, path});
        tree callee = callee_of(statement);
        if (!callee || path.size() >= deepest_helper)
            continue;
        call_path deeper = path;
        deeper.push_back(statement);
        find_loads(callee, slicer_of(callee).of_result(), deeper, found);
    }
}

/* Those that read this address and influence the statement, which is in the function. */
std::vector<dataflow::nested> dataflow::loads_leading_to(tree function, const nested &user,
                                                         const address_sum &address)
{
    std::vector<nested> loads;
    find_loads(function, slicer_of(function).of_operands_and_guards(user.statement), user.path,
               loads);
    const auto reads_elsewhere = [&](const nested &load) {
        const memory_access &access = *checked(load.statement);
        const address_sum read = sum_of_reference(access.reference(), load.path);
        return read.terms != address.terms || address.constant < read.constant ||
               address.constant >= read.constant + access.place->fields.size;
    };
    loads.erase(std::remove_if(loads.begin(), loads.end(), reads_elsewhere), loads.end());
    return loads;
}

/* Whether an out-of-date value from the load does no harm, because the atomic has the last word. */
bool dataflow::is_precheck(const nested &load, const nested &atomic, const site &place) const
{
    if (gimple_uid(load.outermost()) >= gimple_uid(atomic.outermost()) ||
        checked(load.statement)->place->fields.flags & CUEMU_SITE_PLAIN_SPIN)
        return false;
    const cuemu_atomic operation = operation_of(atomic.statement);
    if (operation == CUEMU_ATOMIC_CAS)
        return true;
    const bool drops_result = place.fields.flags & CUEMU_SITE_RESULT_UNUSED;
    if (is_counting(operation) && place.fields.flags & CUEMU_SITE_RESULT_INDEXES)
        return false;
    for (const use &end : final_uses(defined_by(load.outermost()), reach::arithmetic)) {
        const bool is_operand = runtime_name(end.statement) == "atomic" &&
                                gimple_call_arg(end.statement, VALUE_ARGUMENT) == end.value;
        /* `if (v > *p) atomicExch(p, v)` can lose the maximum. */
        const bool loses_update =
            operation == CUEMU_ATOMIC_EXCH && compares_magnitudes(end.statement);
        if (is_operand || (drops_result && loses_update) ||
            ((drops_result || is_counting(operation)) && stores_value(end)))
            return false;
    }
    return !drops_result || !is_counting(operation);
}

bool dataflow::encloses_part(tree function, const nested &atomic, const address_sum &address)
{
    if (address.rounded && !address.is_divided_index)
        return true;
    const slice inputs = slicer_of(function).of_operands_and_guards(atomic.outermost());
    return std::any_of(inputs.begin(), inputs.end(),
                       [&](const auto &input) { return selects_part(input.first, address); });
}

void dataflow::flag_word_loads(tree function, const nested &atomic, const address_sum &address)
{
    call_path steps = atomic.path, path;
    steps.push_back(atomic.statement);
    for (gimple *step : steps) {
        for (const nested &load : loads_leading_to(function, {step, path}, address)) {
            const memory_access &access = *checked(load.statement);
            if (access.place->fields.size == sizeof(uint32_t) ||
                sum_of_reference(access.reference(), load.path).rounded)
                access.place->fields.flags |= CUEMU_SITE_ENCLOSING_WORD;
        }
        path.push_back(step);
        function = callee_of(step);
    }
}

/* Returns whether the atomic is on an enclosing word. */
bool dataflow::flag_idioms_of(tree function, const nested &atomic, call_sites &sites)
{
    const address_sum address =
        sum_of_pointer(gimple_call_arg(atomic.statement, ADDRESS_ARGUMENT), atomic.path);
    site &place = *sites.at(atomic.statement);
    for (const nested &load : loads_leading_to(function, {atomic.outermost(), {}}, address)) {
        cuemu_site &fields = checked(load.statement)->place->fields;
        if (is_precheck(load, atomic, place)) {
            fields.flags |= CUEMU_SITE_PRECHECK;
            site_for(function, load.outermost(), sites).fields.flags |= CUEMU_SITE_GUARDS_ATOMIC;
        }
    }
    if (!encloses_part(function, atomic, address))
        return false;
    place.fields.flags |= CUEMU_SITE_ENCLOSING_WORD;
    flag_word_loads(function, atomic, address);
    return true;
}

void dataflow::flag_atomic_idioms(call_sites &sites)
{
    const std::set<tree> holders = functions_reaching(is_atomic_call);
    std::vector<std::pair<tree, gimple *>> on_words;
    for (tree function : functions) {
        std::vector<nested> atomics;
        if (holders.count(function))
            for (gimple *statement : statements_of(function))
                find_atomics({statement, {}}, holders, atomics);
        for (const nested &atomic : atomics)
            if (flag_idioms_of(function, atomic, sites) && atomic.path.empty())
                on_words.emplace_back(function, atomic.statement);
    }
    for (auto [function, atomic] : on_words)
        pass_meant_byte(function, atomic,
                        sum_of_pointer(gimple_call_arg(atomic, ADDRESS_ARGUMENT), {}));
}
