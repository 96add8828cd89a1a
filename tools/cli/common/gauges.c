#include "common/gauges.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/arguments.h"
#include "common/message.h"

void gauges_argument(struct gauge_rules *rules, char *text)
{
    static const char *const names[] = {
        [GAUGES_SUM] = "sum", [GAUGES_MIN] = "min", [GAUGES_MAX] = "max", [GAUGES_LAST] = "last"};
    enum gauge_rule rule = (enum gauge_rule)choice_argument("--gauges", strsep(&text, ":"), names,
                                                            sizeof names / sizeof *names);
    if (!text) {
        rules->usual = rule;
        return;
    }
    rules->exceptions =
        allocated(reallocarray(rules->exceptions, rules->count + 1, sizeof *rules->exceptions));
    rules->exceptions[rules->count++] = (struct gauge_exception){rule, text};
}

void gauges_clear(struct gauge_rules *rules)
{
    free(rules->exceptions);
    *rules = (struct gauge_rules){0};
}

static enum gauge_rule rule_for(const struct gauge_rules *rules, const char *key)
{
    for (size_t i = rules->count; i-- > 0;)
        if (fnmatch(rules->exceptions[i].pattern, key, 0) == 0)
            return rules->exceptions[i].rule;
    return rules->usual;
}

struct gauge_value gauges_combine(const struct gauge_rules *rules, struct gauge_value so_far,
                                  const struct statreg_stat *stat)
{
    switch (rule_for(rules, stat->key)) {
    case GAUGES_SUM:
        return (struct gauge_value){(int64_t)((uint64_t)so_far.whole + (uint64_t)stat->value),
                                    so_far.real + stat->real};
    case GAUGES_MIN:
        return (struct gauge_value){MIN(so_far.whole, stat->value), fmin(so_far.real, stat->real)};
    case GAUGES_MAX:
        return (struct gauge_value){MAX(so_far.whole, stat->value), fmax(so_far.real, stat->real)};
    case GAUGES_LAST:
        break;
    }
    return (struct gauge_value){stat->value, stat->real};
}
