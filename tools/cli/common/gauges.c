#include "common/gauges.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <statreg/combine.h>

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
    if (*text == '!')
        *--text = '\\'; /* here it starts a key, and excludes nothing */
    rules->exceptions =
        allocated(reallocarray(rules->exceptions, rules->count + 1, sizeof *rules->exceptions));
    rules->exceptions[rules->count++] = (struct gauge_exception){rule, text};
}

static enum gauge_rule rule_for(const struct gauge_rules *rules, const char *key)
{
    for (size_t i = rules->count; i-- > 0;)
        if (statreg_key_matches(key, &rules->exceptions[i].pattern, 1))
            return rules->exceptions[i].rule;
    bool is_moment = strcmp(key, "process_start_time_seconds") == 0;
    return is_moment && rules->usual == GAUGES_SUM ? GAUGES_MIN : rules->usual;
}

static void combine(void *rules, const struct statreg_stat *so_far, struct statreg_stat *stat)
{
    enum gauge_rule rule = rule_for(rules, stat->key);
    if (rule == GAUGES_SUM) {
        stat->value = (int64_t)((uint64_t)so_far->value + (uint64_t)stat->value);
        stat->real += so_far->real;
    } else if (rule == GAUGES_MIN) {
        stat->value = MIN(so_far->value, stat->value);
        stat->real = fmin(so_far->real, stat->real);
    } else if (rule == GAUGES_MAX) {
        stat->value = MAX(so_far->value, stat->value);
        stat->real = fmax(so_far->real, stat->real);
    }
}

struct statreg_sum_options gauges_options(struct gauge_rules *rules)
{
    return (struct statreg_sum_options){.combine_gauge = combine, .context = rules};
}
