/* cmd_print.c - the commands that show and change values. */
#include "repl/console/commands.h"

#include "base/alloc.h"
#include "base/xyz.h"
#include "repl/console/show.h"
#include "symbols/value.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool command_format(const char **arguments, char *format, struct error *error)
{
    const char *at = *arguments;
    *format = 0;
    if (*at != '/')
        return true;
    if (!at[1] || !strchr("xduotcfaz", at[1]) || isalnum((unsigned char)at[2]))
        return FAIL(error, "the formats are /x /d /u /o /t /c /f /a and /z");
    *format = at[1];
    *arguments = at + 2 + strspn(at + 2, " \t");
    return true;
}

void command_show_value(struct debugger *debugger, const struct type *type,
                        struct contents contents, char format)
{
    struct viewpoint viewpoint;
    struct text text = {0};
    viewpoint_open_focus(&viewpoint, debugger);
    if (type->kind == TYPE_POINTER && !format && !type->target->is_character && contents.written[0])
        text_addf(&text, "(%s) ", type->name);
    viewpoint_format_contents(&viewpoint, type, &contents, format, &text);
    say("$%zu = %s\n", history_add(&debugger->history, type, contents), text_string(&text));
    text_free(&text);
    viewpoint_close(&viewpoint);
}

/* To repeat the name would say nothing. */
static bool is_enumerator_name(const struct type *type, const char *text)
{
    for (size_t i = 0; i < type->enumerator_count; i++)
        if (names_match(text, type->enumerators[i].name))
            return true;
    return false;
}

bool command_print(struct debugger *debugger, const char *arguments, struct error *error)
{
    char format;
    if (!command_format(&arguments, &format, error))
        return false;
    struct viewpoint viewpoint;
    struct value value;
    struct contents contents;
    viewpoint_open_focus(&viewpoint, debugger);
    viewpoint_allow_changes(&viewpoint);
    bool printed = viewpoint_evaluate(&viewpoint, *arguments ? arguments : "$", &value, error) &&
                   value_contents(&value, &viewpoint.environment, &contents, error);
    viewpoint_close(&viewpoint);
    if (printed && !format && is_enumerator_name(value.type, arguments))
        format = value.type->is_signed ? 'd' : 'u';
    if (printed)
        command_show_value(debugger, value.type, contents, format);
    return printed;
}

bool set_variable(struct debugger *debugger, const char *arguments, struct error *error)
{
    struct viewpoint viewpoint;
    struct value value;
    if (!strchr(arguments, '='))
        return FAIL(error, "expected an assignment, such as `set var i = 3'");
    viewpoint_open_focus(&viewpoint, debugger);
    viewpoint_allow_changes(&viewpoint);
    bool evaluated = viewpoint_evaluate(&viewpoint, arguments, &value, error);
    viewpoint_close(&viewpoint);
    return evaluated;
}

static const struct type *type_of_text(struct debugger *debugger, const char *text,
                                       struct error *error)
{
    struct viewpoint viewpoint;
    viewpoint_open_focus(&viewpoint, debugger);
    struct expr *expr = expr_parse(text, &viewpoint.environment, error);
    const struct type *type = expr ? expr_type(expr, &viewpoint.environment, error) : NULL;
    expr_free(expr);
    viewpoint_close(&viewpoint);
    return type;
}

bool command_whatis(struct debugger *debugger, const char *arguments, struct error *error)
{
    const struct type *type = type_of_text(debugger, arguments, error);
    if (type)
        say("type = %s\n", type->name);
    return type != NULL;
}

bool command_ptype(struct debugger *debugger, const char *arguments, struct error *error)
{
    const struct type *type = type_of_text(debugger, arguments, error);
    if (!type)
        return false;
    say("type = %s\n", type->name);
    while (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY || type->kind == TYPE_REFERENCE)
        type = type->target;
    if (type->member_count)
        say("%s has %" PRIu64 " bytes, aligned to %u:\n", type->name, type->size, type->alignment);
    for (const struct type_member *member = type->members;
         member && member < type->members + type->member_count; member++) {
        say("%6" PRIu64 "  %s", member->offset,
            member->name ? type_declaration(member->type, member->name) : member->type->name);
        if (member->bit_size)
            say(" : %u", member->bit_size);
        say(member->is_base ? " (base class)\n" : ";\n");
    }
    for (size_t i = 0; i < type->enumerator_count; i++)
        say("    %s = %" PRId64 "\n", type->enumerators[i].name, type->enumerators[i].value);
    return true;
}

struct examination {
    uint64_t count;
    char format, size;
};

static bool read_examination(const char **arguments, struct examination *how, struct error *error)
{
    *how = (struct examination){.count = 1};
    if (**arguments != '/')
        return true;
    char *at = (char *)*arguments + 1;
    if (isdigit((unsigned char)*at))
        how->count = strtoull(at, &at, 10);
    for (; isalpha((unsigned char)*at); at++) {
        if (!strchr("bhwgxduotcfazs", *at))
            return FAIL(error, "`x' takes a count, one of the formats xduotcfazs and one of the "
                               "sizes bhwg, as in x/8fw");
        *(strchr("bhwg", *at) ? &how->size : &how->format) = *at;
    }
    *arguments = at + strspn(at, " \t");
    return true;
}

static const struct type *examined_type(struct examination how)
{
    static const char sizes[] = "bhwg";
    static const char *const reals[] = {"int8_t", "half", "float", "double"};
    static const char *const integers[] = {"int8_t", "int16_t", "int32_t", "int64_t"};
    return type_builtin((how.format == 'f' ? reals : integers)[strchr(sizes, how.size) - sizes]);
}

