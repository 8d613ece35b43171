/* debugger.h - the state that all commands share, and the debugger's life.
 *
 * The debugger is a device's driver. On one kernel its whole dialogue takes place inside that
 * launch. In a whole program, it gives control back to the host's code between launches.
 */
#ifndef CUEMU_REPL_ENGINE_DEBUGGER_H
#define CUEMU_REPL_ENGINE_DEBUGGER_H

#include "repl/console/input.h"
#include "repl/engine/breakpoints.h"
#include "repl/engine/frames.h"
#include "repl/engine/timeline.h"
#include "repl/expr/history.h"
#include "session/session.h"

/* A watchpoint's write is done only by the next event, when its statement's variables may be gone.
 * So the writer's frames and stack are copied, and shown for as long as the stop lasts. */
struct write_snapshot {
    bool is_pending; /* the write has yet to happen */
    bool is_shown;   /* stopped after it; timeline.now is an event that no move has considered */
    struct event event;
    struct frames frames;
    uint64_t stack_address;
    unsigned char *stack;
    size_t stack_size;
};

/* The two accesses of the race that was reported last. */
struct race {
    uint64_t event;       /* the finding's; 0 if there is none */
    uint64_t past;        /* timeline_past of that event */
    uint64_t other_event; /* 0 until it has been looked for */
    struct thread_id other;
    uint64_t stamp, address, size;
};

struct display {
    unsigned number;
    char *text;
    char format;
};

struct settings_of_debugger {
    bool scheduler_locking;
    bool stop_at_findings;
    bool echo; /* commands that are not typed are shown after a prompt */
    size_t print_elements;
};

struct debugger {
    struct session *session;
    const struct module *module; /* of a lone kernel; NULL for a whole program */
    struct timeline timeline;    /* its launch is NULL in host code */
    uint64_t launch_number;
    bool has_started;
    bool has_exited;    /* the whole program has */
    bool leaves_prompt; /* the host's code is to go on */
    bool quits;
    bool stops_at_next_launch;
    bool has_answered_interrupt;        /* a move has stopped for the Ctrl-C in hand */
    const struct finding *host_finding; /* the one at which host code is stopped */

    struct thread_id focus;
    size_t frame_number;
    struct write_snapshot write;
    struct race race;
    struct breakpoints breakpoints;
    struct display *displays;
    size_t display_count;
    unsigned displays_made;
    struct value_history history;
    struct settings_of_debugger settings;
    struct input input;
    bool has_advised_rebuild;
    bool has_shown_focus;

    /* Where a bare `list` and a bare `x` go on. */
    struct place listed;
    unsigned listed_first;
    uint64_t examine_address;
    char examine_format, examine_size;

    /* These end a whole program, and start it afresh. They return only if that fails. */
    void (*quit)(struct debugger *debugger);
    void (*restart)(struct debugger *debugger, struct error *error);
};

void debugger_init(struct debugger *debugger);
void debugger_free(struct debugger *debugger);

/* Becomes the driver of the session's device, and takes over Ctrl-C. */
void debugger_attach(struct debugger *debugger, struct session *session);

/* Obeys commands until one lets the host's code go on, or the user quits. */
void debugger_prompt(struct debugger *debugger);

/* Ends the session and returns the exit status. To have quit early is no failure. */
int debugger_finish(struct debugger *debugger);

/* All the device code that it knows of. */
const struct module *const *debugger_modules(const struct debugger *debugger, size_t *count);

/* These explain why not, for a command that needs a launch, or one that has been started. */
bool debugger_in_launch(const struct debugger *debugger, struct error *error);
bool debugger_is_running(const struct debugger *debugger, struct error *error);

static inline bool debugger_has_program(const struct debugger *debugger)
{
    return debugger->module == NULL;
}

static inline const struct launch_config *debugger_config(const struct debugger *debugger)
{
    return launch_config_of(debugger->timeline.launch);
}

#endif
