/* flow.h - what becomes of the values that accesses and atomics read.
 *
 * The answers are the dataflow flags of cuemu_site, by which the race and initialization checks
 * tell an idiom from a bug. Values are followed through locals and through the unit's own calls.
 */
#ifndef CUEMU_PLUGIN_FLOW_H
#define CUEMU_PLUGIN_FLOW_H

#include "access.h"
#include "address_sum.h"
#include "calls.h"
#include "slice.h"

class dataflow
{
public:
    /* For the current function, before it is rewritten. */
    void add_function(const std::vector<gimple *> &statements,
                      const std::vector<memory_access> &found);

    /* Once every function is added. Adds a site for each call of device code that gets flags. */
    void set_flags(call_sites &sites);

    /* After that: the traits that the function's own volatile loads and atomics give. */
    uint32_t traits_of_reads(tree function, const call_sites &sites) const;

private:
    /* How far a value may change and still count as the same. */
    enum class reach { same_bits, masked_bits, arithmetic, influence };
    struct use {
        gimple *statement;
        tree value;
    };
    class walk;

    static tree parameter_of(tree function, unsigned index);
    static tree callee_of(const gimple *statement);  /* null unless this unit has its code */
    static tree defined_by(const gimple *statement); /* the register or the local */
    std::set<tree> functions_reaching(const std::function<bool(const gimple *)> &is_wanted) const;
    const slicer &slicer_of(tree function);
    site &site_for(tree function, gimple *statement, call_sites &sites) const;
    std::vector<use> final_uses(tree value, reach how) const;
    std::vector<gimple *> users_of(tree value) const;
    const memory_access *checked(const gimple *statement) const;

    bool decides_loop_exit(tree value) const;
    bool stores_value(const use &end) const;
    bool flag_seeds(gimple *source, std::set<gimple *> &seen, call_sites &sites) const;
    bool is_plain_spin(const memory_access &load) const;
    bool is_invariant(tree value, const class loop *cycle, unsigned depth) const;
    bool is_update(const memory_access &store) const;
    bool find_copies(tree value, const memory_access &load, std::vector<site *> &stores) const;
    bool is_via_argument(const memory_access &load) const;
    void flag_load(const memory_access &load, call_sites &sites) const;
    uint32_t flags_of_atomic(const gimple *atomic) const;

    /* In polls.cc. */
    bool is_volatile_load(const gimple *statement) const;
    void flag_reader(tree function, gimple *statement, uint32_t flags, call_sites &sites) const;
    void flag_polls(call_sites &sites);

    /* In atomic_idioms.cc. */
    struct nested {
        gimple *statement;
        call_path path;
        gimple *outermost() const { return path.empty() ? statement : path.front(); }
    };
    static void add_behind(gimple *call, const std::vector<nested> &inside,
                           std::vector<nested> &found);
    std::vector<nested> atomics_of(gimple *statement);
    std::vector<nested> loads_in(tree function, const slice &members);
    const address_sum &address_read_by(const nested &load);
    bool reads_at(const nested &load, const address_sum &address);
    bool reads_before(const nested &load, const nested &atomic, const address_sum &address);
    bool only_anticipates(tree loaded, cuemu_atomic operation) const;
    bool is_precheck(const nested &load, const nested &atomic, const site &place) const;
    void flag_word_loads(tree function, const nested &atomic, const address_sum &address);
    void flag_idioms_at(tree function, gimple *statement, call_sites &sites);
    void flag_atomic_idioms(call_sites &sites);

    /* In used_bytes.cc. An object is a local, or a pointer parameter standing for its target. */
    bool always_reaches(basic_block from, const gimple *statement) const;
    bool callee_surely_uses(const gimple *call, tree value, unsigned depth) const;
    bool copy_is_surely_used(const gimple *copy, unsigned depth) const;
    bool is_surely_used(tree value, basic_block from, unsigned depth) const;
    uint64_t bytes_used_after(gimple *copy, unsigned depth) const;
    uint64_t bytes_used(tree object, gimple_stmt_iterator from, unsigned depth) const;
    uint64_t bytes_read(gimple *assignment, tree object, unsigned depth) const;
    uint64_t bytes_passed(gimple *call, tree object, unsigned depth) const;

    std::vector<tree> functions;
    std::map<tree, slicer> slicers;
    std::map<tree, std::vector<nested>> wrapped_atomics, returned_loads; /* by function */
    std::map<std::pair<gimple *, call_path>, address_sum> load_addresses;
    std::map<const gimple *, memory_access> accesses;
    std::map<tree, std::vector<gimple *>> readers, writers; /* of locals that are in memory */
    std::map<tree, std::vector<gimple *>> callers;
    std::map<const gimple *, tree> function_of; /* calls, returns and checked accesses */
    std::map<basic_block, basic_block> post_dominator;
    std::map<const class loop *, std::vector<gimple *>> loop_statements;
};

#endif
