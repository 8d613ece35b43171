#include "job/ptx_argument.h"

#include "base/alloc.h"
#include "base/file.h"
#include "data/file.h"
#include "job/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OR_PROTOTYPE "; or give the kernel's source with --prototype FILE"

bool ptx_argument_may_be_pointer(const struct type *type)
{
    return type->kind == TYPE_INTEGER && type->size == sizeof(void *);
}

/* A file that is missing gets the usual error later. */
static bool says_its_type(const char *text)
{
    return *text == '(' || *text == '&' || strcasecmp(text, "null") == 0 ||
           strcmp(text, "nullptr") == 0 ||
           (*text == '@' && (data_has_own_type(text + 1) || !data_exists(text + 1)));
}

static const struct type *integer_type(uint64_t size, bool is_signed)
{
    char name[32];
    snprintf(name, sizeof name, "%sint%" PRIu64 "_t", is_signed ? "" : "u", 8 * size);
    return type_builtin(name);
}

static bool is_written_as_float(const char *text)
{
    const bool is_hexadecimal = strpbrk(text, "xX") != NULL;
    return strpbrk(text, is_hexadecimal ? ".pP" : ".nNfF") && strcmp(text, "false") != 0;
}

static bool choose_for_number(const struct type **type, const char *text, long double value,
                              struct error *error)
{
    static const char *const floats[] = {[2] = "half", [4] = "float", [8] = "double"};
    const uint64_t size = (*type)->size;
    const bool is_bits = (*type)->name[1] == 'b', is_half = (*type)->name[1] == 'f';
    if (is_half || (is_bits && size >= sizeof(float) && is_written_as_float(text))) {
        *type = type_builtin(floats[size]);
        return true;
    }
    if (size == sizeof(float) && value != truncl(value))
        return FAIL(error,
                    "the parameter is %s, an integer; to pass a float's bits, write (float)%s",
                    (*type)->name, text);
    *type = integer_type(size, value < 0 || (*type)->is_signed);
    return true;
}

static bool choose_by_cast(const struct type **type, const char **text, struct error *error)
{
    const size_t length = strcspn(*text + 1, ")");
    char *const name = alloc_format("%.*s", (int)length, *text + 1);
    const struct type *const cast = (*text)[length + 1] ? type_builtin(name) : NULL;
    const bool fits = cast && cast->size == (*type)->size;
    if (fits) {
        *type = cast;
        *text += length + 2;
    } else {
        error_set(error,
                  "the parameter is %s, so it takes one number, of a type that has %" PRIu64
                  " bytes, and not '%.60s'",
                  (*type)->name, (*type)->size, name);
    }
    free(name);
    return fits;
}

/* What is aligned beyond a byte holds wider numbers, so that 1,2,3 would be misread as bytes. */
static bool check_bytes(uint32_t alignment, const char *text, struct error *error)
{
    text += strspn(text, " ");
    const bool is_clear = *text == '(' || text_starts_with(text, "zeros:") ||
                          (*text == '@' && text_ends_with(text, ".bin"));
    return is_clear || alignment == 1 ||
           FAIL(error,
                "PTX declares it as bytes; put the type first, as in '(float)%.60s'" OR_PROTOTYPE,
                text);
}

bool ptx_argument_check_variable(const struct cuemu_variable *variable, const char *text,
                                 struct error *error)
{
    return !file_has_extension(variable->file, ".ptx") || variable->element_size != 1 ||
           check_bytes(variable->alignment, text, error);
}

bool ptx_argument_choose_type(const struct type **type, const char **text, struct error *error)
{
    long double value;
    *text += strspn(*text, " ");
    if ((*type)->kind == TYPE_STRUCT)
        return text_starts_with(*text, "{bytes=") || check_bytes((*type)->alignment, *text, error);
    if ((*type)->kind == TYPE_INTEGER && scalar_parse(SCALAR_I64, *text, &value))
        return choose_for_number(type, *text, value, error);
    if (!ptx_argument_may_be_pointer(*type))
        return **text != '(' || choose_by_cast(type, text, error);
    *type = type_pointer_to(type_builtin("void"));
    if (says_its_type(*text))
        return true;
    if (**text != '@' && !value_is_generator(*text) && !strpbrk(*text, ",{["))
        return FAIL(error, "it is no number, and no buffer such as (float)zeros:4 or @FILE.npy");
    return FAIL(error,
                "PTX does not say what the pointer points to%s; put the type first, as in "
                "'(float)%.60s'" OR_PROTOTYPE,
                **text == '@' ? ", and nor does this kind of file" : "", *text);
}
