#include "protobuf.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <statreg/exponential.h>
#include <statreg/series.h>

#include "metrics.pb-c.h"

enum {
    SCHEMA = 6, /* buckets 1.09% wide: the coarsest that keep a quantile within 2.5% */
    MOST_NATIVE = (63 << SCHEMA) + 2,
    MOST_LABELS = 2 * STATREG_MAX_LABELS,
};

/* Below any sample but 0. Older servers take an empty histogram for a native one only by this. */
#define ZERO_THRESHOLD 0x1p-128

struct exemplar_parts {
    Srg__Prom__Exemplar message;
    Srg__Prom__Label ids[2], *id_list[2];
    Srg__Prom__Time time;
};

/* The parts of one series' message. */
struct parts {
    Srg__Prom__Label labels[MOST_LABELS], *label_list[MOST_LABELS];
    Srg__Prom__Bucket buckets[STATREG_MAX_BUCKETS], *bucket_list[STATREG_MAX_BUCKETS];
    Srg__Prom__Span spans[MOST_NATIVE / 2], *span_list[MOST_NATIVE / 2];
    struct exemplar_parts exemplars[STATREG_MAX_EXEMPLARS];
    Srg__Prom__Exemplar *exemplar_list[STATREG_MAX_EXEMPLARS];
    uint64_t counts[MOST_NATIVE];
    int64_t deltas[MOST_NATIVE];
};

struct encoder {
    struct srg_protobuf *kept;
    FILE *stream;
    struct parts *parts;
    struct srg_bytes family; /* so far */
    bool is_steady;
    size_t values_done; /* how many of the kept offsets are behind us */
};

static int no_memory(void)
{
    return statreg_fail(-ENOMEM, "out of memory");
}

/* Gives the new bytes, or NULL. */
static uint8_t *extend(struct srg_bytes *bytes, size_t size)
{
    if (bytes->room - bytes->size < size) {
        size_t room = (bytes->size + size) / 2 * 3 + 2;
        uint8_t *start = realloc(bytes->start, room);
        if (!start)
            return NULL;
        *bytes = (struct srg_bytes){start, bytes->size, room};
    }
    bytes->size += size;
    return bytes->start + bytes->size - size;
}

static int append(struct srg_bytes *bytes, const void *from, size_t size)
{
    uint8_t *to = extend(bytes, size);
    if (!to)
        return no_memory();
    memcpy(to, from, size);
    return 0;
}

static int pack(struct srg_bytes *bytes, const ProtobufCMessage *message)
{
    uint8_t *to = extend(bytes, protobuf_c_message_get_packed_size(message));
    if (!to)
        return no_memory();
    protobuf_c_message_pack(message, to);
    return 0;
}

static int end_family(struct encoder *encoder)
{
    struct srg_protobuf *kept = encoder->kept;
    Srg__Prom__Size size = SRG__PROM__SIZE__INIT;
    uint8_t tagged[16];

    size.bytes = encoder->family.size;
    if (size.bytes == 0)
        return 0;
    encoder->family.size = 0;
    size_t length = srg__prom__size__pack(&size, tagged) - 1;
    if (!encoder->is_steady) {
        (void)fwrite(tagged + 1, 1, length, encoder->stream);
        (void)fwrite(encoder->family.start, 1, size.bytes, encoder->stream);
        return 0;
    }
    size_t *offsets = (void *)kept->offsets.start;
    while (encoder->values_done < kept->offsets.size / sizeof *offsets)
        offsets[encoder->values_done++] += kept->steady.size + length;
    int error = append(&kept->steady, tagged + 1, length);
    return error ? error : append(&kept->steady, encoder->family.start, size.bytes);
}

