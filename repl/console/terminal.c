/* terminal.c - readline is fed through its callback interface, because readline() tells of a
 * signal only if it comes while a key is awaited, and then leaves a search in progress. */
#include "repl/console/terminal.h"

#include "base/alloc.h"
#include "repl/console/input.h"
#include "repl/engine/timeline.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

enum { HISTORY_LINES = 1000 };

static bool is_open, is_entered;
static char *history_path, *entered;

static void open_terminal(struct debugger *debugger)
{
    const char *chosen = getenv("CUEMU_HISTORY"), *home = getenv("HOME");
    is_open = true;
    rl_readline_name = "cuemu";
    rl_persistent_signal_handlers = 1;
    rl_change_environment = 0;
    complete_for(debugger);
    history_path = chosen ? alloc_string(chosen)
                   : home ? alloc_format("%s/.cuemu_history", home)
                          : NULL;
    if (history_path) {
        history_truncate_file(history_path, HISTORY_LINES);
        read_history(history_path);
    }
}

/* Each line is saved at once, so that two debuggers can share the file and a crash loses nothing.
 */
static void remember(const char *line)
{
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (!*line || (last && strcmp(last->line, line) == 0))
        return;
    add_history(line);
    if (history_path && append_history(1, history_path) == ENOENT)
        write_history(history_path);
}

static void take_line(char *line)
{
    entered = line;
    is_entered = true;
    rl_callback_handler_remove();
}

/* False if a signal came first. None can slip in between the test and the wait. */
static bool await_key(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    struct pollfd keys = {.fd = STDIN_FILENO, .events = POLLIN};
    bool is_ready = !rl_pending_signal() && !timeline_interrupted &&
                    (ppoll(&keys, 1, NULL, &before) > 0 || errno != EINTR);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_ready;
}

static void abandon_line(void)
{
    timeline_interrupted = 0;
    rl_callback_sigcleanup();
    rl_clear_message();
    rl_replace_line("", 1);
    rl_callback_handler_remove();
    rl_crlf();
    rl_callback_handler_install(PROMPT, take_line);
}

char *terminal_read(struct debugger *debugger)
{
    if (!is_open)
        open_terminal(debugger);
    is_entered = false;
    rl_callback_handler_install(PROMPT, take_line);
    while (!is_entered) {
        bool has_key = await_key();
        bool is_suspended = rl_pending_signal() == SIGTSTP;
        rl_check_signals();
        if (is_suspended)
            rl_forced_update_display();
        if (timeline_interrupted)
            abandon_line();
        else if (has_key)
            rl_callback_read_char();
    }
    if (entered)
        remember(entered);
    else
        puts("quit");
    return entered;
}
