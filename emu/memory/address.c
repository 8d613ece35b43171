#include "memory/address.h"

enum {
    VARIABLE_SLOTS = (ADDRESS_WIDE - ADDRESS_VARIABLES) >> SLOT_SHIFT,
    FIRST_SLOT = ((ADDRESS_DYNAMIC_SHARED - ADDRESS_VARIABLES) >> SLOT_SHIFT) + 1,
    LOCAL_SCATTER = 37, /* odd, so that multiplying by it permutes the numbers */
};

const struct cuemu_variable *address_locals[LOCAL_ID_COUNT];
static struct variable_slot slots[VARIABLE_SLOTS];
static size_t slots_used;
static uint64_t next_serial;

/* Nothing below these is free. */
static size_t first_free_slot = FIRST_SLOT;
static size_t first_free_local[2]; /* in each half of the numbers */

static size_t slots_for(const struct cuemu_variable *variable)
{
    return ((variable->size + 2 * (uint64_t)SLOT_MARGIN) >> SLOT_SHIFT) + 1;
}

static bool assign_local(struct cuemu_variable *variable)
{
    const uint64_t half = variable->flags & CUEMU_VARIABLE_CONST ? LOCAL_ID_UNMIXED : 0;
    for (size_t *first = &first_free_local[half != 0]; *first < LOCAL_ID_UNMIXED; ++*first) {
        const uint64_t id = half + *first * LOCAL_SCATTER % LOCAL_ID_UNMIXED;
        if (!address_locals[id]) {
            address_locals[id] = variable;
            variable->address =
                (uint64_t)1 << LOCAL_TAG_SHIFT | id << LOCAL_ID_SHIFT | LOCAL_ORIGIN;
            return true;
        }
    }
    return false;
}

static bool assign_static(struct cuemu_variable *variable)
{
    while (first_free_slot < VARIABLE_SLOTS && slots[first_free_slot].variable)
        first_free_slot++;
    const size_t needed = slots_for(variable);
    size_t run = 0;
    for (size_t at = first_free_slot; at < VARIABLE_SLOTS; at++) {
        run = slots[at].variable ? 0 : run + 1;
        if (run < needed)
            continue;
        const size_t first = at + 1 - needed;
        next_serial++;
        slots_used = at >= slots_used ? at + 1 : slots_used;
        for (size_t i = first; i <= at; i++)
            slots[i] = (struct variable_slot){.variable = variable, .serial = next_serial};
        variable->address = ADDRESS_VARIABLES + ((uint64_t)first << SLOT_SHIFT) + SLOT_MARGIN;
        return true;
    }
    return false;
}

bool address_assign(struct cuemu_variable *variable)
{
    if (variable->storage == CUEMU_STORAGE_DYNAMIC_SHARED) {
        variable->address = ADDRESS_DYNAMIC_SHARED;
        return true;
    }
    return variable->storage == CUEMU_STORAGE_LOCAL ? assign_local(variable)
                                                    : assign_static(variable);
}

void address_release(const struct cuemu_variable *variable)
{
    if (address_is_local(variable->address)) {
        address_locals[(variable->address >> LOCAL_ID_SHIFT) % LOCAL_ID_COUNT] = NULL;
        first_free_local[0] = first_free_local[1] = 0;
        return;
    }
    const struct variable_slot *const slot = address_variable(variable->address);
    if (!slot || slot->variable != variable)
        return;
    for (size_t i = 0; i < slots_for(variable); i++)
        slots[slot - slots + i].variable = NULL;
    first_free_slot = FIRST_SLOT;
}

const struct variable_slot *address_variable(uint64_t address)
{
    const uint64_t index = (address - ADDRESS_VARIABLES) >> SLOT_SHIFT;
    return index < VARIABLE_SLOTS && slots[index].variable ? &slots[index] : NULL;
}

const struct cuemu_variable *address_image_owner(uint64_t real)
{
    const struct cuemu_variable *ends_there = NULL;
    for (size_t i = FIRST_SLOT; i < slots_used; i++) {
        const struct cuemu_variable *const variable = slots[i].variable;
        if (!variable || !variable->image)
            continue;
        const uint64_t offset = real - (uintptr_t)variable->image;
        if (offset < variable->size)
            return variable;
        if (offset == variable->size)
            ends_there = variable;
    }
    return ends_there;
}
