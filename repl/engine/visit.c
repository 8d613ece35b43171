/* visit.c - a loop goes by the site of its back edge, whose order is above all in the loop and
 * below all that follows it. So visits sort as their parts do, by order and then by repeats. */
#include "repl/engine/visit.h"

#include "base/alloc.h"

#include <stdlib.h>

static void add_part(struct visit *visit, struct visit_part part)
{
    if (visit->count == visit->capacity) {
        visit->capacity = 2 * visit->capacity + 4;
        visit->parts = alloc_resize(visit->parts, visit->capacity, sizeof part);
    }
    visit->parts[visit->count++] = part;
}

/* A line that can be entered from several others has a site for each, all of one order. */
static bool same_part(struct visit_part a, struct visit_part b)
{
    return a.site->order == b.site->order && a.site->line == b.site->line &&
           a.repeats == b.repeats && a.is_loop == b.is_loop;
}

/* Adds the site after those of its function's loops that the thread has not left. `next` is the
 * first part of `loops` in that function, or the end once the thread has left their calls. */
static void add_site(struct visit *visit, const struct cuemu_site *site, const struct visit *loops,
                     size_t *next)
{
    for (; *next < loops->count && loops->parts[*next].is_loop; ++*next) {
        if (loops->parts[*next].site->order >= site->order)
            add_part(visit, loops->parts[*next]);
        else
            *next = loops->count - 1;
    }
    add_part(visit, (struct visit_part){.site = site});
    *next = *next < loops->count && loops->parts[*next].site == site ? *next + 1 : loops->count;
}

static void add_calls(struct visit *visit, const struct cuemu_frame *calls,
                      const struct visit *loops, size_t *next)
{
    size_t count = 0;
    for (const struct cuemu_frame *call = calls; call; call = call->parent)
        count++;
    const struct cuemu_site **sites = count ? alloc_zeroed(count, sizeof(void *)) : NULL;
    for (size_t i = count; i-- > 0; calls = calls->parent)
        sites[i] = calls->call;
    for (size_t i = 0; i < count; i++)
        add_site(visit, sites[i], loops, next);
    free(sites);
}

static uint64_t key_of(const struct visit *visit)
{
    uint64_t key = 0;
    for (size_t i = 0; i < visit->count; i++)
        key = hash_number(key, (uintptr_t)visit->parts[i].site);
    return key;
}

void visitor_foresee(const struct visitor *visitor, const struct cuemu_site *site,
                     const struct cuemu_frame *calls, struct visit *visit)
{
    size_t next = 0;
    visit->count = 0;
    add_calls(visit, calls, &visitor->loops, &next);
    add_site(visit, site, &visitor->loops, &next);
    const uint64_t *arrivals =
        visitor->has_lines ? NULL : map_get(&visitor->arrivals, key_of(visit));
    visit->parts[visit->count - 1].repeats = arrivals ? *arrivals : 0;
}

static void count_arrival(struct visitor *visitor)
{
    const uint64_t key = key_of(&visitor->latest);
    uint64_t *arrivals = map_get(&visitor->arrivals, key);
    if (!arrivals) {
        arrivals = alloc_zeroed(1, sizeof *arrivals);
        map_put(&visitor->arrivals, key, arrivals);
    }
    ++*arrivals;
}

static void count_iteration(struct visitor *visitor)
{
    struct visit *loops = &visitor->loops;
    visit_copy(loops, &visitor->latest);
    struct visit_part *last = &loops->parts[loops->count - 1];
    if (loops->count > 1 && last[-1].is_loop && last[-1].site == last->site) {
        loops->count--;
        last--;
    }
    last->is_loop = true;
    last->repeats++;
}

void visitor_follow(struct visitor *visitor, const struct event *event)
{
    visitor_foresee(visitor, event->site, event->calls, &visitor->latest);
    if (!visitor->has_lines)
        count_arrival(visitor);
    else if (event->kind == EVENT_LOOP)
        count_iteration(visitor);
}

void visitor_free(struct visitor *visitor)
{
    visit_free(&visitor->latest);
    visit_free(&visitor->loops);
    map_free(&visitor->arrivals, free);
}

static size_t count_common_parts(const struct visit *a, const struct visit *b)
{
    size_t count = 0;
    while (count < a->count && count < b->count && same_part(a->parts[count], b->parts[count]))
        count++;
    return count;
}

bool visit_equals(const struct visit *a, const struct visit *b)
{
    return a->count == b->count && count_common_parts(a, b) == a->count;
}

bool visit_is_after(const struct visit *a, const struct visit *b)
{
    const size_t common = count_common_parts(a, b);
    if (common == a->count || common == b->count)
        return false;
    const struct visit_part first = a->parts[common], second = b->parts[common];
    return first.site->order != second.site->order ? first.site->order > second.site->order
                                                   : first.repeats > second.repeats;
}

const struct cuemu_site *visit_site(const struct visit *visit)
{
    return visit->count ? visit->parts[visit->count - 1].site : NULL;
}

size_t visit_call_count(const struct visit *visit)
{
    size_t count = 0;
    for (size_t i = 0; i + 1 < visit->count; i++)
        count += !visit->parts[i].is_loop;
    return count;
}

void visit_copy(struct visit *to, const struct visit *from)
{
    to->count = 0;
    for (size_t i = 0; i < from->count; i++)
        add_part(to, from->parts[i]);
}

void visit_free(struct visit *visit)
{
    free(visit->parts);
    *visit = (struct visit){0};
}
