#include "cc/arch.h"

#include <string.h>

#include "module/capability.h"

static bool read_arch(const char *name, struct arch *arch, struct error *error)
{
    const struct capability *const capability = capability_parse(name, error);
    if (!capability)
        return false;
    const char last = name[strlen(name) - 1];
    const unsigned first_with_suffix = last == 'a' ? 90 : last == 'f' ? 100 : 0;
    *arch = (struct arch){capability->number, {first_with_suffix ? last : '\0'}};
    return arch->number >= first_with_suffix ||
           FAIL(error, "there is no architecture '%s': the suffix %c starts with sm_%u%c", name,
                last, first_with_suffix, last);
}

static bool is_better(struct arch offered, struct arch old)
{
    if (!old.number || offered.number == old.number)
        return old.suffix[0] != 'a' && (!old.number || offered.suffix[0]);
    if (old.number > DEFAULT_CAPABILITY)
        return offered.number < old.number;
    return offered.number > old.number && offered.number <= DEFAULT_CAPABILITY;
}

void arch_offer(struct arch_choice *choice, const char *name)
{
    if (strcmp(name, "native") == 0 || strcmp(name, "all") == 0 || strcmp(name, "all-major") == 0)
        return;
    struct arch offered;
    if (!read_arch(name, &offered, &choice->refusal))
        choice->has_refused = true;
    else if (is_better(offered, choice->best))
        choice->best = offered;
}

bool arch_choose(const struct arch_choice *choice, struct arch *arch, struct error *error)
{
    *arch = choice->best;
    return arch->number || !choice->has_refused || FAIL(error, "%s", choice->refusal.message);
}

void arch_override(struct arch *arch, unsigned number)
{
    if (number && number != arch->number)
        *arch = (struct arch){.number = number};
}
