#include "module/capability.h"

#include "base/alloc.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define KIB 1024
#define TESLA(id, text, threads, card)                                                             \
    {                                                                                              \
        .number = (id), .name = (text), .block_threads = 512, .block = {512, 512, 64},             \
        .grid = {65535, 65535, 1}, .shared_bytes = 16 * KIB, .shared_opt_in_bytes = 16 * KIB,      \
        .shared_granule = 512, .parameter_bytes = 256, .local_bytes = 16 * KIB,                    \
        .multiprocessor_threads = (threads), .multiprocessor_blocks = 8,                           \
        .multiprocessor_shared_bytes = 16 * KIB, .multiprocessors = (card), .faults = false,       \
        .lockstep = true                                                                           \
    }
#define LATER(id, text, grid_x, opt_in, granule, threads, blocks, shared, card)                    \
    {                                                                                              \
        .number = (id), .name = (text), .block_threads = 1024, .block = {1024, 1024, 64},          \
        .grid = {grid_x, 65535, 65535}, .shared_bytes = 48 * KIB,                                  \
        .shared_opt_in_bytes = (opt_in)*KIB, .shared_granule = (granule),                          \
        .parameter_bytes = (id) < 70 ? 4096 : 32764, .local_bytes = 512 * KIB,                     \
        .multiprocessor_threads = (threads), .multiprocessor_blocks = (blocks),                    \
        .multiprocessor_shared_bytes = (shared)*KIB, .multiprocessors = (card), .faults = true,    \
        .lockstep = (id) < 70                                                                      \
    }

static const struct capability capabilities[] = {
    TESLA(10, "1.0", 768, 16),
    TESLA(11, "1.1", 768, 16),
    TESLA(12, "1.2", 1024, 12),
    TESLA(13, "1.3", 1024, 30),
    LATER(20, "2.0", 65535, 48, 128, 1536, 8, 48, 16),
    LATER(21, "2.1", 65535, 48, 128, 1536, 8, 48, 8),
    LATER(30, "3.0", INT32_MAX, 48, 256, 2048, 16, 48, 8),
    LATER(32, "3.2", INT32_MAX, 48, 256, 2048, 16, 48, 1),
    LATER(35, "3.5", INT32_MAX, 48, 256, 2048, 16, 48, 15),
    LATER(37, "3.7", INT32_MAX, 48, 256, 2048, 16, 112, 13),
    LATER(50, "5.0", INT32_MAX, 48, 256, 2048, 32, 64, 5),
    LATER(52, "5.2", INT32_MAX, 48, 256, 2048, 32, 96, 24),
    LATER(53, "5.3", INT32_MAX, 48, 256, 2048, 32, 64, 2),
    LATER(60, "6.0", INT32_MAX, 48, 256, 2048, 32, 64, 56),
    LATER(61, "6.1", INT32_MAX, 48, 256, 2048, 32, 96, 30),
    LATER(62, "6.2", INT32_MAX, 48, 256, 2048, 32, 64, 2),
    LATER(70, "7.0", INT32_MAX, 96, 256, 2048, 32, 96, 80),
    LATER(72, "7.2", INT32_MAX, 96, 256, 2048, 32, 96, 8),
    LATER(75, "7.5", INT32_MAX, 64, 256, 1024, 16, 64, 72),
    LATER(80, "8.0", INT32_MAX, 163, 128, 2048, 32, 164, 108),
    LATER(86, "8.6", INT32_MAX, 99, 128, 1536, 16, 100, 84),
    LATER(87, "8.7", INT32_MAX, 163, 128, 1536, 16, 164, 16),
    LATER(88, "8.8", INT32_MAX, 99, 128, 1536, 16, 100, 12),
    LATER(89, "8.9", INT32_MAX, 99, 128, 1536, 24, 100, 142),
    LATER(90, "9.0", INT32_MAX, 227, 128, 2048, 32, 228, 132),
    LATER(100, "10.0", INT32_MAX, 227, 128, 2048, 32, 228, 148),
    LATER(101, "10.1", INT32_MAX, 227, 128, 1536, 24, 228, 20),
    LATER(103, "10.3", INT32_MAX, 227, 128, 2048, 32, 228, 160),
    LATER(110, "11.0", INT32_MAX, 227, 128, 1536, 24, 228, 20),
    LATER(120, "12.0", INT32_MAX, 99, 128, 1536, 24, 100, 188),
    LATER(121, "12.1", INT32_MAX, 99, 128, 1536, 24, 100, 48),
};

