#include "export/exemplar.h"

_Static_assert(sizeof "trace_idspan_id" - 1 + STATREG_MAX_TRACE_ID + STATREG_MAX_SPAN_ID <= 128,
               "OpenMetrics allows an exemplar's labels 128 characters");

/* An id is printable, so it has no newline. */
static void put_exemplar_id(struct srg_output *out, const char *opening, const char *id)
{
    srg_put(out, opening);
    for (; *id; id++) {
        if (*id == '"' || *id == '\\')
            srg_put_char(out, '\\');
        srg_put_char(out, *id);
    }
    srg_put_char(out, '"');
}

static void put_scaled(struct srg_output *out, int64_t value, unsigned decimals)
{
    srg_put_char(out, ' ');
    out->next = srg_format_scaled(srg_output_reserve(out, SRG_NUMBER_MAX), value, decimals);
}

void srg_put_exemplar(struct srg_output *out, const struct statreg_stat *stat, int64_t above,
                      int64_t up_to, unsigned decimals)
{
    const struct statreg_exemplar *exemplar = statreg_stat_exemplar(stat, above, up_to);

    if (!exemplar)
        return;
    out->next--;
    put_exemplar_id(out, " # {trace_id=\"", exemplar->trace_id);
    if (*exemplar->span_id)
        put_exemplar_id(out, ",span_id=\"", exemplar->span_id);
    srg_put_char(out, '}');
    put_scaled(out, exemplar->value, decimals);
    if (exemplar->time_ns)
        put_scaled(out, exemplar->time_ns, 9);
    srg_put_char(out, '\n');
}
