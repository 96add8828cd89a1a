#include "request.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "attribute.h"
#include "points.h"

enum {
    ENOUGH_BYTES = 1 << 20, /* receivers refuse from 4 MiB up */
    DELTA = 1,
    CUMULATIVE = 2,
    GZIP_WINDOW = 16 + MAX_WBITS,
    MEMORY_LEVEL = 8,
};

/* The messages that hold the points. No point needs more than one of each. */
struct envelope {
    struct {
        Srg__Otlp__Metric metric;
        Srg__Otlp__Points points;
    } * metrics;
    Srg__Otlp__Metric **list;
    ProtobufCBinaryData *points;
    size_t metric_count;

    struct srg_otlp_attribute attributes[SRG_OTLP_MAX_PAIRS];
    Srg__Otlp__Attribute *attribute_list[SRG_OTLP_MAX_PAIRS];
};

static int compare_metrics(const struct srg_otlp_point *a, const struct srg_otlp_point *b)
{
    int order = strcmp(a->name, b->name);
    if (!order)
        order = (int)a->type - (int)b->type;
    return order ? order : strcmp(a->unit, b->unit);
}

static int compare_points(const void *left, const void *right)
{
    const struct srg_otlp_point *a = *(void *const *)left, *b = *(void *const *)right;
    int order = compare_metrics(a, b);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

static Srg__Otlp__Points *start_metric(struct envelope *envelope,
                                       const struct srg_otlp_point *point, bool is_delta)
{
    Srg__Otlp__Metric *metric = &envelope->metrics[envelope->metric_count].metric;
    Srg__Otlp__Points *points = &envelope->metrics[envelope->metric_count].points;
    Srg__Otlp__Points **places[] = {
        [SRG_OTLP_GAUGE] = &metric->gauge,
        [SRG_OTLP_SUM] = &metric->sum,
        [SRG_OTLP_HISTOGRAM] = &metric->histogram,
        [SRG_OTLP_EXPONENTIAL] = &metric->exponential,
    };

    srg__otlp__metric__init(metric);
    metric->name = (char *)point->name;
    metric->description = (char *)point->help;
    metric->unit = *point->unit ? (char *)point->unit : NULL;
    *places[point->type] = points;
    srg__otlp__points__init(points);
    points->has_temporality = point->type != SRG_OTLP_GAUGE;
    points->temporality = is_delta ? DELTA : CUMULATIVE;
    points->has_is_monotonic = points->is_monotonic = point->type == SRG_OTLP_SUM;
    envelope->list[envelope->metric_count++] = metric;
    return points;
}

static void gather_metrics(struct envelope *envelope, struct srg_otlp_points *all, bool is_delta)
{
    Srg__Otlp__Points *points = NULL;

    qsort(all->items, all->count, sizeof(struct srg_otlp_point *), compare_points);
    for (size_t i = 0; i < all->count; i++) {
        struct srg_otlp_point *point = all->items[i];
        if (!points || compare_metrics(all->items[i - 1], point) != 0) {
            points = start_metric(envelope, point, is_delta);
            points->points = &envelope->points[i];
        }
        points->points[points->n_points++] = (ProtobufCBinaryData){point->size, point->bytes};
        if (point->is_negative)
            points->is_monotonic = false;
    }
}

static int pack(struct srg_otlp_request *request, struct envelope *envelope,
                const struct srg_otlp_pairs *attributes)
{
    Srg__Otlp__Request whole = SRG__OTLP__REQUEST__INIT;
    Srg__Otlp__ResourceMetrics of_resource = SRG__OTLP__RESOURCE_METRICS__INIT;
    Srg__Otlp__ScopeMetrics of_scope = SRG__OTLP__SCOPE_METRICS__INIT;
    Srg__Otlp__Resource resource = SRG__OTLP__RESOURCE__INIT;
    Srg__Otlp__Scope scope = SRG__OTLP__SCOPE__INIT;

    for (size_t i = 0; i < attributes->count; i++)
        envelope->attribute_list[i] = srg_otlp_attribute(
            &envelope->attributes[i], attributes->items[i].name, attributes->items[i].value);
    resource.n_attributes = attributes->count;
    resource.attributes = envelope->attribute_list;
    scope.name = "statreg";
    scope.version = (char *)statreg_version();
    of_scope.scope = &scope;
    of_scope.n_metrics = envelope->metric_count;
    of_scope.metrics = envelope->list;
    of_resource.resource = &resource;
    of_resource.n_scopes = whole.n_resources = 1;
    of_resource.scopes = (Srg__Otlp__ScopeMetrics *[]){&of_scope};
    whole.resources = (Srg__Otlp__ResourceMetrics *[]){&of_resource};

    if (!(request->body = malloc(srg__otlp__request__get_packed_size(&whole))))
        return srg_otlp_no_memory();
    request->size = srg__otlp__request__pack(&whole, request->body);
    return 0;
}

static int wrap(struct srg_otlp_request *request, struct srg_otlp_points *points,
                const struct srg_otlp_settings *settings)
{
    struct envelope *envelope = calloc(1, sizeof *envelope);
    int error;

    if (!envelope)
        return srg_otlp_no_memory();
    if ((envelope->metrics = malloc(points->count * sizeof *envelope->metrics)) &&
        (envelope->list = malloc(points->count * sizeof(Srg__Otlp__Metric *))) &&
        (envelope->points = malloc(points->count * sizeof *envelope->points))) {
        gather_metrics(envelope, points, settings->is_delta);
        error = pack(request, envelope, &settings->resource);
    } else {
        error = srg_otlp_no_memory();
    }
    free(envelope->metrics);
    free(envelope->list);
    free(envelope->points);
    free(envelope);
    return error;
}

/* A failure leaves no body. */
static int gzip(struct srg_otlp_request *request)
{
    z_stream stream = {.next_in = request->body, .avail_in = (uInt)request->size};
    uint8_t *packed = NULL;

    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) == Z_OK) {
        stream.avail_out = (uInt)deflateBound(&stream, request->size);
        if ((stream.next_out = packed = malloc(stream.avail_out)))
            deflate(&stream, Z_FINISH);
        request->size = stream.total_out;
        deflateEnd(&stream);
    }
    free(request->body);
    request->body = packed;
    return packed ? 0 : srg_otlp_no_memory();
}

int srg_otlp_encode(struct srg_otlp_request *request, const struct srg_otlp_settings *settings,
                    const struct srg_otlp_source *source, size_t first)
{
    struct srg_otlp_points points = {0};
    struct statreg_stat stat;
    int error = 0;

    *request = (struct srg_otlp_request){.end = first};
    while (!error && points.size < ENOUGH_BYTES &&
           statreg_snapshot_at(source->figures, request->end, &stat) == 0)
        error = srg_otlp_points_add(&points, &stat, srg_otlp_start_of(source, request->end++),
                                    source->time_ns);
    request->points = points.count;
    if (!error && points.count && !(error = wrap(request, &points, settings)) && settings->is_gzip)
        error = gzip(request);
    srg_otlp_points_clear(&points);
    return error;
}