static int begin_family(struct encoder *encoder, const struct statreg_metric *metric)
{
    static const Srg__Prom__Family__Type types[] = {
        [STATREG_METRIC_COUNTER] = SRG__PROM__FAMILY__TYPE__COUNTER,
        [STATREG_METRIC_GAUGE] = SRG__PROM__FAMILY__TYPE__GAUGE,
        [STATREG_METRIC_SUMMARY] = SRG__PROM__FAMILY__TYPE__SUMMARY,
        [STATREG_METRIC_HISTOGRAM] = SRG__PROM__FAMILY__TYPE__HISTOGRAM,
        [STATREG_METRIC_UNTYPED] = SRG__PROM__FAMILY__TYPE__UNTYPED,
    };
    Srg__Prom__Family family = SRG__PROM__FAMILY__INIT;
    int error = end_family(encoder);

    family.name = (char *)metric->name;
    family.help = (char *)metric->help;
    family.unit = (char *)metric->unit;
    family.type = types[metric->type];
    encoder->is_steady = metric->is_steady;
    return error ? error : pack(&encoder->family, &family.base);
}

static Srg__Prom__Label *make_label(Srg__Prom__Label *label, const char *name, const char *value)
{
    srg__prom__label__init(label);
    label->name = (char *)name;
    label->value = (char *)value;
    return label;
}

static Srg__Prom__Exemplar *make_exemplar(struct exemplar_parts *parts,
                                          const struct statreg_exemplar *exemplar, double divisor)
{
    const int64_t second = 1000000000, nanos = (exemplar->time_ns % second + second) % second;

    srg__prom__time__init(&parts->time);
    parts->time.seconds = exemplar->time_ns / second - (exemplar->time_ns % second < 0);
    parts->time.nanos = (int32_t)nanos;
    parts->id_list[0] = make_label(&parts->ids[0], "trace_id", exemplar->trace_id);
    parts->id_list[1] = make_label(&parts->ids[1], "span_id", exemplar->span_id);
    srg__prom__exemplar__init(&parts->message);
    parts->message.labels = parts->id_list;
    parts->message.n_labels = *exemplar->span_id ? 2 : 1;
    parts->message.value = (double)exemplar->value / divisor;
    parts->message.time = &parts->time;
    return &parts->message;
}

static void add_classic(Srg__Prom__Histogram *histogram, struct parts *parts,
                        const struct statreg_series *series)
{
    const struct statreg_exemplar *exemplars = series->stat->exemplars;

    for (size_t i = 0; i < series->stat->exemplar_count; i++)
        parts->exemplar_list[i] =
            make_exemplar(&parts->exemplars[i], &exemplars[i], series->divisor);
    for (size_t i = 0; i < series->bucket_count; i++) {
        Srg__Prom__Bucket *bucket = parts->bucket_list[i] = &parts->buckets[i];
        srg__prom__bucket__init(bucket);
        bucket->bound = series->buckets[i].bound;
        bucket->count = series->buckets[i].count;
        if (series->buckets[i].exemplar)
            bucket->exemplar = parts->exemplar_list[series->buckets[i].exemplar - exemplars];
    }
    histogram->buckets = parts->bucket_list;
    histogram->n_buckets = series->bucket_count;
}

static Srg__Prom__Span *add_span(Srg__Prom__Histogram *histogram, struct parts *parts,
                                 int32_t offset)
{
    Srg__Prom__Span *span = &parts->spans[histogram->n_spans];

    srg__prom__span__init(span);
    span->offset = offset;
    return parts->span_list[histogram->n_spans++] = span;
}

/* Follows add_classic, which makes the exemplars. */
static int add_native(Srg__Prom__Histogram *histogram, struct parts *parts,
                      const struct statreg_series *series)
{
    struct statreg_exponential layout;
    int error = statreg_stat_rebin(series->stat, SCHEMA, 1 / series->divisor, &layout,
                                   parts->counts, MOST_NATIVE);
    if (error)
        return error;
    histogram->has_schema = histogram->has_zero_threshold = histogram->has_zero_count = true;
    histogram->schema = SCHEMA;
    histogram->zero_threshold = ZERO_THRESHOLD;
    histogram->zero_count = layout.zero_count;
    histogram->spans = parts->span_list;
    histogram->deltas = parts->deltas;
    histogram->exemplars = parts->exemplar_list;
    histogram->n_exemplars = series->stat->exemplar_count;

    /* Without buckets this stays the empty span that marks a histogram as native. */
    Srg__Prom__Span *span = add_span(histogram, parts, layout.first);
    uint64_t previous = 0;
    int32_t skipped = 0;
    for (size_t i = 0; i < layout.length; i++) {
        if (parts->counts[i] == 0) {
            skipped++;
            continue;
        }
        if (skipped)
            span = add_span(histogram, parts, skipped);
        skipped = 0;
        span->length++;
        parts->deltas[histogram->n_deltas++] = (int64_t)(parts->counts[i] - previous);
        previous = parts->counts[i];
    }
    return 0;
}

