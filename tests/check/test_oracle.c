/* Holds the race check against an oracle that keeps, for every thread, the very set of accesses
 * that are ordered before it, and compares every pair. */
#include "support/emulator.h"

#include "base/map.h"
#include "random_program.h"

#include <stdio.h>
#include <string.h>

enum { ALL_THREADS = BLOCKS * THREADS, MOST_EVENTS = 128, TO_BLOCK = 0, TO_DEVICE = 1 };

typedef unsigned __int128 events_t;

struct mind {
    events_t known, fenced[2];
};

struct oracle {
    const struct step *steps;
    int step_count;
    int drawn[ALL_THREADS][MOST_STEPS];
    int next[ALL_THREADS];
    struct mind minds[ALL_THREADS];
    events_t own[ALL_THREADS], reads;
    events_t released_to_block[TICKETS][BLOCKS], released_to_device[TICKETS];
    int tickets[TICKETS];
    struct {
        const struct step *step;
        int thread;
    } events[MOST_EVENTS];
    int event_count;
    bool races[OBJECTS][ALL_THREADS][ALL_THREADS];
    bool is_racy[OBJECTS];
};

static bool takes(const struct step *step, int thread)
{
    return step->who[thread / THREADS] >> thread % THREADS & 1;
}

static bool conflict(const struct step *a, const struct step *b, bool same_block)
{
    const bool both_atomic = a->action >= ACT_ATOMIC && b->action >= ACT_ATOMIC;
    const bool device_wide = a->action == ACT_ATOMIC && b->action == ACT_ATOMIC;
    return a->object == b->object && (same_block || a->object < GLOBAL_OBJECTS) &&
           a->offset < b->offset + b->size && b->offset < a->offset + a->size &&
           (a->action != ACT_READ || b->action != ACT_READ) &&
           !(both_atomic && (same_block || device_wide));
}

static void make_access(struct oracle *oracle, int thread, const struct step *step)
{
    const events_t before = oracle->minds[thread].known | oracle->own[thread];
    for (int i = 0; i < oracle->event_count; i++) {
        const int other = oracle->events[i].thread;
        if (!(before >> i & 1) &&
            conflict(step, oracle->events[i].step, other / THREADS == thread / THREADS))
            oracle->is_racy[step->object] = oracle->races[step->object][thread][other] =
                oracle->races[step->object][other][thread] = true;
    }
    assert_true(oracle->event_count < MOST_EVENTS);
    const events_t bit = (events_t)1 << oracle->event_count;
    oracle->own[thread] |= bit;
    oracle->reads |= step->action == ACT_READ ? bit : 0;
    oracle->events[oracle->event_count].step = step;
    oracle->events[oracle->event_count++].thread = thread;
}

static bool meets(const struct step *step, int thread, int other)
{
    return other / THREADS == thread / THREADS && takes(step, other) &&
           (step->action == ACT_BARRIER || other % THREADS / 32 == thread % THREADS / 32);
}

static bool try_meeting(struct oracle *oracle, int thread, const struct step *step)
{
    struct mind common = {0};
    int members = 0;
    for (int other = 0; other < ALL_THREADS; other++) {
        if (!meets(step, thread, other))
            continue;
        if (oracle->next[other] != step - oracle->steps)
            return false;
        members++;
        common.known |= oracle->minds[other].known;
        common.known |=
            oracle->own[other] & (step->action == ACT_SHUFFLE ? oracle->reads : ~(events_t)0);
        common.fenced[TO_BLOCK] |= oracle->minds[other].fenced[TO_BLOCK];
        common.fenced[TO_DEVICE] |= oracle->minds[other].fenced[TO_DEVICE];
    }
    for (int other = 0; members > 1 && other < ALL_THREADS; other++)
        if (meets(step, thread, other)) {
            oracle->minds[other] = common;
            oracle->next[other] += other != thread;
        }
    return true;
}

/* Tickets are drawn in the order that the emulator drew them. */
static bool try_ticket(struct oracle *oracle, int thread, const struct step *step)
{
    if (oracle->drawn[thread][step - oracle->steps] != oracle->tickets[step->object])
        return false;
    oracle->tickets[step->object]++;
    struct mind *const mind = &oracle->minds[thread];
    events_t *const released[2] = {&oracle->released_to_block[step->object][thread / THREADS],
                                   &oracle->released_to_device[step->object]};
    for (int to = TO_BLOCK; to <= TO_DEVICE; to++) {
        mind->known |= *released[to];
        *released[to] = mind->fenced[to] |= *released[to];
    }
    return true;
}

static bool try_step(struct oracle *oracle, int thread, const struct step *step)
{
    struct mind *const mind = &oracle->minds[thread];
    if (!takes(step, thread))
        return true;
    if (step->action == ACT_TICKET)
        return try_ticket(oracle, thread, step);
    if (step->action >= ACT_FENCE)
        mind->fenced[step->action == ACT_FENCE] |= mind->known | oracle->own[thread];
    else if (step->action >= ACT_BARRIER)
        return try_meeting(oracle, thread, step);
    else
        make_access(oracle, thread, step);
    return true;
}

static void run_all_threads(struct oracle *oracle)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (int thread = 0; thread < ALL_THREADS; thread++)
            while (oracle->next[thread] < oracle->step_count &&
                   try_step(oracle, thread, &oracle->steps[oracle->next[thread]])) {
                oracle->next[thread]++;
                moved = true;
            }
    }
    for (int thread = 0; thread < ALL_THREADS; thread++)
        assert_int_equal(oracle->next[thread], oracle->step_count);
}

static uint64_t random_state;

static int below(int limit)
{
    random_state = hash_number(random_state, 1);
    return (int)(random_state % (uint64_t)limit);
}

