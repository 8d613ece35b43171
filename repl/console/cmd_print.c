/* cmd_print.c - the commands that show and change values. */
#include "repl/console/commands.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "base/xyz.h"
#include "repl/console/reply.h"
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

/* To repeat the name would say nothing. */
static bool is_enumerator_name(const struct type *type, const char *text)
{
    for (size_t i = 0; i < type->enumerator_count; i++)
        if (cxx_name_ends_in(text, type->enumerators[i].name))
            return true;
    return false;
}

bool command_print(struct console *console, const char *arguments, struct error *error)
{
    char format;
    if (!command_format(&arguments, &format, error))
        return false;
    struct frame_view view;
    struct value value;
    struct contents contents;
    frame_view_open_focus(&view, console->debugger);
    frame_view_allow_changes(&view);
    bool printed = frame_view_evaluate(&view, *arguments ? arguments : "$", &value, error) &&
                   value_contents(&value, &view.environment, &contents, error);
    frame_view_close(&view);
    if (printed && !format && is_enumerator_name(value.type, arguments))
        format = value.type->is_signed ? 'd' : 'u';
    if (printed)
        show_value(console->debugger, value.type, contents, format);
    return printed;
}

bool command_set_variable(struct console *console, const char *arguments, struct error *error)
{
    struct frame_view view;
    struct value value;
    if (!strchr(arguments, '='))
        return FAIL(error, "expected an assignment, such as `set var i = 3'");
    frame_view_open_focus(&view, console->debugger);
    frame_view_allow_changes(&view);
    bool evaluated = frame_view_evaluate(&view, arguments, &value, error);
    frame_view_close(&view);
    return evaluated;
}

static const struct type *type_of_text(struct debugger *debugger, const char *text,
                                       struct error *error)
{
    struct frame_view view;
    frame_view_open_focus(&view, debugger);
    struct expr *expr = expr_parse(text, &view.environment, error);
    const struct type *type = expr ? expr_type(expr, &view.environment, error) : NULL;
    expr_free(expr);
    frame_view_close(&view);
    return type;
}

bool command_whatis(struct console *console, const char *arguments, struct error *error)
{
    const struct type *type = type_of_text(console->debugger, arguments, error);
    if (type)
        reply("type = %s\n", type->name);
    return type != NULL;
}

