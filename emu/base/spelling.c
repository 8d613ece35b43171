#include "base/spelling.h"

#include "base/alloc.h"
#include "base/intern.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORD = 64 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t k = 0; k <= b_length; k++) {
            if (i == 0 || k == 0) {
                cost[i][k] = i + k;
                continue;
            }
            bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[k - 1]);
            size_t best =
                least(cost[i - 1][k - 1] + differs, least(cost[i - 1][k], cost[i][k - 1]) + 1);
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
                best = least(best, cost[i - 2][k - 2] + 1);
            cost[i][k] = best;
        }
    }
    return cost[a_length][b_length];
}

void spelling_consider(struct spelling *spelling, const char *candidate)
{
    const char *typed = spelling->word + strspn(spelling->word, "-");
    const char *meant = candidate + strspn(candidate, "-");
    size_t typed_length = strlen(typed), meant_length = strlen(meant);
    if (typed_length > LONGEST_WORD || meant_length > LONGEST_WORD)
        return;
    size_t distance = edit_distance(typed, typed_length, meant, meant_length);
    size_t shorter = least(typed_length, meant_length);
    bool is_prefix = shorter >= 2 && strncasecmp(typed, meant, shorter) == 0;
    if (!is_prefix && distance > (typed_length + 1) / 3)
        return;
    if (!spelling->best || distance < spelling->distance) {
        spelling->best = candidate;
        spelling->distance = distance;
    }
}

const char *spelling_suggestion(const struct spelling *spelling)
{
    if (!spelling->best)
        return "";
    char *phrase = alloc_format("; did you mean '%s'?", spelling->best);
    const char *kept = intern(phrase);
    free(phrase);
    return kept;
}
