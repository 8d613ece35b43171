#include "shadow/stride_runs.h"

#include "base/alloc.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* One change can split a run and put another between the halves. */
enum { MOST_ADDED = 2 };

static uint64_t value_at(const struct run *run, size_t cell)
{
    return run->value + (cell - run->first) * run->step;
}

static size_t end_of(const struct run *run)
{
    return run->first + run->count;
}

/* The index of the first run that ends after the cell. */
static inline size_t find(const struct runs *runs, size_t cell)
{
    const size_t near = runs->recent;
    if (near < runs->count && cell >= runs->items[near].first &&
        (near + 1 == runs->count || cell < runs->items[near + 1].first))
        return near + (cell >= end_of(&runs->items[near]));
    size_t low = 0, high = runs->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (end_of(&runs->items[middle]) <= cell)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool covers(const struct runs *runs, size_t index, size_t cell)
{
    return index < runs->count && runs->items[index].first <= cell;
}

uint64_t stride_runs_get(const struct runs *runs, size_t cell)
{
    if (!runs)
        return 0;
    const size_t index = find(runs, cell);
    return covers(runs, index, cell) ? value_at(&runs->items[index], cell) : 0;
}

static struct runs *with_room(struct runs *runs)
{
    const uint32_t count = runs ? runs->count : 0;
    if (runs && count + MOST_ADDED <= runs->capacity)
        return runs;
    const uint32_t capacity = count + count / 2 + MOST_ADDED + 1;
    runs = alloc_resize(runs, 1, sizeof *runs + capacity * sizeof(struct run));
    *runs = (struct runs){.count = count, .capacity = capacity};
    return runs;
}

static void insert(struct runs *runs, size_t index, struct run run)
{
    for (size_t i = runs->count++; i > index; i--)
        runs->items[i] = runs->items[i - 1];
    runs->items[index] = run;
}

static void erase(struct runs *runs, size_t index)
{
    runs->count--;
    for (size_t i = index; i < runs->count; i++)
        runs->items[i] = runs->items[i + 1];
}

/* Takes the cell out of the run that covers it, and gives the index of the first run after it. */
static size_t cut(struct runs *runs, size_t index, size_t cell)
{
    struct run *const run = &runs->items[index];
    const struct run tail = {.first = cell + 1,
                             .count = end_of(run) - cell - 1,
                             .value = value_at(run, cell + 1),
                             .step = run->step};
    if (cell > run->first) {
        run->count = cell - run->first;
        if (tail.count)
            insert(runs, index + 1, tail);
        return index + 1;
    }
    if (tail.count)
        *run = tail;
    else
        erase(runs, index);
    return index;
}

/* False, with nothing changed, unless `next` continues the run. */
static bool extend(struct run *run, const struct run *next)
{
    const uint64_t step = next->value - value_at(run, end_of(run) - 1);
    if (end_of(run) != next->first || (run->count > 1 && run->step != step) ||
        (next->count > 1 && next->step != step))
        return false;
    run->count += next->count;
    run->step = step;
    return true;
}

struct runs *stride_runs_put(struct runs *runs, size_t cell, uint64_t value)
{
    runs = with_room(runs);
    size_t index = find(runs, cell);
    if (covers(runs, index, cell))
        index = cut(runs, index, cell);
    if (!value)
        return runs;
    const struct run single = {.first = cell, .count = 1, .value = value};
    if (index && extend(&runs->items[index - 1], &single))
        index--;
    else
        insert(runs, index, single);
    if (index + 1 < runs->count && extend(&runs->items[index], &runs->items[index + 1]))
        erase(runs, index + 1);
    runs->recent = index;
    return runs;
}

struct runs *stride_runs_from_array(const uint64_t *array, size_t count, size_t most)
{
    struct runs *runs = with_room(NULL);
    for (size_t cell = 0; cell < count && runs->count <= most; cell++)
        if (array[cell])
            runs = stride_runs_put(runs, cell, array[cell]);
    if (runs->count <= most)
        return runs;
    free(runs);
    return NULL;
}

void stride_runs_to_array(const struct runs *runs, uint64_t *array, size_t count)
{
    memset(array, 0, count * sizeof *array);
    for (size_t i = 0; runs && i < runs->count; i++)
        for (size_t cell = runs->items[i].first; cell < end_of(&runs->items[i]); cell++)
            array[cell] = value_at(&runs->items[i], cell);
}
