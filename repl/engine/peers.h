/* peers.h - the threads of the focused block, each at the moment when it is where the focused one
 * is.
 *
 * Threads run one at a time, so that moment is in the past for some and in the future for others.
 * The launch is replayed to find it, and is afterwards as it was. visit.h says what "where" means.
 */
#ifndef CUEMU_REPL_ENGINE_PEERS_H
#define CUEMU_REPL_ENGINE_PEERS_H

#include "repl/engine/frame_view.h"

struct peers_client {
    void *context;
    /* Sees from the thread's frame that matches the selected one. A later call for the same thread
     * is nearer to the focused thread's place within the line, and replaces the earlier. */
    void (*look)(void *context, struct frame_view *view);
    /* Ctrl-C came before the thread had got there or gone past. */
    void (*give_up)(void *context, unsigned thread);
};

/* Neither function is called for a thread that does not make the focused thread's visit to the line
 * of the selected frame. `focus` must have a frame, and is invalid afterwards but for closing. */
void peers_look(const struct frame_view *focus, const struct peers_client *client);

#endif
