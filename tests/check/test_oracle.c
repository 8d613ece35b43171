/* Holds the race check against an oracle that keeps, for every thread, the very set of accesses
 * that are ordered before it, and compares every pair. */
#include "support/emulator.h"

#include "base/map.h"
#include "random_program.h"

#include <stdio.h>
#include <string.h>

enum { ALL_THREADS = BLOCKS * THREADS, MOST_EVENTS = 128 };

typedef unsigned __int128 events_t;

/* The arrays go by the scope that the events were fenced with, and that they need to be acquired.
 */
struct mind {
    events_t known, fenced[SCOPES], unacquired[SCOPES];
};

/* What a write to a flag carries: from each block, what was released with each scope. */
struct write {
    bool has_happened;
    events_t released[BLOCKS][SCOPES];
};

struct oracle {
    const struct step *steps;
    int step_count, cluster_blocks;
    int seen[ALL_THREADS][MOST_STEPS]; /* the FLAG_VALUE that each step read in the emulator */
    int next[ALL_THREADS];
    struct mind minds[ALL_THREADS];
    struct mind at_flag[ALL_THREADS][FLAGS]; /* what holds only for later steps on the same flag */
    struct write writes[FLAG_VALUE(ALL_THREADS, 0)];
    events_t own[ALL_THREADS], reads;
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

static enum scope scope_between(const struct oracle *oracle, int block, int other)
{
    return block == other                                                     ? BLOCK
           : block / oracle->cluster_blocks == other / oracle->cluster_blocks ? CLUSTER
                                                                              : DEVICE;
}

static enum scope scope_of(const struct step *step)
{
    return step->scope == THREAD ? BLOCK : step->scope;
}

static bool only_reads(const struct step *step)
{
    return step->action == ACT_READ || (step->action == ACT_ATOMIC && step->operation == LOAD);
}

static bool conflict(const struct step *a, const struct step *b, enum scope between)
{
    const bool are_morally_strong = a->action == ACT_ATOMIC && b->action == ACT_ATOMIC &&
                                    scope_of(a) >= between && scope_of(b) >= between;
    return a->object == b->object && (between == BLOCK || a->object < GLOBAL_OBJECTS) &&
           a->offset < b->offset + b->size && b->offset < a->offset + a->size &&
           !(only_reads(a) && only_reads(b)) && !are_morally_strong;
}

static void make_access(struct oracle *oracle, int thread, const struct step *step)
{
    const events_t before = oracle->minds[thread].known | oracle->own[thread];
    for (int i = 0; i < oracle->event_count; i++) {
        const int other = oracle->events[i].thread;
        if (!(before >> i & 1) &&
            conflict(step, oracle->events[i].step,
                     scope_between(oracle, other / THREADS, thread / THREADS)))
            oracle->is_racy[step->object] = oracle->races[step->object][thread][other] =
                oracle->races[step->object][other][thread] = true;
    }
    assert_true(oracle->event_count < MOST_EVENTS);
    const events_t bit = (events_t)1 << oracle->event_count;
    oracle->own[thread] |= bit;
    oracle->reads |= only_reads(step) ? bit : 0;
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
        for (int scope = 0; scope < SCOPES; scope++) {
            common.fenced[scope] |= oracle->minds[other].fenced[scope];
            common.unacquired[scope] |= oracle->minds[other].unacquired[scope];
        }
    }
    for (int other = 0; members > 1 && other < ALL_THREADS; other++)
        if (meets(step, thread, other)) {
            oracle->minds[other] = common;
            oracle->next[other] += other != thread;
        }
    return true;
}

static bool acquires(const struct step *step)
{
    return step->order != RELAXED && step->order != RELEASE;
}

static bool releases(const struct step *step)
{
    return step->order >= RELEASE;
}

static void acquire(struct mind *mind, const struct mind *from, enum scope scope)
{
    for (unsigned needed = 0; needed <= scope; needed++)
        mind->known |= from->unacquired[needed];
}

static void fence(struct oracle *oracle, int thread, const struct step *step)
{
    struct mind *const mind = &oracle->minds[thread];
    if (acquires(step))
        acquire(mind, mind, scope_of(step));
    if (releases(step))
        mind->fenced[scope_of(step)] |= mind->known | oracle->own[thread];
}

