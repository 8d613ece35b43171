/* expr.h - C expressions: parsed once, then evaluated in any thread at any place.
 *
 * Names and memory are the environment's business, so nothing here knows of launches or DWARF.
 * Arithmetic is C's, for a 64-bit device. Bad input is an error and never a crash.
 */
#ifndef CUEMU_REPL_EXPR_EXPR_H
#define CUEMU_REPL_EXPR_EXPR_H

#include "symbols/type.h"

enum {
    EXPR_MAX_DEPTH = 100,
    VALUE_MAX_BYTES = 64 << 20, /* of a value that is read whole */
};

enum value_home {
    VALUE_IMMEDIATE, /* in `bytes` */
    VALUE_IN_MEMORY, /* at `address`, and not read yet */
    VALUE_HELD,      /* at `held`, which belongs to the environment */
};

struct value {
    const struct type *type;
    enum value_home home;
    bool never_written; /* it is, or was computed from, something that nothing wrote */
    bool is_range;      /* made by @, so it stands for its elements and never for their address */
    uint64_t address;
    const unsigned char *held;
    const bool *held_written;      /* a flag for each held byte; may be NULL */
    unsigned bit_offset, bit_size; /* of a bit-field */
    unsigned char bytes[16];
};

/* The environment's note of what a name meant the last time, which spares it a search. */
struct binding {
    const void *scope, *kernel;
    const void *meaning;
    int kind;
};

struct environment {
    void *context;
    bool (*lookup)(void *context, const char *name, struct binding *binding, struct value *value,
                   struct error *error);
    const struct type *(*find_type)(void *context, const char *name);
    /* `written` receives a flag for each byte. */
    bool (*read)(void *context, uint64_t address, void *to, bool *written, size_t size,
                 struct error *error);
    /* These two are NULL where an expression may change nothing. */
    bool (*write)(void *context, uint64_t address, const void *from, size_t size,
                  struct error *error);
    bool (*set_variable)(void *context, const char *name, const struct value *value,
                         struct error *error);
};

struct expr;

/* The environment only tells the cast `(T) - 1` from the difference `(n) - 1`. */
struct expr *expr_parse(const char *text, const struct environment *environment,
                        struct error *error);
void expr_free(struct expr *expr);

bool expr_evaluate(struct expr *expr, const struct environment *environment, struct value *value,
                   struct error *error);

/* The type of the expression, or the type that it names. Memory is neither read nor changed. */
const struct type *expr_type(struct expr *expr, const struct environment *environment,
                             struct error *error);

/* Whether all its variables, types and members are known, in the branches not taken too. */
bool expr_check_names(struct expr *expr, const struct environment *environment,
                      struct error *error);

struct value value_of_integer(const struct type *type, uint64_t number);
struct value value_at(const struct type *type, uint64_t address);

/* A value's bytes, wherever they were, and a flag for each. Release it with contents_free. */
struct contents {
    unsigned char *bytes;
    bool *written;
};

bool value_contents(const struct value *value, const struct environment *environment,
                    struct contents *contents, struct error *error);
void contents_free(struct contents *contents);

/* Makes it an immediate number or pointer. An array becomes a pointer to its first element, and a
 * range is refused. */
bool value_load(struct value *value, const struct environment *environment, struct error *error);

/* Refuses an array too. In C, `tile > 0` and `!tile` ask about an address, and would pass for
 * answers about the elements. */
bool value_load_single(struct value *value, const struct environment *environment,
                       struct error *error);

/* Of a loaded value. */
bool value_is_true(const struct value *value);
double value_as_double(const struct value *value);

/* Follows a reference, and leaves any other value as it is. */
bool value_follow(struct value *value, const struct environment *environment, struct error *error);

/* The member of a struct or union. */
bool value_member(struct value *value, const char *name, struct error *error);

#endif
