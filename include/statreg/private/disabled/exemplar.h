/* Private: what the functions of exemplar.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, int, statreg_histogram_record_exemplar,
              (const statreg_histogram *histogram, int64_t sample, const char *trace_id,
               const char *span_id),
              (histogram, sample, trace_id, span_id))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_real_histogram_record_exemplar,
              (const statreg_real_histogram *histogram, double sample, const char *trace_id,
               const char *span_id),
              (histogram, sample, trace_id, span_id))
{
    return 0;
}

STATREG_STUB_(core, const struct statreg_exemplar *, statreg_stat_exemplar,
              (const struct statreg_stat *stat, int64_t above, int64_t up_to), (stat, above, up_to))
{
    return NULL;
}
