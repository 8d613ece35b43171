/* address.h - the layout of device addresses, and the ones that modules' variables are given.
 *
 * The range from ADDRESS_LOW to ADDRESS_HIGH is one that Linux and AddressSanitizer leave alone.
 * It is cut into arenas of equal slots, and an object sits well inside a slot or a run of them.
 * Variables' addresses belong to the process, since compiled code reads them from its descriptors.
 */
#ifndef CUEMU_MEMORY_ADDRESS_H
#define CUEMU_MEMORY_ADDRESS_H

#include "memory/shared_address.h"

#include <cuemu/abi.h>
#include <stdbool.h>

#define ADDRESS_LOW ((uint64_t)0x1f00 << 32)
#define ADDRESS_FINE ADDRESS_LOW                   /* 1 MiB slots, for the device heap */
#define ADDRESS_VARIABLES ((uint64_t)0x2000 << 32) /* 64 MiB slots */
#define ADDRESS_WIDE ((uint64_t)0x2800 << 32)      /* 128 GiB slots, which no int index can leave */
#define ADDRESS_DENSE ((uint64_t)0x4000 << 32)     /* 64 MiB slots, when the wide ones are used */
#define ADDRESS_HIGH ((uint64_t)0x5000 << 32)

enum { SLOT_SHIFT = CUEMU_WINDOW_SHIFT, SLOT_MARGIN = 1 << (SLOT_SHIFT - 2) };

/* Variables start half way through the windows, to share none with the first buffers. */
#define ADDRESS_DYNAMIC_SHARED                                                                     \
    (ADDRESS_VARIABLES + ((uint64_t)(CUEMU_WINDOW_COUNT / 2) << SLOT_SHIFT) + SLOT_MARGIN)

static inline void *address_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

/* Sets variable->address. False if there is no room. Callers serialize these two. */
bool address_assign(struct cuemu_variable *variable);
void address_release(const struct cuemu_variable *variable);

struct variable_slot {
    const struct cuemu_variable *variable;
    uint64_t serial; /* differs between variables that have had the same address */
};

/* The static variable in whose slots the address lies, or NULL. */
const struct variable_slot *address_variable(uint64_t address);

/* The static variable whose image holds this real address or ends at it, or NULL. */
const struct cuemu_variable *address_image_owner(uint64_t real);

/* A local's address says all that a check needs, so nothing is registered when a function starts:
 *
 *     bit 62 | depth in the stack: 20 bits | which variable: 18 bits | position: 24 bits
 *
 * Variable numbers are scattered and mixed with the owning thread's, so that neither an overrun
 * that carries into them nor another thread names a variable. A const parameter is not mixed, since
 * all threads may use the address of a __grid_constant__ parameter: those have the upper half of
 * the numbers. The position keeps the real address's low bits.
 */
enum {
    LOCAL_TAG_SHIFT = 62,
    LOCAL_DEPTH_SHIFT = 42,
    LOCAL_ID_SHIFT = 24,
    LOCAL_ID_COUNT = 1 << 18,
    LOCAL_ID_UNMIXED = LOCAL_ID_COUNT / 2,
    LOCAL_ORIGIN = 1 << 23,
    LOCAL_LOW_BITS = 63,
};

extern const struct cuemu_variable *address_locals[LOCAL_ID_COUNT];

struct local {
    const struct cuemu_variable *variable; /* NULL if the address names none */
    uintptr_t real;                        /* of the variable's first byte */
    int64_t offset;
};

static inline bool address_is_local(uint64_t address)
{
    return address >> LOCAL_TAG_SHIFT == 1;
}

static inline uint64_t address_of_local(const struct cuemu_variable *variable, uintptr_t real,
                                        uintptr_t stack_top, unsigned owner)
{
    const uint64_t mixed = variable->flags & CUEMU_VARIABLE_CONST ? 0 : owner;
    return (variable->address ^ mixed << LOCAL_ID_SHIFT) +
           ((stack_top - real) << LOCAL_DEPTH_SHIFT) + (real & LOCAL_LOW_BITS);
}

static inline struct local address_decode_local(uint64_t address, uintptr_t stack_top,
                                                unsigned owner)
{
    const uintptr_t real = stack_top - (address << 2 >> (LOCAL_DEPTH_SHIFT + 2));
    const int64_t position = (int64_t)(address & ((1 << LOCAL_ID_SHIFT) - 1));
    const uint64_t id = address >> LOCAL_ID_SHIFT;
    const struct cuemu_variable *const variable =
        address_locals[(id & LOCAL_ID_UNMIXED ? id : id ^ owner) % LOCAL_ID_COUNT];
    return (struct local){.variable = variable,
                          .real = real,
                          .offset = position - LOCAL_ORIGIN - (int64_t)(real & LOCAL_LOW_BITS)};
}

#endif
