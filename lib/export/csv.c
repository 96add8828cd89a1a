/* CSV by RFC 4180, with the columns that docs/formats.md lists. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "export/text.h"
#include "export/tree.h"
#include "export/writers.h"

#define HEADER                                                                           \
    "time_ns,key,kind,detail,unit,value,count,sum,mean,stddev,min,max,p50,p90,p99,p999," \
    "self,parallel,warmups,work,rate"

static void put_text(struct srg_output *out, const char *text)
{
    srg_put_char(out, ',');
    if (text)
        srg_put_csv_text(out, text);
}

static void put_derived(struct srg_output *out, double value)
{
    srg_put_char(out, ',');
    if (!isnan(value))
        srg_put_double(out, value);
}

static void put_level(struct srg_output *out, bool present, const struct statreg_stat *stat,
                      int64_t integer, double real)
{
    srg_put_char(out, ',');
    if (present && stat->kind == STATREG_REAL_GAUGE)
        srg_put_double(out, real);
    else if (present)
        srg_put_int(out, integer);
}

static void put_profile(struct srg_output *out, const struct statreg_stat *stat,
                        struct statreg_int128 self)
{
    srg_put_char(out, ',');
    if (stat->kind == STATREG_TIMER) {
        out->next = srg_format_int128(srg_output_reserve(out, SRG_NUMBER_MAX), self);
        srg_put(out, stat->parallel ? ",true,," : ",false,,");
    } else if (stat->kind == STATREG_REGION) {
        srg_put(out, ",,");
        srg_put_uint(out, stat->warmups);
        srg_put_char(out, ',');
        srg_put_uint(out, stat->work);
    } else {
        srg_put(out, ",,,");
    }
    put_derived(out, statreg_stat_rate(stat));
}

static void put_row(struct srg_output *out, int64_t time_ns, const struct statreg_stat *stat,
                    const char *detail, struct statreg_int128 self)
{
    static const double quantiles[] = {0.5, 0.9, 0.99, 0.999};
    bool sampled = !isnan(statreg_stat_sum(stat));
    bool has_extremes = stat->count > 0 && stat->kind != STATREG_AVG;

    srg_put_int(out, time_ns);
    put_text(out, stat->key);
    srg_put_char(out, ',');
    srg_put(out, statreg_kind_name(stat->kind));
    put_text(out, detail);
    put_text(out, stat->options->unit);
    put_level(out, !sampled, stat, stat->value, stat->real);
    srg_put_char(out, ',');
    if (sampled || stat->options->range)
        srg_put_uint(out, stat->count);
    srg_put_char(out, ',');
    if (sampled)
        out->next = srg_format_int128(srg_output_reserve(out, SRG_NUMBER_MAX), stat->sum);
    put_derived(out, statreg_stat_mean(stat));
    put_derived(out, statreg_stat_stddev(stat));
    put_level(out, has_extremes, stat, stat->min, stat->real_min);
    put_level(out, has_extremes, stat, stat->max, stat->real_max);
    for (size_t i = 0; i < sizeof quantiles / sizeof *quantiles; i++)
        put_derived(out, statreg_stat_quantile(stat, quantiles[i]));
    put_profile(out, stat, self);
    srg_put(out, "\r\n");
}

int srg_write_csv(struct srg_output *out, const statreg_snapshot *snapshot)
{
    int64_t time_ns = statreg_snapshot_get_info(snapshot)->time_ns;
    size_t count = statreg_snapshot_count(snapshot);
    struct statreg_stat stat;
    struct srg_selves selves;

    if (!srg_selves_find(&selves, snapshot))
        return srg_no_memory();
    srg_put(out, HEADER "\r\n");
    for (size_t i = 0; i < count && statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        put_row(out, time_ns, &stat, NULL, srg_self_of(&selves, i));
        for (size_t j = 0; j < stat.options->detail_count; j++) {
            stat.value = (int64_t)statreg_stat_bin(&stat, j);
            put_row(out, time_ns, &stat, stat.options->details[j], (struct statreg_int128){0});
        }
    }
    free(selves.times);
    return 0;
}
