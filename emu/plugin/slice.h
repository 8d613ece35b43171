/* slice.h - backward slices: the statements of one function that can influence a given one.
 *
 * Influence passes through values, through memory as storage.h sees it, and through branches. A
 * call is taken to depend on all its arguments. An assertion is taken to hold, so it decides
 * nothing.
 */
#ifndef CUEMU_PLUGIN_SLICE_H
#define CUEMU_PLUGIN_SLICE_H

#include "storage.h"

/* How a statement of a slice has its influence. A call can have both. */
enum influence : unsigned { BY_RESULT = 1, BY_CALLEE_STORE = 2 };

using slice = std::map<gimple *, unsigned>;

class slicer
{
public:
    /* This unit must have the function's code. */
    explicit slicer(tree function);

    /* The seeds and all that influences them. Nothing is followed beyond a loop that is given. */
    slice from(const slice &seeds, const class loop *within = nullptr) const;

    slice of_result() const;
    slice of_outward_writes() const;

    /* The branches that can leave the loop. */
    slice exits_of(const class loop *cycle) const;

    /* What decides whether the statement runs, and with which operands. Of memory, this follows
     * only the locals. */
    slice of_operands_and_guards(gimple *statement) const;

    const std::vector<gimple *> statements;
    const function_storage &memory;

private:
    slice closure_of(const slice &seeds, const class loop *within, bool only_locals) const;
    void find_controllers();
    slice direct_inputs(gimple *statement) const;
    void add_controllers(basic_block block, slice &inputs) const;

    std::multimap<basic_block, gimple *> controllers;
};

#endif
