/* printf in device code: formatting it, and holding the format against the arguments. */
#include "base/alloc.h"
#include "base/intern.h"
#include "base/round.h"
#include "base/text.h"
#include "check/access.h"
#include "check/uninitialized.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "device/feature.h"
#include "device/running.h"
#include "device/state.h"
#include "memory/address.h"

#include <cuemu/ptx/calls.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define MOST_PRINTED_BYTES ((uint64_t)256 << 20)

enum { MOST_ARGUMENTS = 32, LONGEST_STRING = 1 << 16, WIDEST_FIELD = 4096, STEPS_PER_PRINT = 400 };

/* The last conversion may have a width and a precision too. */
enum { MOST_EXPECTED = MOST_ARGUMENTS + 2 };

struct conversion {
    const char *start, *end; /* its text in the format */
    char flags[8];
    int width, precision; /* -1 if absent */
    bool width_is_argument, precision_is_argument;
    unsigned size; /* of the integer that it prints */
    char letter;
};

struct printing {
    struct thread *thread;
    const struct cuemu_site *site;
    const struct cuemu_argument *arguments;
    unsigned count, used;
    struct text text;
    char *complaint, *hint; /* the first */
};

static const char *parse_number(const char *at, int *number, bool *is_argument)
{
    *is_argument = *at == '*';
    if (*is_argument)
        return at + 1;
    for (; *at >= '0' && *at <= '9'; at++)
        *number = *number > WIDEST_FIELD ? *number : (*number < 0 ? 0 : *number) * 10 + (*at - '0');
    return at;
}

/* `at` is a percent sign. */
static struct conversion parse(const char *at)
{
    struct conversion conversion = {.start = at++, .width = -1, .precision = -1, .size = 4};
    for (size_t count = 0; *at && strchr("-+ #0", *at); at++)
        if (!strchr(conversion.flags, *at))
            conversion.flags[count++] = *at;
    at = parse_number(at, &conversion.width, &conversion.width_is_argument);
    if (*at == '.') {
        conversion.precision = 0;
        at = parse_number(at + 1, &conversion.precision, &conversion.precision_is_argument);
    }
    for (; *at && strchr("hlLzjtq", *at); at++)
        conversion.size = *at != 'h' ? 8 : conversion.size > 2 ? 2 : 1;
    conversion.letter = *at;
    conversion.end = at + (*at != '\0');
    return conversion;
}

static enum cuemu_argument_class class_of(char letter)
{
    return !letter                      ? CUEMU_ARGUMENT_OTHER
           : strchr("diouxXc", letter)  ? CUEMU_ARGUMENT_INTEGER
           : strchr("fFeEgGaA", letter) ? CUEMU_ARGUMENT_FLOAT
           : strchr("sp", letter)       ? CUEMU_ARGUMENT_POINTER
                                        : CUEMU_ARGUMENT_OTHER;
}

static void complain(struct printing *printing, char *complaint, char *hint)
{
    if (printing->complaint) {
        free(complaint);
        free(hint);
        return;
    }
    printing->complaint = complaint;
    printing->hint = hint;
}

static const char *class_name(enum cuemu_argument_class type, unsigned size)
{
    return type == CUEMU_ARGUMENT_FLOAT     ? "a floating-point number"
           : type == CUEMU_ARGUMENT_POINTER ? "a pointer"
           : type == CUEMU_ARGUMENT_OTHER   ? "a struct"
           : size == 8                      ? "a 64-bit integer"
                                            : "an int";
}

static char *hint_for(const struct cuemu_argument *argument)
{
    if (argument->type == CUEMU_ARGUMENT_OTHER)
        return alloc_string("print its members one by one, or convert it first.");
    return alloc_format("use %s, or cast the argument.",
                        argument->type == CUEMU_ARGUMENT_FLOAT     ? "%f"
                        : argument->type == CUEMU_ARGUMENT_POINTER ? "%p"
                        : argument->size == 8                      ? "%lld"
                                                                   : "%d");
}

/* False if the argument is missing, or is of another class. Its bits are given all the same. */
static bool take(struct printing *printing, const struct conversion *conversion,
                 enum cuemu_argument_class type, unsigned size, uint64_t *bits)
{
    const int length = (int)(conversion->end - conversion->start);
    *bits = 0;
    if (printing->used++ >= printing->count) {
        complain(printing,
                 alloc_format("the format's %.*s has no argument", length, conversion->start),
                 alloc_string("pass one argument for each conversion."));
        return false;
    }
    const struct cuemu_argument *const argument = &printing->arguments[printing->used - 1];
    *bits = argument->size == 4 ? (uint32_t)argument->bits : argument->bits;
    if (argument->type != type || (type == CUEMU_ARGUMENT_INTEGER && argument->size != size))
        complain(printing,
                 alloc_format("%.*s expects %s, and argument %u is %s", length, conversion->start,
                              class_name(type, size), printing->used,
                              class_name(argument->type, argument->size)),
                 hint_for(argument));
    return argument->type == type;
}

