/* vector_clock.h - vector clocks over all the threads of a launch.
 *
 * A clock maps a key to a time, and NULL maps all to 0. It is a trie whose nodes are shared between
 * clocks, so passing one on costs nothing and joining two costs only what they differ by: a lock
 * that a million threads take in turn stays linear. Clocks belong to the running worker.
 */
#ifndef CUEMU_CHECK_VECTOR_CLOCK_H
#define CUEMU_CHECK_VECTOR_CLOCK_H

#include <stdint.h>

struct clock;
struct worker;

/* Keys lie below the number of the launch's blocks, shifted left by this. */
enum { CLOCK_BLOCK_SHIFT = 12 };

uint32_t vector_clock_get(const struct clock *clock, uint64_t key);
void vector_clock_raise(struct clock **clock, uint64_t key, uint32_t time);
void vector_clock_join(struct clock **clock, struct clock *other);
void vector_clock_drop(struct clock **clock);
void vector_clock_free_spares(struct worker *worker);

#endif
