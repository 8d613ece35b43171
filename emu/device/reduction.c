#include "device/reduction.h"

#include "device/atomic_operation.h"
#include "module/tensor_map.h"

#include <string.h>

#define OPERATION(name) (1U << CUEMU_ATOMIC_##name)

enum {
    SUMS = OPERATION(ADD),
    EXTREMES = OPERATION(MIN) | OPERATION(MAX),
    LOGIC = OPERATION(AND) | OPERATION(OR) | OPERATION(XOR),
};

static const struct {
    unsigned operations;
    enum cuemu_type type;
    bool is_as_global; /* an atomic there flushes subnormal floats, and keeps a double's NaN */
} elements[CUEMU_ELEMENT_COUNT] = {
    [CUEMU_ELEMENT_U32] = {SUMS | EXTREMES | LOGIC | OPERATION(INC) | OPERATION(DEC),
                           CUEMU_TYPE_U32, false},
    [CUEMU_ELEMENT_S32] = {SUMS | EXTREMES | LOGIC, CUEMU_TYPE_I32, false},
    [CUEMU_ELEMENT_U64] = {SUMS | EXTREMES | LOGIC, CUEMU_TYPE_U64, false},
    [CUEMU_ELEMENT_S64] = {EXTREMES, CUEMU_TYPE_I64, false},
    [CUEMU_ELEMENT_F16] = {SUMS | EXTREMES, CUEMU_TYPE_F16, false},
    [CUEMU_ELEMENT_BF16] = {SUMS | EXTREMES, CUEMU_TYPE_BF16, false},
    [CUEMU_ELEMENT_F32] = {SUMS, CUEMU_TYPE_F32, false},
    [CUEMU_ELEMENT_F32_FTZ] = {SUMS, CUEMU_TYPE_F32, true},
    [CUEMU_ELEMENT_TF32] = {SUMS, CUEMU_TYPE_F32, false},
    [CUEMU_ELEMENT_TF32_FTZ] = {SUMS, CUEMU_TYPE_F32, true},
    [CUEMU_ELEMENT_F64] = {SUMS, CUEMU_TYPE_F64, true},
};

bool reduction_exists(struct reduction reduction)
{
    return elements[reduction.element].operations >> reduction.operation & 1;
}

void reduction_apply(struct reduction reduction, unsigned char *to, const unsigned char *from,
                     uint64_t size)
{
    const struct operation operation = {.atomic = reduction.operation,
                                        .type = elements[reduction.element].type,
                                        .size = tensor_element_bytes(reduction.element),
                                        .is_shared = !elements[reduction.element].is_as_global};
    for (uint64_t at = 0; at < size; at += operation.size) {
        const uint64_t result = atomic_apply(&operation, atomic_read(to + at, operation.size),
                                             atomic_read(from + at, operation.size), 0);
        memcpy(to + at, &result, operation.size);
    }
}