bool command_ptype(struct console *console, const char *arguments, struct error *error)
{
    const struct type *type = type_of_text(console->debugger, arguments, error);
    if (!type)
        return false;
    reply("type = %s\n", type->name);
    while (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY || type->kind == TYPE_REFERENCE)
        type = type->target;
    if (type->member_count)
        reply("%s has %" PRIu64 " bytes, aligned to %u:\n", type->name, type->size,
              type->alignment);
    for (const struct type_member *member = type->members;
         member && member < type->members + type->member_count; member++) {
        reply("%6" PRIu64 "  %s", member->offset,
              member->name ? type_declaration(member->type, member->name) : member->type->name);
        if (member->bit_size)
            reply(" : %u", member->bit_size);
        reply(member->is_base ? " (base class)\n" : ";\n");
    }
    for (size_t i = 0; i < type->enumerator_count; i++)
        reply("    %s = %" PRId64 "\n", type->enumerators[i].name, type->enumerators[i].value);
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
static void complete_examination(const struct console *console, const struct type *target,
                                 struct examination *how)
{
    while (target && target->kind == TYPE_ARRAY)
        target = target->target;
    if (!how->format)
        how->format = console->examine_format;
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
            how->format == 'f' && console->examine_size == 'b' ? 'w' : console->examine_size;
}

static bool add_unit(struct console *console, struct frame_view *view, struct examination how,
                     struct text *row, struct error *error)
{
    uint64_t *address = &console->examine_address;
    struct value value = value_at(examined_type(how), *address);
    size_t size = how.format == 's' ? frame_view_add_string(view, *address, row) : 0;
    if (!size) {
        text_add(row, "\t");
        if (!frame_view_format(view, &value,
                               how.format == 'x'          ? 'z'
                               : strchr("fs", how.format) ? 0
                                                          : how.format,
                               row, error))
            return false;
    }
    *address += size ? size : value.type->size;
    return true;
}

static bool examine(struct console *console, struct frame_view *view, struct examination how,
                    struct error *error)
{
    uint64_t per_row = how.format == 's' ? 1 : how.size == 'g' ? 2 : how.size == 'w' ? 4 : 8;
    bool readable = true;
    while (how.count && readable && !timeline_interrupted) {
        struct text row = {0};
        uint64_t address = console->examine_address;
        text_addf(&row, "0x%" PRIx64, address);
        frame_view_add_symbol(view, address, &row);
        text_add(&row, ":");
        size_t good = 0;
        for (uint64_t i = 0; i < per_row && how.count && readable; i++, how.count--)
            if ((readable = add_unit(console, view, how, &row, error)))
                good = row.length;
        if (good)
            reply("%.*s\n", (int)good, text_string(&row));
        text_free(&row);
    }
    return readable;
}

static bool read_address(struct console *console, struct frame_view *view, const char *text,
                         const struct type **target, struct error *error)
{
    struct value value;
    if (!frame_view_evaluate(view, text, &value, error))
        return false;
    value.is_range = false;
    if (!value_load(&value, &view->environment, error))
        return false;
    if (value.never_written)
        return FAIL(error, "the address was never written");
    if (value.type->kind != TYPE_POINTER && value.type->kind != TYPE_INTEGER)
        return FAIL(error, "`x' needs an address, not '%s'; perhaps &%s", value.type->name, text);
    console->examine_address = value_to_integer(value.type, value.bytes);
    *target = value.type->target;
    return true;
}

bool command_examine(struct console *console, const char *arguments, struct error *error)
{
    struct examination how;
    const struct type *target = NULL;
    if (!read_examination(&arguments, &how, error))
        return false;
    if (!*arguments && !console->examine_address)
        return FAIL(error, "`x' needs an address");
    struct frame_view view;
    frame_view_open_focus(&view, console->debugger);
    bool shown = !*arguments || read_address(console, &view, arguments, &target, error);
    if (shown) {
        complete_examination(console, target, &how);
        console->examine_format = how.format;
        console->examine_size = how.size;
        shown = examine(console, &view, how, error);
    }
    frame_view_close(&view);
    return shown;
}

bool command_display(struct console *console, const char *arguments, struct error *error)
{
    char format;
    if (!command_format(&arguments, &format, error))
        return false;
    if (!*arguments) {
        show_displays(console, 0);
        return true;
    }
    struct frame_view view;
    frame_view_open_focus(&view, console->debugger);
    struct expr *expr = expr_parse(arguments, &view.environment, error);
    bool valid = expr && (!view.frame || expr_type(expr, &view.environment, error));
    expr_free(expr);
    frame_view_close(&view);
    if (!valid)
        return false;
    *APPEND(console->displays, console->display_count) =
        (struct display){++console->displays_made, alloc_string(arguments), format};
    if (console->debugger->has_started)
        show_displays(console, console->displays_made);
    return true;
}

bool command_undisplay(struct console *console, const char *arguments, struct error *error)
{
    uint64_t number = 0;
    size_t kept = 0, count = console->display_count;
    if (*arguments && !command_count(arguments, &number, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (number && console->displays[i].number != number)
            console->displays[kept++] = console->displays[i];
        else
            free(console->displays[i].text);
    }
    console->display_count = kept;
    return kept < count || !number || FAIL(error, "no display number %" PRIu64, number);
}

bool command_info_display(struct console *console, const char *arguments, struct error *error)
{
    if (!command_takes_nothing(arguments, error))
        return false;
    if (!console->display_count)
        reply("There are no displays.\n");
    for (size_t i = 0; i < console->display_count; i++)
        reply("%u: %s\n", console->displays[i].number, console->displays[i].text);
    return true;
}
