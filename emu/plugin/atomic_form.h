/* atomic_form.h - what a call of cuemu_rt_atomic or cuemu_rt_wide_atomic says that it does. */
#ifndef CUEMU_PLUGIN_ATOMIC_FORM_H
#define CUEMU_PLUGIN_ATOMIC_FORM_H

#include "emit.h"

enum atomic_argument { FORM_ARGUMENT = 1, ADDRESS_ARGUMENT, VALUE_ARGUMENT, EXPECTED_ARGUMENT };

bool calls_atomic(const gimple *statement);

/* A header works out a form from its caller's constants. This folds each such form in the function
 * to a number, and refuses an order that the operation cannot have. Returns the traits that the
 * forms give. */
uint32_t settle_atomic_forms(tree function);

bool has_known_form(const gimple *statement); /* it is an atomic, and its form is a number */
cuemu_atomic operation_of(const gimple *atomic);

/* The traits that an atomic gives by what it reads, once its site has all its flags. */
uint32_t traits_of_reading(const gimple *atomic, uint32_t site_flags);

/* The flags of an atomic's site that follow from its form. */
uint32_t flags_of_form(const gimple *atomic);

#endif
