/* CSV by RFC 4180, with the columns that statreg/format.h lists. */
#include <stdlib.h>

#include "base/error.h"
#include "export/text.h"
#include "export/tree.h"
#include "export/value.h"
#include "export/writers.h"

enum {
    CSV_SELF_TIME = -1 /* a timer's self time, which is no figure of the stat alone */
};

/* The columns after the stat's text. A new one goes last. */
static const int csv_columns[] = {
    STATREG_FIGURE_VALUE,    STATREG_FIGURE_COUNT,   STATREG_FIGURE_SUM,  STATREG_FIGURE_MEAN,
    STATREG_FIGURE_STDDEV,   STATREG_FIGURE_MIN,     STATREG_FIGURE_MAX,  STATREG_FIGURE_P50,
    STATREG_FIGURE_P90,      STATREG_FIGURE_P99,     STATREG_FIGURE_P999, CSV_SELF_TIME,
    STATREG_FIGURE_PARALLEL, STATREG_FIGURE_WARMUPS, STATREG_FIGURE_WORK, STATREG_FIGURE_RATE,
};

static void put_csv_header(struct srg_output *out)
{
    srg_put(out, "time_ns,key,kind,detail,unit");
    for (size_t i = 0; i < sizeof csv_columns / sizeof *csv_columns; i++) {
        srg_put_char(out, ',');
        srg_put(out, csv_columns[i] == CSV_SELF_TIME
                         ? "self"
                         : statreg_figure_get_info((enum statreg_figure)csv_columns[i])->name);
    }
    srg_put(out, "\r\n");
}

static void put_csv_text(struct srg_output *out, const char *text)
{
    srg_put_char(out, ',');
    if (text)
        srg_put_csv_text(out, text);
}

static void put_row(struct srg_output *out, int64_t time_ns, const struct statreg_stat *stat,
                    const char *detail, __int128_t self)
{
    uint64_t figures = statreg_stat_figures(stat);

    srg_put_int(out, time_ns);
    put_csv_text(out, stat->key);
    srg_put_char(out, ',');
    srg_put(out, statreg_kind_name(stat->kind));
    put_csv_text(out, detail);
    put_csv_text(out, stat->options->unit);
    for (size_t i = 0; i < sizeof csv_columns / sizeof *csv_columns; i++) {
        srg_put_char(out, ',');
        if (csv_columns[i] == CSV_SELF_TIME ? stat->kind != STATREG_TIMER
                                            : !(figures & STATREG_FIGURE_BIT(csv_columns[i])))
            continue;
        if (csv_columns[i] == CSV_SELF_TIME)
            srg_put_int128(out, self);
        else if (csv_columns[i] == STATREG_FIGURE_PARALLEL)
            srg_put(out, stat->parallel ? "true" : "false");
        else
            srg_put_value(out, srg_value_of(stat, (enum statreg_figure)csv_columns[i]));
    }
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
    put_csv_header(out);
    for (size_t i = 0; i < count && statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        put_row(out, time_ns, &stat, NULL, srg_self_of(&selves, i));
        for (size_t j = 0; j < stat.options->detail_count; j++) {
            stat.value = (int64_t)statreg_stat_bin(&stat, j);
            put_row(out, time_ns, &stat, stat.options->details[j], 0);
        }
    }
    free(selves.times);
    return 0;
}
