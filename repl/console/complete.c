/* complete.c - what Tab offers. */
#include "repl/console/commands.h"

#include "base/alloc.h"
#include "base/words.h"
#include "repl/console/terminal.h"
#include "repl/engine/frame_view.h"
#include "repl/engine/sites.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include <readline/readline.h>

/* Readline's callbacks take no context. */
static struct debugger *debugger;
static struct words candidates;
static const char *typed; /* the word so far */

static void offer(const char *before, int before_length, const char *name)
{
    char *word = alloc_format("%.*s%s", before_length, before, name ? name : "");
    if (name && strncmp(word, typed, strlen(typed)) == 0)
        *APPEND(candidates.items, candidates.count) = word;
    else
        free(word);
}

static void offer_commands(const struct command *table)
{
    for (const struct command *command = table; command->name; command++)
        offer("", 0, command->name);
}

static void offer_locations(void)
{
    const char *function = NULL, *file = NULL;
    const struct cuemu_site *site;
    offer("", 0, "launch");
    for (struct site_cursor cursor = {.debugger = debugger}; (site = sites_next(&cursor));) {
        const char *slash = strrchr(site->file, '/');
        if (site->function != function)
            offer("", 0, site->function);
        if (site->file != file) {
            const char *name = slash && !strchr(typed, '/') ? slash + 1 : site->file;
            offer(name, (int)strlen(name), ":");
        }
        function = site->function;
        file = site->file;
    }
    rl_completion_suppress_append = 1;
}

static void offer_members(const struct type *type, int before_length)
{
    for (size_t i = 0; i < type->member_count; i++) {
        if (type->members[i].name)
            offer(typed, before_length, type->members[i].name);
        else
            offer_members(type->members[i].type, before_length);
    }
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$';
}

/* The type of the operand that ends at `end`, such as `a[i].b`; NULL if it has none. */
static const struct type *operand_type(struct frame_view *view, int end)
{
    int start = end, depth = 0;
    for (; start > 0; start--) {
        char letter = typed[start - 1];
        depth += (letter == ']' || letter == ')') - (letter == '[' || letter == '(');
        if (letter == '>' && start > 1 && typed[start - 2] == '-')
            start--;
        else if (depth < 0 || (!depth && !is_in_name(letter) && !strchr(".[(", letter)))
            break;
    }
    char *text = alloc_format("%.*s", end - start, typed + start);
    struct expr *expr = expr_parse(text, &view->environment, NULL);
    const struct type *type = expr ? expr_type(expr, &view->environment, NULL) : NULL;
    expr_free(expr);
    free(text);
    return type && type->kind == TYPE_POINTER ? type->target : type;
}

static void offer_variables(const struct frame_view *view, int before_length)
{
    static const char *const built_ins[] = {"threadIdx", "blockIdx", "blockDim", "gridDim",
                                            "warpSize"};
    const struct scope *scope = view->frame ? view->frame->scope : NULL;
    for (size_t i = 0; i < COUNT_OF(built_ins); i++)
        offer(typed, before_length, built_ins[i]);
    for (size_t i = 0; scope && i < scope->local_count; i++)
        offer(typed, before_length, scope->locals[i].name);
    if (!debugger->timeline.launch)
        return;
    const struct kernel *kernel = debugger_config(debugger)->kernel;
    for (uint32_t i = 0; i < kernel->info->parameter_count; i++)
        offer(typed, before_length, kernel->info->parameters[i].name);
    for (uint32_t i = 0; i < kernel->info->shared_count; i++)
        offer(typed, before_length, kernel->info->shared[i]->name);
    for (uint32_t i = 0; i < kernel->unit->variable_count; i++)
        if (module_variable_is_global(&kernel->unit->variables[i]))
            offer(typed, before_length, kernel->unit->variables[i].name);
}

static void offer_names(void)
{
    int start = (int)strlen(typed);
    while (start > 0 && is_in_name(typed[start - 1]))
        start--;
    int selector = start > 0 && typed[start - 1] == '.'                    ? 1
                   : start > 1 && strncmp(typed + start - 2, "->", 2) == 0 ? 2
                                                                           : 0;
    struct frame_view view;
    frame_view_open_focus(&view, debugger);
    const struct type *type = selector ? operand_type(&view, start - selector) : NULL;
    if (type)
        offer_members(type, start);
    else if (!selector)
        offer_variables(&view, start);
    frame_view_close(&view);
    rl_completion_suppress_append = 1;
}

/* Offers what needs no more than the table, and returns what else the word may be. */
static enum completion offer_after(const char *line)
{
    line += strspn(line, " \t");
    if (!*line)
        return COMPLETE_COMMAND;
    const struct command *command = command_find(command_table, "", &line, NULL);
    if (command && command->subcommands && !*line) {
        offer_commands(command->subcommands);
        return COMPLETE_NOTHING;
    }
    if (command && command->subcommands)
        command = command_find(command->subcommands, "", &line, NULL);
    if (command && command->completion == COMPLETE_LOCATION && strstr(line, "if "))
        return COMPLETE_EXPRESSION;
    return command ? command->completion : COMPLETE_NOTHING;
}

static char *next_candidate(const char *text, int index)
{
    (void)text;
    (void)index;
    return candidates.count ? candidates.items[--candidates.count] : NULL;
}

static char **complete(const char *text, int start, int end)
{
    (void)end;
    typed = text;
    char *before = alloc_format("%.*s", start, rl_line_buffer);
    enum completion completion = offer_after(before);
    free(before);
    if (completion == COMPLETE_COMMAND) {
        offer_commands(command_table);
    } else if (completion == COMPLETE_LOCATION) {
        offer_locations();
    } else if (completion == COMPLETE_EXPRESSION) {
        offer_names();
    } else if (completion == COMPLETE_SWITCH) {
        offer("", 0, "on");
        offer("", 0, "off");
    }
    rl_attempted_completion_over = completion != COMPLETE_FILE;
    char **matches = rl_completion_matches(text, next_candidate);
    words_free(&candidates);
    return matches;
}

void complete_for(struct debugger *chosen)
{
    debugger = chosen;
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = " \t";
}