static void read_flag(struct oracle *oracle, int thread, const struct step *step,
                      const struct write *seen)
{
    struct mind *const mind = &oracle->minds[thread];
    struct mind *const at_flag = &oracle->at_flag[thread][step->object];
    for (int block = 0; block < BLOCKS; block++) {
        const enum scope needed = scope_between(oracle, block, thread / THREADS);
        for (int scope = needed; scope < SCOPES; scope++) {
            const events_t events = seen->released[block][scope];
            if (step->order == CLASSIC) {
                mind->known |= events;
                mind->fenced[scope] |= events;
            } else {
                mind->unacquired[needed] |= events;
                at_flag->unacquired[needed] |= events;
            }
        }
    }
    if (step->order != CLASSIC && acquires(step))
        acquire(mind, at_flag, scope_of(step));
}

static void write_flag(struct oracle *oracle, int thread, const struct step *step,
                       struct write *write)
{
    const struct mind *const mind = &oracle->minds[thread];
    struct mind *const at_flag = &oracle->at_flag[thread][step->object];
    if (step->order != CLASSIC && releases(step))
        at_flag->fenced[scope_of(step)] |= mind->known | oracle->own[thread];
    for (int scope = 0; scope < SCOPES; scope++)
        write->released[thread / THREADS][scope] |= mind->fenced[scope] | at_flag->fenced[scope];
    write->has_happened = true;
}

/* A read waits for the write that it saw in the emulator. An update carries on what that did. */
static bool try_flag(struct oracle *oracle, int thread, const struct step *step)
{
    const long index = step - oracle->steps;
    const int value = oracle->seen[thread][index];
    struct write *const write = &oracle->writes[FLAG_VALUE(thread, index)];
    if (value && !oracle->writes[value].has_happened)
        return false;
    if (step->order == SEQ_CST)
        fence(oracle, thread, step);
    if (step->operation != STORE)
        read_flag(oracle, thread, step, &oracle->writes[value]);
    if (step->operation == UPDATE)
        *write = oracle->writes[value];
    if (step->operation != LOAD)
        write_flag(oracle, thread, step, write);
    return true;
}

