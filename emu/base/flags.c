#include "base/flags.h"

#include "base/alloc.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 27 };

static bool read_number(const char *text, uint64_t *number)
{
    if (!isdigit((unsigned char)*text))
        return false;
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (tolower((unsigned char)*end) == 'e' && isdigit((unsigned char)end[1])) {
        for (unsigned long power = strtoul(end + 1, &end, 10); power && *number; power--)
            if (__builtin_mul_overflow(*number, 10, number))
                return false;
    }
    return !*end && !errno;
}

bool flags_parse_number(const char *what, const char *text, uint64_t low, uint64_t high,
                        uint64_t *number, struct error *error)
{
    uint64_t value = 0;
    if (!read_number(text, &value) || value < low || value > high)
        return FAIL(error, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    what, low, high, text);
    *number = value;
    return true;
}

bool flags_set_true(void *member, const struct flag *flag, const char *value, struct error *error)
{
    (void)flag, (void)value, (void)error;
    *(bool *)member = true;
    return true;
}

bool flags_set_string(void *member, const struct flag *flag, const char *value, struct error *error)
{
    (void)flag, (void)error;
    char **const string = member;
    free(*string);
    *string = alloc_string(value);
    return true;
}

bool flags_set_uint64(void *member, const struct flag *flag, const char *value, struct error *error)
{
    return flags_parse_number(flag->name, value, flag->low, flag->high, member, error);
}

bool flags_set_unsigned(void *member, const struct flag *flag, const char *value,
                        struct error *error)
{
    uint64_t number = 0;
    if (!flags_set_uint64(&number, flag, value, error))
        return false;
    *(unsigned *)member = (unsigned)number;
    return true;
}

const struct flag *flags_find(const struct flag *table, const char *word)
{
    const size_t length = strcspn(word, "=");
    for (const struct flag *flag = table; flag->name; flag++)
        if (strncmp(flag->name, word, length) == 0 && !flag->name[length])
            return flag;
    return NULL;
}

bool flags_apply(const struct flag *flag, void *target, const char *value, struct error *error)
{
    if (!flag->value && value)
        return FAIL(error, "%s takes no value", flag->name);
    if (flag->value && (!value || !*value))
        return FAIL(error, "%s needs a value: %s %s", flag->name, flag->name, flag->value);
    return flag->set((char *)target + flag->offset, flag, value, error);
}

int flags_read(const struct flag *flag, void *target, int argc, char *const *argv,
               struct error *error)
{
    const char *const equals = strchr(argv[0], '=');
    /* `--json --strict` has forgotten the file. */
    const bool takes_next = flag->value && !equals && argc > 1 && !text_starts_with(argv[1], "--");
    const char *const value = equals ? equals + 1 : takes_next ? argv[1] : NULL;
    return flags_apply(flag, target, value, error) ? 1 + takes_next : 0;
}

void flags_print_help(const struct flag *table)
{
    for (const struct flag *flag = table; flag->name; flag++) {
        const int width = printf("  %s %s", flag->name, flag->value ? flag->value : "");
        printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", flag->help);
    }
}
