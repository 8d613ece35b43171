#include "runtime/state/error_text.h"

#include "base/alloc.h"

static const struct row {
    cudaError_t code;
    const char *name, *string;
} rows[] = {
#define CUEMU_ERROR(name, number, string) {name, #name, string},
#include <cuemu/runtime/errors.h>
#undef CUEMU_ERROR
};

static const struct row *row_of(cudaError_t code)
{
    static const struct row unknown = {cudaErrorUnknown, "unrecognized error code",
                                       "unrecognized error code"};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].code == code)
            return &rows[i];
    return &unknown;
}

const char *error_text_name(cudaError_t error)
{
    return row_of(error)->name;
}

const char *error_text_message(cudaError_t error)
{
    return row_of(error)->string;
}
