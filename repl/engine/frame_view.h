/* frame_view.h - names and memory as one frame of one thread sees them: an expression's
 * environment.
 *
 * A thread without frames, because it is new or has exited, still has its indices, the kernel's
 * arguments and every variable that is not local. A view is valid until the launch next moves.
 */
#ifndef CUEMU_REPL_ENGINE_FRAME_VIEW_H
#define CUEMU_REPL_ENGINE_FRAME_VIEW_H

#include "repl/engine/debugger.h"

struct frame_view {
    struct debugger *debugger;
    struct thread_id who;
    const struct thread *thread; /* NULL unless its block is resident */
    struct frames frames;
    const struct frame *frame; /* NULL if there are none */
    struct environment environment;
};

/* Sees from the innermost of at most `limit` frames. Expressions may change nothing. */
void frame_view_open(struct frame_view *view, struct debugger *debugger, struct thread_id who,
                     size_t limit);

/* Sees as a thread without frames does, wherever it is. */
void frame_view_open_frameless(struct frame_view *view, struct debugger *debugger,
                               struct thread_id who);

/* Sees from the frame and the thread that the user has selected. */
void frame_view_open_focus(struct frame_view *view, struct debugger *debugger);

void frame_view_allow_changes(struct frame_view *view);
void frame_view_close(struct frame_view *view);

/* expr_parse, with the types that the selected frame has in sight. */
struct expr *frame_view_parse_in_focus(struct debugger *debugger, const char *text,
                                       struct error *error);

/* Parses and evaluates. */
bool frame_view_evaluate(struct frame_view *view, const char *text, struct value *value,
                         struct error *error);

/* Adds the value as `print` shows it. The format is 0 or one of gdb's letters. */
bool frame_view_format(struct frame_view *view, const struct value *value, char format,
                       struct text *out, struct error *error);
void frame_view_format_contents(struct frame_view *view, const struct type *type,
                                const struct contents *contents, char format, struct text *out);

/* Adds " <in+16>" if the address is in an object that has a name. */
void frame_view_add_symbol(struct frame_view *view, uint64_t address, struct text *out);

/* Adds a string in quotes, and returns how many bytes it took. 0 if none can be read. */
size_t frame_view_add_string(struct frame_view *view, uint64_t address, struct text *out);

/* What the address belongs to or has strayed from: a shared variable's region is made up in `room`.
 * NULL if there is nothing. */
const struct region *frame_view_region(const struct frame_view *view, uint64_t address,
                                       struct region *room);

/* ---- names.c; a context is a struct frame_view ---- */

bool names_lookup(void *context, const char *name, struct binding *binding, struct value *value,
                  struct error *error);
const struct type *names_find_type(void *context, const char *name);

/* The type of what a name means in a frame that need not be running; NULL if unknown. */
const struct type *names_type_in_frame(const struct frame_view *view, const char *name);

bool names_local_value(struct frame_view *view, const struct local *local, struct value *value,
                       struct error *error);
bool names_argument_value(const struct frame_view *view, unsigned index, struct value *value,
                          struct error *error);
struct value names_variable_value(const struct frame_view *view,
                                  const struct cuemu_variable *variable, const struct type *type);

/* That of the thread's block; 0 if the block is not resident. */
unsigned frame_view_cluster_rank(const struct frame_view *view);

#endif