static bool try_step(struct oracle *oracle, int thread, const struct step *step)
{
    if (!takes(step, thread))
        return true;
    if (step->action == ACT_FLAG)
        return try_flag(oracle, thread, step);
    if (step->action == ACT_FENCE)
        fence(oracle, thread, step);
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

/* A class of kernel, and the programs that it interprets. */
struct family {
    const char *kernel;
    enum action last;
    bool has_orders;
    int cluster_blocks, program_count;
};

static void choose_manner(struct step *step, const struct family *family)
{
    static const enum order orders[][6] = {
        [UPDATE] = {RELAXED, ACQUIRE, RELEASE, ACQ_REL, ACQ_REL, SEQ_CST},
        [LOAD] = {RELAXED, RELAXED, CONSUME, ACQUIRE, ACQUIRE, SEQ_CST},
        [STORE] = {RELAXED, RELAXED, RELEASE, RELEASE, RELEASE, SEQ_CST},
    };
    const bool may_state = step->action == ACT_ATOMIC || step->action >= ACT_FENCE;
    step->order = CLASSIC;
    step->scope = step->action == ACT_FLAG || below(2) ? DEVICE : BLOCK;
    if (!family->has_orders || !may_state || !below(6))
        return;
    step->operation = step->action == ACT_FENCE || !below(3) ? UPDATE : below(3);
    step->order = step->action == ACT_ATOMIC ? RELAXED : orders[step->operation][below(6)];
    step->scope = below(SCOPES);
}

static struct step random_access(const struct family *family, int blocks, int cast)
{
    static const int sizes[] = {1, 4, 4, 8};
    struct step step = {.action =
                            below(family->has_orders ? 3 : 6) ? below(ACT_ATOMIC) : ACT_ATOMIC,
                        .object = below(OBJECTS)};
    step.size = step.action == ACT_ATOMIC ? 4 : sizes[below(4)];
    step.offset = below(8 / step.size) * step.size;
    for (int count = step.action == ACT_WRITE ? 1 : 1 + below(4); count; count--)
        add_random_thread(&step, blocks, cast);
    return step;
}

static struct step random_synchronization(const struct family *family, int blocks, int cast)
{
    const enum action last = family->last;
    struct step step = {.action = ACT_BARRIER + below(last - ACT_BARRIER + 1),
                        .object = below(family->has_orders && below(2) ? 1 : FLAGS)};
    if (below(2) && (step.action == ACT_BARRIER || family->has_orders))
        step.action = last;
    step.mask = below(3) ? 1U + below(7) : ~0U;
    const unsigned long long lanes = step.mask * 0x100000001ULL & ((1ULL << THREADS) - 1);
    const bool is_for_few = family->has_orders && step.action == ACT_FLAG && below(2);
    for (int block = 0; !is_for_few && block < BLOCKS; block++)
        step.who[block] = step.action == ACT_BARRIER ? (1ULL << THREADS) - 1 : lanes;
    for (int count = is_for_few ? 1 + below(4) : 0; count; count--)
        add_random_thread(&step, blocks, cast);
    return step;
}

static struct step random_step(const struct family *family, int blocks, int cast)
{
    struct step step = below(family->has_orders ? 3 : 2)
                           ? random_synchronization(family, blocks, cast)
                           : random_access(family, blocks, cast);
    choose_manner(&step, family);
    return step;
}

static int linear(const unsigned *block, const unsigned *thread)
{
    return (int)(block[0] * THREADS + thread[0]);
}

static void print_program(const struct oracle *oracle)
{
    for (const struct step *step = oracle->steps; step < oracle->steps + oracle->step_count; step++)
        fprintf(stderr,
                "action %d, operation %d, order %d, scope %d, object %d, %d bytes at %d, "
                "threads %llx %llx %llx %llx\n",
                step->action, step->operation, step->order, step->scope, step->object, step->size,
                step->offset, step->who[0], step->who[1], step->who[2], step->who[3]);
}

/* Returns how many objects have a race. */
static int compare(struct cuemu *gpu, const struct oracle *oracle, uint64_t seed)
{
    bool reported[OBJECTS] = {false};
    for (size_t i = 0; i < cuemu_finding_count(gpu); i++) {
        const struct cuemu_finding *const finding = cuemu_get_finding(gpu, i);
        assert_string_equal(finding->kind, "race");
        /* Flags of too narrow a scope race too. The objects' atomics test that. */
        if (!finding->object || strncmp(finding->object, "object", strlen("object")) != 0)
            continue;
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

static void agrees_with_the_oracle(void **state)
{
    static struct oracle oracle;
    const struct family *const family = *state;
    struct step steps[MOST_STEPS];
    emulator_use("tests/check/random_kernels.c", "-O2");
    struct cuemu *const gpu = emulator_open("--check race");
    void *const program = cuemu_alloc(gpu, sizeof steps);
    int *const flags = emulator_zeros(GLOBAL_FLAGS);
    int *const seen = emulator_zeros((size_t)ALL_THREADS * MOST_STEPS);
    int racy = 0;
    for (int seed = 0; seed < family->program_count; seed++) {
        random_state = (uint64_t)seed;
        memset(&oracle, 0, sizeof oracle);
        oracle.steps = steps;
        oracle.cluster_blocks = family->cluster_blocks;
        oracle.step_count = 6 + below(MOST_STEPS - 5);
        const int blocks = 1 + below(BLOCKS);
        const int cast = 2 + below(4);
        for (int i = 0; i < oracle.step_count; i++)
            steps[i] = random_step(family, blocks, cast);
        cuemu_write(gpu, program, steps, oracle.step_count * sizeof *steps);
        cuemu_fill(gpu, flags, 0, GLOBAL_FLAGS * sizeof *flags);
        cuemu_set_seed(gpu, (uint64_t)below(5));
        if (family->last == ACT_FLAG)
            LAUNCH(family->kernel, BLOCKS, THREADS, program, oracle.step_count, flags, seen);
        else
            LAUNCH(family->kernel, BLOCKS, THREADS, program, oracle.step_count);
        cuemu_read(gpu, oracle.seen, seen, sizeof oracle.seen);
        run_all_threads(&oracle);
        racy += compare(gpu, &oracle, (uint64_t)seed);
    }
    /* Both verdicts must be common, or the comparison proves little. */
    assert_in_range(racy, family->program_count * OBJECTS / 20,
                    family->program_count * OBJECTS / 2);
}

#define FAMILY(what, ...)                                                                          \
    {                                                                                              \
        .name = what "_agree_with_the_oracle", .test_func = agrees_with_the_oracle,                \
        .initial_state = &(struct family)                                                          \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAMILY("barriers_and_atomics", "with_barriers", ACT_BARRIER, false, 1, 800),
        FAMILY("warp_calls", "with_warps", ACT_SHUFFLE, false, 1, 1200),
        FAMILY("fences", "with_fences", ACT_FLAG, false, 1, 1200),
        FAMILY("orders_and_scopes", "with_orders", ACT_FLAG, true, 1, 1200),
        FAMILY("orders_in_clusters", "with_clusters", ACT_FLAG, true, CLUSTER_BLOCKS, 1200),
    };
    return cmocka_run_group_tests(tests, NULL, emulator_close);
}
