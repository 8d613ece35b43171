/* finding.h - a bug in the user's program, as data. Rendering is another file's job. */
#ifndef CUEMU_REPORT_FINDING_H
#define CUEMU_REPORT_FINDING_H

#include "base/map.h"
#include "base/place.h"
#include "base/xyz.h"

#include <cuemu/abi.h>
#include <stdbool.h>

enum finding_kind {
    FINDING_OUT_OF_BOUNDS,
    FINDING_MISALIGNED,
    FINDING_USE_AFTER_FREE,
    FINDING_NULL_POINTER,
    FINDING_INVALID_POINTER,
    FINDING_UNINITIALIZED,
    FINDING_RACE,
    FINDING_BARRIER_DIVERGENCE,
    FINDING_WARP_MASK,
    FINDING_DEADLOCK,
    FINDING_STEP_LIMIT,
    FINDING_LAUNCH_CONFIG,
    FINDING_API_MISUSE,
    FINDING_ASSERT,
    FINDING_STACK_OVERFLOW,
    FINDING_FORMAT,
    FINDING_ARITHMETIC,
    FINDING_NAN,
    FINDING_LEAK,
    FINDING_KIND_COUNT,
};

/* A set of kinds has bit (1 << kind) for each. `--check all` means CHECKS_DEFAULT. */
enum {
    CHECKS_DEFAULT = ((1 << FINDING_KIND_COUNT) - 1) & ~(1 << FINDING_NAN | 1 << FINDING_LEAK),
    /* These end a thread or a launch early, so they are reported whatever was asked for. */
    CHECKS_ALWAYS = 1 << FINDING_DEADLOCK | 1 << FINDING_STEP_LIMIT | 1 << FINDING_LAUNCH_CONFIG |
                    1 << FINDING_ASSERT | 1 << FINDING_STACK_OVERFLOW,
    FINDINGS_KEPT = 1000,
};

enum severity { SEVERITY_WARNING, SEVERITY_ERROR };
enum access_kind { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC };

/* Another place that a finding involves. */
struct related {
    const char *role; /* static: "launch", "allocation", "free", "declaration", "other-access"... */
    char *message;
    struct place place;
    bool has_thread;
    struct xyz block, thread;
    uint64_t stamp; /* of "other-access": see struct access_event in launch/inspect.h */
};

struct finding {
    enum finding_kind kind;
    enum severity severity;
    char *message;  /* the headline */
    char *label;    /* goes beside the marks under the source line; may be NULL */
    char *hardware; /* what a real GPU of this capability does; may be NULL */
    char *hint;     /* the fix; may be NULL */
    struct place place;

    const char *kernel; /* interned; NULL in host code */
    uint64_t launch;    /* which launch, from 1; 0 in host code */
    bool has_thread;
    struct xyz block, thread;
    uint64_t count; /* threads that did it, summed over launches; in host code, times */

    enum cuemu_space space;
    enum access_kind access;
    uint64_t size;
    uint64_t address;
    const char *object; /* interned name of the variable or buffer; may be NULL */
    uint64_t object_size;

    struct place *callers; /* the calls that led to place, innermost first */
    size_t caller_count;
    struct related *related;
    size_t related_count;
    char **notes;
    size_t note_count;

    uint64_t fold_key; /* findings with equal keys are one; 0: by kind, access and line */
};

const char *finding_kind_name(enum finding_kind kind);
bool finding_kind_parse(const char *name, enum finding_kind *kind);
const char *finding_space_name(enum cuemu_space space);   /* NULL for none */
const char *finding_access_name(enum access_kind access); /* NULL for none */

/* A finding with a count of one. It owns each `char *` in it. */
__attribute__((format(printf, 4, 5), returns_nonnull)) struct finding *
finding_new(enum finding_kind kind, enum severity severity, struct place place, const char *format,
            ...);
__attribute__((format(printf, 4, 5))) struct related *finding_relate(struct finding *finding,
                                                                     const char *role,
                                                                     struct place place,
                                                                     const char *format, ...);
__attribute__((format(printf, 2, 3))) void finding_note(struct finding *finding, const char *format,
                                                        ...);
void finding_free(struct finding *finding);

/* A check that was off or cut short, though the user did not ask for that. */
struct unchecked {
    enum finding_kind check;
    const char *reason; /* interned */
};

struct suppressions;

/* Findings in the order they were first seen. Start from {0}. */
struct finding_list {
    struct finding **items;
    size_t count;
    size_t errors, warnings; /* those that no rule hides */
    uint64_t dropped;        /* reports that found no room */
    struct map by_key;
    struct unchecked *unchecked; /* what the findings do not cover */
    size_t unchecked_count;
    const struct suppressions *suppressions; /* borrowed; may be NULL */
};

/* Takes the finding. A repeat only adds to the count of the first, unless it is an error and that
 * was a warning: then it is listed too. Returns the listed finding, or NULL if there is no room.
 * There is room for FINDINGS_KEPT errors whatever else is listed, and for any number of suppressed
 * findings. A finding keeps its index until the list is cleared. */
struct finding *finding_list_add(struct finding_list *list, struct finding *finding);

/* Each reason is listed once for a check. */
void finding_list_add_unchecked(struct finding_list *list, enum finding_kind check,
                                const char *reason);

/* The list keeps its suppressions. */
void finding_list_clear(struct finding_list *list);

#endif