static void add_labels(Srg__Prom__Series *message, struct parts *parts,
                       const struct statreg_series *series)
{
    for (size_t i = 0; i < series->label_count; i++)
        parts->label_list[i] =
            make_label(&parts->labels[i], series->labels[i].name, series->labels[i].value);
    message->labels = parts->label_list;
    message->n_labels = series->label_count;
}

static int pack_series(struct encoder *encoder, const struct statreg_series *series)
{
    Srg__Prom__Member member = SRG__PROM__MEMBER__INIT;
    Srg__Prom__Series message = SRG__PROM__SERIES__INIT;
    Srg__Prom__Value value = SRG__PROM__VALUE__INIT;
    Srg__Prom__Summary summary = SRG__PROM__SUMMARY__INIT;
    Srg__Prom__Histogram histogram = SRG__PROM__HISTOGRAM__INIT;
    int error = 0;

    member.series = &message;
    value.value = summary.sum = histogram.sum = series->value;
    summary.count = histogram.count = series->stat->count;
    add_labels(&message, encoder->parts, series);
    switch (series->metric->type) {
    case STATREG_METRIC_COUNTER:
        message.counter = &value;
        break;
    case STATREG_METRIC_GAUGE:
        message.gauge = &value;
        break;
    case STATREG_METRIC_UNTYPED:
        message.untyped = &value;
        break;
    case STATREG_METRIC_SUMMARY:
        message.summary = &summary;
        break;
    case STATREG_METRIC_HISTOGRAM:
        message.histogram = &histogram;
        add_classic(&histogram, encoder->parts, series);
        /* Older servers take a whole family for what its first series is. */
        if (series->metric->can_rebin)
            error = add_native(&histogram, encoder->parts, series);
        break;
    }
    return error ? error : pack(&encoder->family, &member.base);
}

static int encode(void *context, const struct statreg_series *series)
{
    struct encoder *encoder = context;
    struct srg_protobuf *kept = encoder->kept;

    if (!series->metric) {
        const size_t *offsets = (void *)kept->offsets.start;
        uint64_t bits;
        memcpy(&bits, &series->value, sizeof bits);
        if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) /* the wire is little-endian */
            bits = __builtin_bswap64(bits);
        memcpy(kept->steady.start + offsets[encoder->values_done++], &bits, sizeof bits);
        return 0;
    }
    int error = series->is_first ? begin_family(encoder, series->metric) : 0;
    if (error || (error = pack_series(encoder, series)) || !encoder->is_steady)
        return error;
    /* The value is the last field. end_family adds where the family begins. */
    size_t offset = encoder->family.size - sizeof(double);
    return append(&kept->offsets, &offset, sizeof offset);
}

int srg_protobuf_write(struct srg_protobuf *kept, const statreg_snapshot *snapshot, FILE *stream)
{
    struct encoder encoder = {
        .kept = kept, .stream = stream, .parts = malloc(sizeof(struct parts))};
    uint64_t edition = statreg_snapshot_series_edition(snapshot);

    if (!encoder.parts)
        return no_memory();
    if (edition == 0 || edition != kept->edition)
        kept->steady.size = kept->offsets.size = kept->edition = 0;
    int error = statreg_snapshot_each_series(snapshot, kept->edition, encode, &encoder);
    if (!error)
        error = end_family(&encoder);
    kept->edition = error ? 0 : edition;
    if (!error && kept->steady.size)
        (void)fwrite(kept->steady.start, 1, kept->steady.size, stream);
    free(encoder.family.start);
    free(encoder.parts);
    return !error && ferror(stream) ? no_memory() : error;
}

void srg_protobuf_free(struct srg_protobuf *kept)
{
    free(kept->steady.start);
    free(kept->offsets.start);
}