static char *read_string(const struct cuemu_site *site, uint64_t address, int most)
{
    struct text text = {0};
    for (int i = 0; i < (most < 0 ? LONGEST_STRING : most); i++) {
        char letter = 0;
        running_read(site, address + (uint64_t)i, &letter, 1);
        if (!letter)
            break;
        text_add_bytes(&text, &letter, 1);
    }
    return text_take(&text);
}

static int take_field(struct printing *printing, const struct conversion *conversion, int written,
                      bool is_argument)
{
    uint64_t bits = (uint64_t)written;
    if (is_argument)
        take(printing, conversion, CUEMU_ARGUMENT_INTEGER, 4, &bits);
    const int field = (int)bits;
    return field > WIDEST_FIELD ? WIDEST_FIELD : field < -WIDEST_FIELD ? -WIDEST_FIELD : field;
}

static void print_conversion(struct printing *printing, const struct conversion *conversion)
{
    const char letter = conversion->letter;
    const enum cuemu_argument_class type = class_of(letter);
    const int width =
        take_field(printing, conversion, conversion->width < 0 ? 0 : conversion->width,
                   conversion->width_is_argument);
    const int precision =
        take_field(printing, conversion, conversion->precision, conversion->precision_is_argument);
    const bool is_number = type == CUEMU_ARGUMENT_INTEGER && letter != 'c';
    uint64_t bits = 0;
    const bool fits =
        take(printing, conversion, type, is_number && conversion->size == 8 ? 8 : 4, &bits);
    char *const format =
        alloc_format("%%%s*.*%s%c", conversion->flags, is_number ? "ll" : "", letter);
    struct text *const text = &printing->text;
    if (type == CUEMU_ARGUMENT_FLOAT) {
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        text_addf(text, format, width, precision, value);
    } else if (letter == 's') {
        char *const string = bits && fits ? read_string(printing->site, bits, precision) : NULL;
        text_addf(text, format, width, precision, string ? string : "(null)");
        free(string);
    } else if (letter == 'p') {
        text_addf(text, format, width, -1, (void *)(uintptr_t)bits);
    } else if (letter == 'c') {
        text_addf(text, format, width, -1, (int)bits);
    } else {
        const unsigned unused = 64 - 8 * conversion->size;
        const bool is_signed = letter == 'd' || letter == 'i';
        text_addf(text, format, width, precision,
                  is_signed ? (long long)(bits << unused) >> unused
                            : (long long)(bits << unused >> unused));
    }
    free(format);
}

static void print_format(struct printing *printing, const char *format)
{
    for (const char *at = format; *at;) {
        const size_t plain = strcspn(at, "%");
        text_add_bytes(&printing->text, at, plain);
        if (!at[plain])
            break;
        const struct conversion conversion = parse(at + plain);
        const int length = (int)(conversion.end - conversion.start);
        at = conversion.end;
        if (conversion.letter == '%') {
            text_add(&printing->text, "%");
        } else if (class_of(conversion.letter) != CUEMU_ARGUMENT_OTHER) {
            print_conversion(printing, &conversion);
        } else {
            text_add_bytes(&printing->text, conversion.start, (size_t)length);
            complain(printing,
                     alloc_format("device printf has no conversion %.*s", length, conversion.start),
                     alloc_string("write %% for a percent sign."));
        }
    }
    if (printing->used < printing->count)
        complain(printing,
                 alloc_format("the format uses %u argument%s, and %u %s passed", printing->used,
                              text_plural(printing->used), printing->count,
                              printing->count == 1 ? "is" : "are"),
                 alloc_string("pass one argument for each conversion."));
    if (printing->count > MOST_ARGUMENTS)
        complain(printing, alloc_format("device printf takes %d arguments at most", MOST_ARGUMENTS),
                 alloc_string("split it into several calls."));
}

static void emit(const struct printing *printing, enum cuemu_print_channel channel)
{
    const struct thread *const thread = printing->thread;
    const struct launch *const launch = launch_of(thread);
    struct device_launch *const output = device_launch(launch);
    struct device *const device = launch->device;
    output->run.printed_bytes += printing->text.length;
    output->run.prints++;
    /* A launch that a debugger has rewound repeats itself. */
    if (output->run.prints <= output->prints_shown)
        return;
    output->prints_shown = output->run.prints;
    const uint64_t block = seed_order_number_of(&launch->order, thread->block->rank);
    const struct printed printed = {.channel = channel,
                                    .text = text_string(&printing->text),
                                    .length = printing->text.length,
                                    .block = block,
                                    .thread = thread->number};
    if (output->run.printed_bytes > MOST_PRINTED_BYTES)
        device_notice(device, "a launch printed more than 256 MiB; the rest is left out");
    else if (device->hooks.print)
        device->hooks.print(device->hooks.context, &printed);
}

