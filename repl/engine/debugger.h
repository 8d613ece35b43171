/* debugger.h - the state that the engine's parts share, and what it needs from around it.
 *
 * The engine prints nothing and reads no input. A front end moves it through control.h and
 * reverse.h, looks through frame_view.h, and is called back through struct front_end.
 */
#ifndef CUEMU_REPL_ENGINE_DEBUGGER_H
#define CUEMU_REPL_ENGINE_DEBUGGER_H

#include "repl/engine/breakpoints.h"
#include "repl/engine/frames.h"
#include "repl/engine/stop.h"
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

struct debugger_settings {
    bool scheduler_locking;
    bool stop_at_findings;
    size_t print_elements;
};

struct front_end {
    void *context;
    /* Shows the stop and serves the user, until a move ends in STOPPED_NOWHERE or the front end
     * sets `quits`. Moves that are made from here return their stops, and do not call it again. */
    void (*interact)(void *context, const struct stop *stop);
    /* A sentence that cannot wait for a stop, since none may come. */
    void (*notify)(void *context, const char *text);
};

/* The whole program that the debugger is inside. */
struct debuggee {
    struct module *const *(*modules)(size_t *count);
    /* These end it, and start it afresh. They return only if that fails. */
    void (*quit)(struct debugger *debugger);
    void (*restart)(struct debugger *debugger, struct error *error);
};

struct debugger {
    /* One of these two is set, and so is the front end, before driver_attach. */
    const struct module *module; /* of a lone kernel */
    const struct debuggee *program;
    struct front_end front_end;

    struct session *session;
    struct timeline timeline; /* its launch is NULL in host code */
    uint64_t launch_number;
    bool has_started;
    bool has_exited;   /* the whole program has */
    bool resumes_host; /* the host's code is to go on */
    bool quits;
    bool stops_at_next_launch;

    struct stop stop;
    struct thread_id focus;
    size_t frame_number;
    struct write_snapshot write;
    struct race race;
    struct breakpoints breakpoints;
    struct value_history history;
    struct debugger_settings settings;
};

void debugger_init(struct debugger *debugger);
void debugger_free(struct debugger *debugger);

__attribute__((format(printf, 2, 3))) void debugger_notify(const struct debugger *debugger,
                                                           const char *format, ...);

/* Whether the settings and the suppressions let it stop a move. */
bool debugger_stops_at_finding(const struct debugger *debugger, const struct finding *finding);

/* All the device code that it knows of. */
const struct module *const *debugger_modules(const struct debugger *debugger, size_t *count);

/* These explain why not, for a command that needs a launch, or one that has been started. */
bool debugger_in_launch(const struct debugger *debugger, struct error *error);
bool debugger_is_running(const struct debugger *debugger, struct error *error);

static inline bool debugger_has_program(const struct debugger *debugger)
{
    return debugger->program != NULL;
}

static inline const struct launch_config *debugger_config(const struct debugger *debugger)
{
    return launch_config_of(debugger->timeline.launch);
}

#endif
