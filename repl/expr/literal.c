/* literal.c - numbers and character constants, typed as C types them. */
#include "repl/expr/syntax.h"

#include "symbols/value.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool parse_character(const char **text, struct value *value, struct error *error)
{
    static const char letters[] = "abfnrtv\\'\"", meanings[] = "\a\b\f\n\r\t\v\\'\"";
    const char *at = *text + 1;
    unsigned long code = (unsigned char)*at;
    if (*at == '\\' && at[1] && strchr(letters, at[1])) {
        code = (unsigned char)meanings[strchr(letters, at[1]) - letters];
        at += 2;
    } else if (*at == '\\') {
        char *end;
        code = at[1] == 'x' ? strtoul(at + 2, &end, 16) : strtoul(at + 1, &end, 8);
        at = end;
    } else if (*at) {
        at++;
    }
    if (*at != '\'' || code > 0xff)
        return FAIL(error, "invalid character constant");
    *text = at + 1;
    *value = value_of_integer(basic_types()->character, code);
    return true;
}

static const struct type *integer_type(uint64_t number, bool decimal, bool is_unsigned, bool wide)
{
    const struct basic_types *types = basic_types();
    if (!wide && !is_unsigned && number <= INT32_MAX)
        return types->int32;
    if (!wide && (is_unsigned || !decimal) && number <= UINT32_MAX)
        return types->uint32;
    return !is_unsigned && number <= INT64_MAX ? types->int64 : types->uint64;
}

static const char *parse_integer(const char *text, struct value *value)
{
    char *end;
    bool binary = text[0] == '0' && tolower((unsigned char)text[1]) == 'b' &&
                  (text[2] == '0' || text[2] == '1');
    errno = 0;
    uint64_t number = binary ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0);
    if (errno)
        return NULL;
    unsigned unsigneds = 0, longs = 0;
    for (; *end && strchr("uUlL", *end); end++)
        ++*(tolower((unsigned char)*end) == 'u' ? &unsigneds : &longs);
    if (unsigneds > 1 || longs > 2)
        return NULL;
    *value = value_of_integer(integer_type(number, text[0] != '0', unsigneds, longs), number);
    return end;
}

static const char *parse_real(const char *text, struct value *value)
{
    char *end;
    double number = strtod(text, &end);
    *value = (struct value){.type = basic_types()->float64};
    if (*end == 'f' || *end == 'F') {
        value->type = basic_types()->float32;
        number = strtof(text, NULL);
        end++;
    }
    value_from_double(value->type, number, value->bytes);
    return end;
}

bool literal_parse(const char **text, struct value *value, struct error *error)
{
    const char *start = *text;
    if (*start == '\'')
        return parse_character(text, value, error);
    bool hex = start[0] == '0' && tolower((unsigned char)start[1]) == 'x';
    char after = hex ? start[2 + strspn(start + 2, "0123456789abcdefABCDEF")]
                     : start[strspn(start, "0123456789")];
    bool real = after && strchr(hex ? ".pP" : ".eE", after);
    const char *end = real ? parse_real(start, value) : parse_integer(start, value);
    if (!end || end == start || isalnum((unsigned char)*end) || *end == '_' || *end == '.') {
        int length = 0;
        while (isalnum((unsigned char)start[length]) || start[length] == '.')
            length++;
        return FAIL(error, "invalid number \"%.*s\"", length, start);
    }
    *text = end;
    return true;
}