/* What was not given follows the type pointed to, as far as that is a number, and else the last x.
 */
static void complete_examination(const struct debugger *debugger, const struct type *target,
                                 struct examination *how)
{
    while (target && target->kind == TYPE_ARRAY)
        target = target->target;
    if (!how->format)
        how->format = debugger->examine_format;
    if (how->size)
        return;
    uint64_t size = target && type_is_scalar(target) ? target->size : 0;
    if (how->format == 'c' || how->format == 's')
        how->size = 'b';
    else if (how->format == 'a')
        how->size = 'g';
    else if (how->format == 'f' && size >= 2)
        how->size = size == 2 ? 'h' : size == 4 ? 'w' : 'g';
    else
        how->size =
            how->format == 'f' && debugger->examine_size == 'b' ? 'w' : debugger->examine_size;
}

static bool add_unit(struct viewpoint *viewpoint, struct examination how, struct text *row,
                     struct error *error)
{
    uint64_t *address = &viewpoint->debugger->examine_address;
    struct value value = value_at(examined_type(how), *address);
    size_t size = how.format == 's' ? viewpoint_describe_string(viewpoint, *address, row) : 0;
    if (!size) {
        text_add(row, "\t");
        if (!viewpoint_format(viewpoint, &value,
                              how.format == 'x'          ? 'z'
                              : strchr("fs", how.format) ? 0
                                                         : how.format,
                              row, error))
            return false;
    }
    *address += size ? size : value.type->size;
    return true;
}

static bool examine(struct viewpoint *viewpoint, struct examination how, struct error *error)
{
    uint64_t per_row = how.format == 's' ? 1 : how.size == 'g' ? 2 : how.size == 'w' ? 4 : 8;
    bool readable = true;
    while (how.count && readable && !timeline_interrupted) {
        struct text row = {0};
        uint64_t address = viewpoint->debugger->examine_address;
        text_addf(&row, "0x%" PRIx64, address);
        viewpoint_describe_address(viewpoint, address, &row);
        text_add(&row, ":");
        size_t good = 0;
        for (uint64_t i = 0; i < per_row && how.count && readable; i++, how.count--)
            if ((readable = add_unit(viewpoint, how, &row, error)))
                good = row.length;
        if (good)
            say("%.*s\n", (int)good, text_string(&row));
        text_free(&row);
    }
    return readable;
}

static bool read_address(struct viewpoint *viewpoint, const char *text, const struct type **target,
                         struct error *error)
{
    struct value value;
    if (!viewpoint_evaluate(viewpoint, text, &value, error))
        return false;
    value.is_range = false;
    if (!value_load(&value, &viewpoint->environment, error))
        return false;
    if (value.never_written)
        return FAIL(error, "the address was never written");
    if (value.type->kind != TYPE_POINTER && value.type->kind != TYPE_INTEGER)
        return FAIL(error, "`x' needs an address, not '%s'; perhaps &%s", value.type->name, text);
    viewpoint->debugger->examine_address = value_to_integer(value.type, value.bytes);
    *target = value.type->target;
    return true;
}

bool command_examine(struct debugger *debugger, const char *arguments, struct error *error)
{
    struct examination how;
    const struct type *target = NULL;
    if (!read_examination(&arguments, &how, error))
        return false;
    if (!*arguments && !debugger->examine_address)
        return FAIL(error, "`x' needs an address");
    struct viewpoint viewpoint;
    viewpoint_open_focus(&viewpoint, debugger);
    bool shown = !*arguments || read_address(&viewpoint, arguments, &target, error);
    if (shown) {
        complete_examination(debugger, target, &how);
        debugger->examine_format = how.format;
        debugger->examine_size = how.size;
        shown = examine(&viewpoint, how, error);
    }
    viewpoint_close(&viewpoint);
    return shown;
}

bool command_display(struct debugger *debugger, const char *arguments, struct error *error)
{
    char format;
    if (!command_format(&arguments, &format, error))
        return false;
    if (!*arguments) {
        stop_show_displays(debugger, 0);
        return true;
    }
    struct viewpoint viewpoint;
    viewpoint_open_focus(&viewpoint, debugger);
    struct expr *expr = expr_parse(arguments, &viewpoint.environment, error);
    bool valid = expr && (!viewpoint.frame || expr_type(expr, &viewpoint.environment, error));
    expr_free(expr);
    viewpoint_close(&viewpoint);
    if (!valid)
        return false;
    *APPEND(debugger->displays, debugger->display_count) =
        (struct display){++debugger->displays_made, alloc_string(arguments), format};
    if (debugger->has_started)
        stop_show_displays(debugger, debugger->displays_made);
    return true;
}

bool command_undisplay(struct debugger *debugger, const char *arguments, struct error *error)
{
    uint64_t number = 0;
    size_t kept = 0, count = debugger->display_count;
    if (*arguments && !command_count(arguments, &number, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (number && debugger->displays[i].number != number)
            debugger->displays[kept++] = debugger->displays[i];
        else
            free(debugger->displays[i].text);
    }
    debugger->display_count = kept;
    return kept < count || !number || FAIL(error, "no display number %" PRIu64, number);
}

bool info_display(struct debugger *debugger, const char *arguments, struct error *error)
{
    if (!command_takes_nothing(arguments, error))
        return false;
    if (!debugger->display_count)
        say("There are no displays.\n");
    for (size_t i = 0; i < debugger->display_count; i++)
        say("%u: %s\n", debugger->displays[i].number, debugger->displays[i].text);
    return true;
}
