/* frame_view.h - names and memory as one frame of one thread sees them: an expression's
 * environment.
 *
 * A thread without frames, because it is new or has exited, still has its indices, the kernel's
 * arguments and every variable that is not local. A viewpoint is valid until the launch next moves.
 */
#ifndef CUEMU_REPL_ENGINE_FRAME_VIEW_H
#define CUEMU_REPL_ENGINE_FRAME_VIEW_H

#include "repl/engine/debugger.h"

struct viewpoint {
    struct debugger *debugger;
    struct thread_id who;
    const struct thread *thread; /* NULL unless its block is resident */
    struct frames frames;
    const struct frame *frame; /* NULL if there are none */
    struct environment environment;
};

/* Sees from the innermost of at most `limit` frames. Expressions may change nothing. */
void viewpoint_open(struct viewpoint *viewpoint, struct debugger *debugger, struct thread_id who,
                    size_t limit);

/* Sees as a thread without frames does, wherever it is. */
void viewpoint_open_frameless(struct viewpoint *viewpoint, struct debugger *debugger,
                              struct thread_id who);

/* Sees from the frame and the thread that the user has selected. */
void viewpoint_open_focus(struct viewpoint *viewpoint, struct debugger *debugger);

void viewpoint_allow_changes(struct viewpoint *viewpoint);
void viewpoint_close(struct viewpoint *viewpoint);

/* Parses and evaluates. */
bool viewpoint_evaluate(struct viewpoint *viewpoint, const char *text, struct value *value,
                        struct error *error);

/* Adds the value as `print` shows it. The format is 0 or one of gdb's letters. */
bool viewpoint_format(struct viewpoint *viewpoint, const struct value *value, char format,
                      struct text *out, struct error *error);
void viewpoint_format_contents(struct viewpoint *viewpoint, const struct type *type,
                               const struct contents *contents, char format, struct text *out);

/* Adds " <in+16>" if the address is in an object that has a name. */
void viewpoint_describe_address(struct viewpoint *viewpoint, uint64_t address, struct text *out);

/* Adds a string in quotes, and returns how many bytes it took. 0 if none can be read. */
size_t viewpoint_describe_string(struct viewpoint *viewpoint, uint64_t address, struct text *out);

/* What the address belongs to or has strayed from: a shared variable's region is made up in `room`.
 * NULL if there is nothing. */
const struct region *viewpoint_region(const struct viewpoint *viewpoint, uint64_t address,
                                      struct region *room);

/* ---- names.c; a context is a viewpoint ---- */

bool names_lookup(void *context, const char *name, struct binding *binding, struct value *value,
                  struct error *error);
const struct type *names_find_type(void *context, const char *name);

/* The type of what a name means in a frame that need not be running; NULL if unknown. */
const struct type *names_type_in_frame(const struct viewpoint *viewpoint, const char *name);

bool names_local_value(struct viewpoint *viewpoint, const struct local *local, struct value *value,
                       struct error *error);
bool names_argument_value(const struct viewpoint *viewpoint, unsigned index, struct value *value,
                          struct error *error);
struct value names_variable_value(const struct viewpoint *viewpoint,
                                  const struct cuemu_variable *variable, const struct type *type);

/* Whether `name` is `qualified`, or that with leading namespaces left out. */
bool names_match(const char *qualified, const char *name);

#endif