static int print(const struct cuemu_site *site, enum cuemu_print_channel channel,
                 const char *format, const struct cuemu_argument *arguments, unsigned count)
{
    struct thread *const thread = schedule_caller(site);
    steps_charge(STEPS_PER_PRINT);
    struct printing printing = {
        .thread = thread, .site = site, .arguments = arguments, .count = count};
    print_format(&printing, format);
    const struct tally_key key = {
        .kind = FINDING_FORMAT, .severity = SEVERITY_WARNING, .site = site};
    struct finding *finding = NULL;
    if (printing.complaint && findings_is_new(thread, &key)) {
        finding = findings_create(thread, &key, "%s", printing.complaint);
        finding->hardware = alloc_string("a GPU prints a wrong value silently.");
        finding->hint = alloc_string(printing.hint);
    }
    emit(&printing, channel);
    free(printing.complaint);
    free(printing.hint);
    text_free(&printing.text);
    if (finding)
        findings_submit(thread, &key, finding);
    return (int)count;
}

/* The format's text, for the caller to free; NULL if it is null. */
static char *begin_print(const struct cuemu_site *site, enum cuemu_print_channel channel,
                         const char *format)
{
    struct thread *const thread = schedule_caller(site);
    schedule_rerun_serially_if_parallel(launch_of(thread));
    if (channel == CUEMU_PRINT_PRINTF)
        feature_require(thread, site, FEATURE_PRINTF);
    if (!format || module_is_read_only(plan_of(thread)->module, (uintptr_t)format, 1))
        return alloc_string(format);
    return read_string(site, (uintptr_t)format, -1);
}

int cuemu_rt_print(const struct cuemu_site *site, int channel, const char *format,
                   const struct cuemu_argument *arguments, unsigned count)
{
    char *const text = begin_print(site, channel, format);
    const int result = text ? print(site, channel, text, arguments, count) : -1;
    free(text);
    return result;
}

/* For callers that have only the format to tell the arguments' types. Returns their count. */
static unsigned expect_arguments(const char *format, struct cuemu_argument arguments[MOST_EXPECTED])
{
    unsigned count = 0;
    for (const char *at = format; at && (at = strchr(at, '%')) && count < MOST_ARGUMENTS;) {
        const struct conversion conversion = parse(at);
        const enum cuemu_argument_class type = class_of(conversion.letter);
        at = conversion.end;
        if (type == CUEMU_ARGUMENT_OTHER)
            continue;
        for (int i = conversion.width_is_argument + conversion.precision_is_argument; i; i--)
            arguments[count++] = (struct cuemu_argument){.type = CUEMU_ARGUMENT_INTEGER, .size = 4};
        const bool is_int =
            type == CUEMU_ARGUMENT_INTEGER && (conversion.size < 8 || conversion.letter == 'c');
        arguments[count++] = (struct cuemu_argument){.type = type, .size = is_int ? 4 : 8};
    }
    return count;
}

int cuemu_rt_printf(const struct cuemu_site *site, const char *format, ...)
{
    struct cuemu_argument arguments[MOST_EXPECTED];
    const unsigned count = expect_arguments(format, arguments);
    va_list list;
    va_start(list, format);
    for (struct cuemu_argument *argument = arguments; argument < arguments + count; argument++) {
        if (argument->type == CUEMU_ARGUMENT_FLOAT)
            memcpy(&argument->bits, &(double){va_arg(list, double)}, sizeof(double));
        else
            argument->bits = argument->size == 4 ? va_arg(list, unsigned) : va_arg(list, uint64_t);
    }
    va_end(list);
    return cuemu_rt_print(site, CUEMU_PRINT_PRINTF, format, arguments, count);
}

int cuemu_rt_vprintf(const struct cuemu_site *site, uint64_t format, uint64_t packed)
{
    char *const text = begin_print(site, CUEMU_PRINT_PRINTF, address_pointer(format));
    struct cuemu_argument arguments[MOST_EXPECTED];
    const unsigned count = packed ? expect_arguments(text, arguments) : 0;
    for (unsigned i = 0; i < count; i++) {
        packed = round_up(packed, arguments[i].size);
        running_read(site, packed, &arguments[i].bits, arguments[i].size);
        packed += arguments[i].size;
    }
    const int result = text ? print(site, CUEMU_PRINT_PRINTF, text, arguments, count) : -1;
    free(text);
    return result;
}

void cuemu_rt_assert_failed_at(const struct cuemu_site *site, uint64_t condition)
{
    char *const text = read_string(site, condition, -1);
    const char *const kept = intern(text);
    free(text);
    cuemu_rt_assert_failed(site, kept);
}
