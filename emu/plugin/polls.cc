/* The part of flow.h that tells which volatile loads are polls.
 *
 * A helper's load may be a poll for one caller and not for another. So each function is judged
 * alone, its volatile loads and its calls alike, and the emulator follows the flags up the calls in
 * progress.
 */
#include "flow.h"

#include "atomic_form.h"
#include "library.h"
#include "prepare.h"

namespace
{

/* Whether it runs device code that this unit cannot see. */
bool is_opaque_call(const gimple *statement)
{
    if (!is_gimple_call(statement) || gimple_call_internal_p(statement))
        return false;
    tree callee = gimple_call_fndecl(statement);
    return !callee || (!body_of(callee) && library_role_of(callee) == library_role::none);
}

/* The root of what a load reads, or of the first pointer that a call is given. */
tree root_read_by(const gimple *reader, const function_storage &memory)
{
    if (!is_gimple_call(reader))
        return memory.named_by(gimple_assign_rhs1(reader)).root;
    for (unsigned i = 0; i < gimple_call_num_args(reader); i++)
        if (may_be_address(gimple_call_arg(reader, i)))
            return memory.pointed_to(gimple_call_arg(reader, i)).root;
    return gimple_call_fndecl(reader);
}

uint32_t flags_for(const slice &members, gimple *statement, uint32_t flag)
{
    const auto found = members.find(statement);
    const unsigned how = found == members.end() ? 0 : found->second;
    return (how & BY_RESULT ? flag : 0) |
           (how & BY_CALLEE_STORE ? flag << CUEMU_SITE_EFFECT_SHIFT : 0);
}

/* The read that primes a loop, as in `v = *p; while (!v) v = *p;`, counts as part of it. */
void mark_loop(const slicer &function, const class loop *cycle,
               std::map<gimple *, uint32_t> &readers)
{
    const slice exits = function.exits_of(cycle);
    const slice inside = function.from(exits, cycle);
    std::vector<gimple *> polls;
    for (auto &[reader, flags] : readers) {
        flags |= flags_for(inside, reader, CUEMU_SITE_ENDS_LOOP);
        if (inside.count(reader))
            polls.push_back(reader);
    }
    const slice all = polls.empty() ? slice() : function.from(exits);
    for (auto &[reader, flags] : readers)
        for (const gimple *poll : polls)
            if (!loop_contains(cycle, gimple_bb(reader)) && gimple_uid(reader) < gimple_uid(poll) &&
                root_read_by(reader, function.memory) == root_read_by(poll, function.memory))
                flags |= flags_for(all, reader, CUEMU_SITE_ENDS_LOOP);
}

} // namespace

bool dataflow::is_volatile_load(const gimple *statement) const
{
    const memory_access *access = checked(statement);
    return access && !access->is_store && access->place->fields.flags & CUEMU_SITE_VOLATILE;
}

void dataflow::flag_polls(call_sites &sites)
{
    const auto is_source = [&](const gimple *statement) {
        return is_volatile_load(statement) || is_opaque_call(statement);
    };
    const std::set<tree> sources = functions_reaching(is_source);
    for (tree function : functions) {
        if (!sources.count(function))
            continue;
        const slicer &slices = slicer_of(function);
        const slice returned = slices.of_result(), stored = slices.of_outward_writes();
        std::map<gimple *, uint32_t> readers;
        std::set<const class loop *> loops;
        for (gimple *statement : slices.statements) {
            if (!is_source(statement) && !sources.count(callee_of(statement)))
                continue;
            readers[statement] = flags_for(returned, statement, CUEMU_SITE_RETURNED) |
                                 flags_for(stored, statement, CUEMU_SITE_STORED);
            for (class loop *cycle = gimple_bb(statement)->loop_father; loop_outer(cycle);
                 cycle = loop_outer(cycle))
                loops.insert(cycle);
        }
        for (const class loop *cycle : loops)
            mark_loop(slices, cycle, readers);
        for (gimple *statement : slices.statements)
            if (readers.count(statement) && readers[statement])
                flag_reader(function, statement, readers[statement], sites);
    }
}

void dataflow::flag_reader(tree function, gimple *statement, uint32_t flags,
                           call_sites &sites) const
{
    const bool may_wait =
        is_volatile_load(statement) && flags & (CUEMU_SITE_ENDS_LOOP | CUEMU_SITE_RETURNED);
    site_for(function, statement, sites).fields.flags |= flags | (may_wait ? CUEMU_SITE_POLL : 0);
}

uint32_t dataflow::traits_of_reads(tree function, const call_sites &sites) const
{
    uint32_t traits = 0;
    for (gimple *statement : statements_of(function)) {
        if (is_volatile_load(statement))
            traits |= CUEMU_TRAIT_READS_FLAGS;
        else if (calls_atomic(statement))
            traits |= traits_of_reading(
                statement, sites.count(statement) ? sites.at(statement)->fields.flags : 0);
    }
    return traits;
}