/* A few threads do everything, so that they often touch the same bytes and meet in between. */
static void add_random_thread(struct step *step, int blocks, int cast)
{
    static const int players[] = {0, 1, 2, 32, 33};
    step->who[below(blocks)] |= 1ULL << players[below(cast)];
}

static struct step random_step(enum action last, int blocks, int cast)
{
    static const int sizes[] = {1, 4, 4, 8};
    struct step step = {.action = below(2) ? below(ACT_BARRIER)
                                           : ACT_BARRIER + below(last - ACT_BARRIER + 1)};
    if (step.action == ACT_BARRIER && last != ACT_BARRIER && below(2))
        step.action = last;
    if (step.action < ACT_BARRIER) {
        step.action = below(3) ? below(ACT_ATOMIC) : step.action;
        step.object = below(OBJECTS);
        step.size = step.action >= ACT_ATOMIC ? 4 : sizes[below(4)];
        step.offset = below(8 / step.size) * step.size;
        for (int count = step.action == ACT_WRITE ? 1 : 1 + below(4); count; count--)
            add_random_thread(&step, blocks, cast);
        return step;
    }
    step.object = below(TICKETS);
    step.mask = below(3) ? 1U + below(7) : ~0U;
    const unsigned long long lanes = step.mask * 0x100000001ULL & ((1ULL << THREADS) - 1);
    for (int block = 0; block < BLOCKS; block++)
        step.who[block] = step.action == ACT_BARRIER ? (1ULL << THREADS) - 1 : lanes;
    return step;
}

static int linear(const unsigned *block, const unsigned *thread)
{
    return (int)(block[0] * THREADS + thread[0]);
}

static void print_program(const struct oracle *oracle)
{
    for (const struct step *step = oracle->steps; step < oracle->steps + oracle->step_count; step++)
        fprintf(stderr, "action %d, object %d, %d bytes at %d, threads %llx %llx %llx\n",
                step->action, step->object, step->size, step->offset, step->who[0], step->who[1],
                step->who[2]);
}

/* Returns how many objects have a race. */
static int compare(struct cuemu *gpu, const struct oracle *oracle, uint64_t seed)
{
    bool reported[OBJECTS] = {false};
    for (size_t i = 0; i < cuemu_finding_count(gpu); i++) {
        const struct cuemu_finding *const finding = cuemu_get_finding(gpu, i);
        assert_string_equal(finding->kind, "race");
        const int object = finding->object[strlen("object")] - '0';
        const struct cuemu_related *const other = &finding->related[0];
        reported[object] = true;
        if (!oracle->races[object][linear(finding->block, finding->thread)]
                          [linear(other->block, other->thread)]) {
            print_program(oracle);
            fail_msg("program %d: a false alarm for threads %d and %d: %s", (int)seed,
                     linear(finding->block, finding->thread), linear(other->block, other->thread),
                     finding->message);
        }
    }
    int racy = 0;
    for (int object = 0; object < OBJECTS; object++) {
        if (oracle->is_racy[object] && !reported[object]) {
            print_program(oracle);
            fail_msg("program %d: a race on object %d was missed", (int)seed, object);
        }
        racy += oracle->is_racy[object];
    }
    return racy;
}

static void check_programs(const char *kernel, enum action last, int program_count)
{
    static struct oracle oracle;
    struct step steps[MOST_STEPS];
    emulator_use("tests/check/random_kernels.c", "-O2");
    struct cuemu *const gpu = emulator_open("--check race");
    void *const program = cuemu_alloc(gpu, sizeof steps);
    int *const tickets = emulator_zeros(TICKETS);
    int *const drawn = emulator_zeros((size_t)ALL_THREADS * MOST_STEPS);
    int racy = 0;
    for (int seed = 0; seed < program_count; seed++) {
        random_state = (uint64_t)seed;
        memset(&oracle, 0, sizeof oracle);
        oracle.steps = steps;
        oracle.step_count = 6 + below(MOST_STEPS - 5);
        const int blocks = 1 + below(BLOCKS);
        const int cast = 2 + below(4);
        for (int i = 0; i < oracle.step_count; i++)
            steps[i] = random_step(last, blocks, cast);
        cuemu_write(gpu, program, steps, oracle.step_count * sizeof *steps);
        cuemu_fill(gpu, tickets, 0, TICKETS * sizeof *tickets);
        cuemu_set_seed(gpu, (uint64_t)below(5));
        if (last == ACT_TICKET)
            LAUNCH(kernel, BLOCKS, THREADS, program, oracle.step_count, tickets, drawn);
        else
            LAUNCH(kernel, BLOCKS, THREADS, program, oracle.step_count);
        cuemu_read(gpu, oracle.drawn, drawn, sizeof oracle.drawn);
        run_all_threads(&oracle);
        racy += compare(gpu, &oracle, (uint64_t)seed);
    }
    /* Both verdicts must be common, or the comparison proves little. */
    assert_in_range(racy, program_count * OBJECTS / 20, program_count * OBJECTS / 2);
}

static void barriers_and_atomics_agree_with_the_oracle(void **state)
{
    (void)state;
    check_programs("with_barriers", ACT_BARRIER, 800);
}

static void warp_calls_agree_with_the_oracle(void **state)
{
    (void)state;
    check_programs("with_warps", ACT_SHUFFLE, 1200);
}

static void fences_agree_with_the_oracle(void **state)
{
    (void)state;
    check_programs("with_fences", ACT_TICKET, 1200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(barriers_and_atomics_agree_with_the_oracle),
        cmocka_unit_test(warp_calls_agree_with_the_oracle),
        cmocka_unit_test(fences_agree_with_the_oracle),
    };
    return cmocka_run_group_tests(tests, NULL, emulator_close);
}
