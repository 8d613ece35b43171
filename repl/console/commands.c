/* commands.c - finding a line's command and executing it, and the commands about commands. */
#include "repl/console/commands.h"

#include "base/alloc.h"
#include "base/words.h"
#include "repl/console/reply.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char spaces[] = " \t\r";

static bool has_alias(const struct command *command, const char *word, size_t length)
{
    for (const char *at = command->aliases; at && (at = strchr(at, ' ')); at++)
        if (length && strncmp(at + 1, word, length) == 0 && at[1 + length] == ' ')
            return true;
    return false;
}

const struct command *command_find(const struct command *table, const char *prefix,
                                   const char **line, struct error *error)
{
    const char *word = *line;
    size_t length = 0, count = 0;
    while (isalnum((unsigned char)word[length]) || word[length] == '_' ||
           (word[length] == '-' && length && isalpha((unsigned char)word[length + 1]) &&
            length > strlen("set")))
        length++;
    *line = word + length + strspn(word + length, spaces);
    const struct command *found = NULL;
    struct text candidates = {0};
    for (const struct command *command = table; command->name && length; command++) {
        bool abbreviates = strncmp(command->name, word, length) == 0;
        if ((abbreviates && !command->name[length]) || has_alias(command, word, length)) {
            text_free(&candidates);
            return command;
        }
        if (abbreviates) {
            text_addf(&candidates, "%s%s", count++ ? ", " : "", command->name);
            found = command;
        }
    }
    if (count > 1)
        error_set(error, "ambiguous %scommand \"%.*s\": %s", prefix, (int)length, word,
                  text_string(&candidates));
    else if (!count)
        error_set(error, "undefined %scommand: \"%.*s\". Try \"help%s%.*s\"", prefix,
                  (int)strcspn(word, spaces), word, *prefix ? " " : "", (int)strcspn(prefix, " "),
                  prefix);
    text_free(&candidates);
    return count == 1 ? found : NULL;
}

static char *repetition_of(const struct command *command, const char *line, const char *arguments)
{
    if (!command || command->repetition == REPEAT_NEVER)
        return NULL;
    if (command->repetition == REPEAT_WHOLE || strcmp(arguments, "-") == 0)
        return alloc_string(line);
    int format = *arguments == '/' ? (int)strcspn(arguments, spaces) : 0;
    return alloc_format("%s %.*s", command->name, format, arguments);
}

void command_execute(struct console *console, const char *line, bool is_repeatable)
{
    struct input *input = &console->input;
    line += strspn(line, spaces);
    if (!*line && is_repeatable && input->repetition)
        line = input->repetition;
    if (!*line || *line == '#')
        return;
    char *copy = alloc_string(line);
    for (size_t length = strlen(copy); strchr(spaces, copy[length - 1]); length--)
        copy[length - 1] = '\0';
    const char *arguments = copy;
    struct error error;
    const struct command *command = command_find(command_table, "", &arguments, &error);
    free(input->repetition);
    input->repetition = is_repeatable ? repetition_of(command, copy, arguments) : NULL;
    if (!command || !command->handler(console, arguments, &error))
        reply_error(&error);
    free(copy);
}

bool command_count(const char *arguments, uint64_t *count, struct error *error)
{
    *count = 1;
    return !*arguments ||
           flags_parse_number("this command", arguments, 1, UINT32_MAX, count, error);
}

bool command_takes_nothing(const char *arguments, struct error *error)
{
    return !*arguments || FAIL(error, "did not expect \"%s\" after that command", arguments);
}

bool command_accept(const char **arguments, const char *word)
{
    size_t length = strlen(word);
    if (strncmp(*arguments, word, length) != 0 || !strchr(" \t(", (*arguments)[length]))
        return false;
    *arguments += length + strspn(*arguments + length, spaces);
    return true;
}

static void list_commands(const struct command *table, const char *prefix)
{
    for (const struct command *command = table; command->name; command++) {
        char *call =
            alloc_format("%s%s %s", prefix, command->name, command->usage ? command->usage : "");
        if (command->heading)
            reply("%s:\n", command->heading);
        reply("  %-29s %.*s\n", call, (int)strcspn(command->help, "\n"), command->help);
        free(call);
    }
}

bool command_help(struct console *console, const char *arguments, struct error *error)
{
    (void)console;
    if (!*arguments) {
        list_commands(command_table, "");
        reply("A command may be shortened, and Enter repeats it. `help COMMAND' says more.\n");
        return true;
    }
    const struct command *command = command_find(command_table, "", &arguments, error);
    if (!command)
        return false;
    reply("%s%s%s\n%s\n", command->name, command->usage ? " " : "",
          command->usage ? command->usage : "", command->help);
    if (command->aliases)
        reply("Also:%.*s\n", (int)strlen(command->aliases) - 1, command->aliases);
    if (command->subcommands) {
        char *prefix = alloc_format("%s ", command->name);
        list_commands(command->subcommands, prefix);
        free(prefix);
    }
    return true;
}

bool command_source(struct console *console, const char *arguments, struct error *error)
{
    if (!*arguments)
        return FAIL(error, "source needs the name of a file");
    struct words words = {0};
    bool is_one_word = words_split(&words, arguments, NULL) && words.count == 1;
    bool read = input_source(&console->input, is_one_word ? words.items[0] : arguments, error);
    words_free(&words);
    return read;
}

bool command_echo(struct console *console, const char *arguments, struct error *error)
{
    (void)console;
    (void)error;
    for (const char *end; (end = strstr(arguments, "\\n")); arguments = end + 2)
        reply("%.*s\n", (int)(end - arguments), arguments);
    reply("%s", arguments);
    return true;
}

bool command_quit(struct console *console, const char *arguments, struct error *error)
{
    console->debugger->quits = command_takes_nothing(arguments, error);
    return console->debugger->quits;
}