static const struct feature features[] = {
    [FEATURE_GLOBAL_ATOMICS] = {"32-bit atomics on global memory", 11, 0},
    [FEATURE_SHARED_ATOMICS] = {"atomics on shared memory", 12, 0},
    [FEATURE_WIDE_GLOBAL_ATOMICS] = {"64-bit atomic add, exchange and compare-and-swap", 12, 0},
    [FEATURE_VOTE] = {"warp votes", 12, 0},
    [FEATURE_DOUBLE] = {"double arithmetic", 13, 0},
    [FEATURE_FLOAT_ATOMIC_ADD] = {"atomicAdd on a float", 20, 0},
    [FEATURE_WIDE_SHARED_ATOMICS] = {"64-bit atomics on shared memory", 20, 0},
    [FEATURE_BALLOT] = {"ballot", 20, 0},
    [FEATURE_BARRIER_VOTE] = {"__syncthreads_count, _and and _or", 20, 0},
    [FEATURE_PRINTF] = {"printf", 20, 0},
    [FEATURE_MALLOC] = {"malloc in device code", 20, 0},
    [FEATURE_SHUFFLE] = {"warp shuffles", 30, 0},
    [FEATURE_WIDE_LOGIC_ATOMICS] = {"64-bit atomic min, max and logic", 32, 0},
    [FEATURE_LDG] = {"__ldg and funnel shifts", 32, 0},
    [FEATURE_HALF] = {"half arithmetic", 53, 0},
    [FEATURE_DOUBLE_ATOMIC_ADD] = {"atomicAdd on a double or a half2", 60, 0},
    [FEATURE_SCOPED_ATOMICS] = {"scoped atomics", 60, 0},
    [FEATURE_COOPERATIVE] = {"cooperative launch", 60, 0},
    [FEATURE_MASKLESS] = {"votes and shuffles without _sync", 12, 70},
    [FEATURE_MATCH] = {"warp match", 70, 0},
    [FEATURE_NARROW_ATOMICS] = {"16-bit atomics", 70, 0},
    [FEATURE_REDUCE] = {"warp reductions", 80, 0},
    [FEATURE_BFLOAT_ATOMICS] = {"atomics on a bfloat16", 80, 0},
    [FEATURE_CLUSTERS] = {"thread block clusters", 90, 0},
};

const struct capability *capability_table(size_t *count)
{
    *count = COUNT_OF(capabilities);
    return capabilities;
}

const struct feature *capability_features(size_t *count)
{
    *count = COUNT_OF(features);
    return features;
}

const struct feature *capability_lacks(const struct capability *capability, enum feature_id id)
{
    const struct feature *const feature = &features[id];
    const bool gone = feature->gone && capability->number >= feature->gone;
    return capability->number < feature->first || gone ? feature : NULL;
}

const struct capability *capability_find(unsigned number)
{
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        if (capabilities[i].number == number)
            return &capabilities[i];
    return NULL;
}

static const struct capability *find_spelling(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        if (strcmp(capabilities[i].name, text) == 0)
            return &capabilities[i];
    if (strncmp(text, "sm_", 3) == 0)
        text += 3;
    else if (strncmp(text, "compute_", 8) == 0)
        text += 8;
    const size_t digits = strspn(text, "0123456789");
    const char *const rest = text + digits;
    if (digits < 2 || digits > 3 || (*rest && strcmp(rest, "a") != 0 && strcmp(rest, "f") != 0))
        return NULL;
    return capability_find((unsigned)strtoul(text, NULL, 10));
}

const struct capability *capability_parse(const char *text, struct error *error)
{
    const struct capability *const found = find_spelling(text);
    if (found)
        return found;
    struct text known = {0};
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        text_addf(&known, "%s%s", i ? ", " : "", capabilities[i].name);
    error_set(error,
              "unknown compute capability '%s'; write it as 3.5 or sm_35, and choose from %s", text,
              text_string(&known));
    text_free(&known);
    return NULL;
}

uint64_t capability_round_shared(const struct capability *capability, uint64_t bytes)
{
    const unsigned granule = capability->shared_granule;
    return (bytes + granule - 1) / granule * granule;
}

unsigned capability_occupancy(const struct capability *capability, unsigned block_threads,
                              uint64_t shared_bytes)
{
    if (!block_threads || block_threads > capability->block_threads ||
        shared_bytes > capability->shared_opt_in_bytes)
        return 0;
    const unsigned warps = (block_threads + WARP_SIZE - 1) / WARP_SIZE;
    unsigned blocks = capability->multiprocessor_threads / WARP_SIZE / warps;
    if (blocks > capability->multiprocessor_blocks)
        blocks = capability->multiprocessor_blocks;
    /* From 8.0 on the driver keeps 1 KiB of each block's share for itself. */
    const uint64_t share =
        capability_round_shared(capability, shared_bytes) + (capability->number >= 80 ? KIB : 0);
    if (share && capability->multiprocessor_shared_bytes / share < blocks)
        blocks = (unsigned)(capability->multiprocessor_shared_bytes / share);
    return blocks;
}
