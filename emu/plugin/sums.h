/* sums.h - following the sums of tensor-core products, which are locals and have no shadow.
 *
 * Before a product: in a function that can reach one, floats, arrays and structs start as a pattern
 * instead of zeros, which the product then recognizes.
 *
 * After a wgmma: each result carries the product's ticket through copies and phis, and a use asks
 * whether that ticket is still in flight. Where results are stored in a local, the emulator
 * remembers the ticket, and gives it to what is loaded from there, in whichever function.
 */
#ifndef CUEMU_PLUGIN_SUMS_H
#define CUEMU_PLUGIN_SUMS_H

#include "reach.h"

class sums_plan
{
public:
    /* The code must be prepared. */
    explicit sums_plan(const device_code &code);

    /* For the current function, before its addresses are translated. */
    void rewrite(const std::vector<gimple *> &statements) const;

private:
    std::set<tree> multiplying; /* functions that can reach a product */
    std::set<tree> watched;     /* those that can run while a wgmma is in flight */
    bool has_integer_sums = false;
};

#endif
