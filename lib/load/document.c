#include "document.h"

#include <inttypes.h>
#include <string.h>

#include "member.h"

#define FORMAT "statreg"

enum {
    VERSION = 1
};

bool srg_is_snapshot_member(const char *name)
{
    static const char *const names[] = {"format",        "version",     "time_ns",
                                        "time_ns_exact", "interval_ns", "interval_ns_exact",
                                        "reset",         "ranks",       "stats"};

    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static void read_info(struct srg_object head, struct statreg_snapshot_info *info)
{
    uint64_t version = srg_get_uint(head, "version");

    if (!head.fault->error && version != VERSION)
        srg_refuse_as(head.fault, version > VERSION ? -ENOTSUP : -EBADMSG,
                      "the snapshot has version %" PRIu64 ", but statreg %s reads version %d",
                      version, statreg_version(), VERSION);
    uint64_t ranks = srg_has(head, "ranks") ? srg_get_uint(head, "ranks") : 0;
    if (ranks > UINT32_MAX)
        srg_refuse(head.fault, "\"ranks\" is out of range");
    info->ranks = (uint32_t)ranks;
    info->time_ns = srg_get_int_or(head, "time_ns", 0);
    info->interval_ns = srg_has(head, "interval_ns") ? srg_get_uint(head, "interval_ns") : 0;
    info->reset = srg_get_flag(head, "reset");
    srg_get_array(head, "stats");
}

static void read_root(struct srg_document *document, const struct srg_value *value)
{
    struct srg_object root = srg_object_of(value, document->fault);
    const struct srg_value *format = srg_find(root, "format");

    root.fault->position = document->open[0].start;
    if (format && strcmp(srg_value_text(format), FORMAT) == 0) {
        document->result = &document->stats.store;
        read_info(root, &document->result->info);
    } else if (srg_find(root, "total") && srg_find(root, "count") &&
               (srg_find(root, "self") || srg_find(root, "children"))) {
        document->result = &document->timers.store;
        srg_read_root_timer(&document->timers, value, document->open[0].start);
    } else if (!root.fault->error) {
        srg_refuse(root.fault,
                   "neither a statreg snapshot, which has \"format\": \"" FORMAT "\", nor a "
                   "timer file, which has \"total\", \"count\" and \"self\"");
    }
    if (!root.fault->error && document->result->fault.error)
        *root.fault = document->result->fault;
}

static enum srg_role role_of(const struct srg_value *value, enum srg_role parent)
{
    /* A name of NULL stands for every item. */
    static const struct {
        enum srg_role parent, role;
        const char *name;
        enum srg_type type;
    } roles[] = {
        {.parent = SRG_STATS, .role = SRG_STAT},
        {.parent = SRG_CHILDREN, .role = SRG_CHILD},
        {.parent = SRG_GAUGES, .role = SRG_GAUGE},
        {.parent = SRG_METADATA, .role = SRG_DATUM},
        {SRG_ROOT, SRG_STATS, "stats", SRG_ARRAY},
        {SRG_ROOT, SRG_GAUGES, "gauges", SRG_OBJECT},
        {SRG_ROOT, SRG_METADATA, "metadata", SRG_OBJECT},
        {SRG_ROOT, SRG_CHILDREN, "children", SRG_OBJECT},
        {SRG_CHILD, SRG_CHILDREN, "children", SRG_OBJECT},
    };

    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
        if (roles[i].parent == parent &&
            (!roles[i].name ||
             (value->type == roles[i].type && strcmp(value->name, roles[i].name) == 0)))
            return roles[i].role;
    return SRG_UNUSED;
}

static bool begin_document_value(void *context, const struct srg_value *value, size_t depth,
                                 struct srg_position start)
{
    struct srg_document *document = context;
    enum srg_role role = depth ? role_of(value, document->open[depth - 1].role) : SRG_ROOT;

    document->open[depth].role = role;
    document->open[depth].start = start;
    if (role == SRG_CHILD)
        srg_enter_timer(&document->timers, value, start);
    return role == SRG_STAT || role == SRG_GAUGE || role == SRG_DATUM;
}

static bool end_document_value(void *context, const struct srg_value *value, size_t depth)
{
    struct srg_document *document = context;
    enum srg_role role = document->open[depth].role;
    struct srg_store *store = role == SRG_STAT ? &document->stats.store : &document->timers.store;

    if (role == SRG_ROOT) {
        read_root(document, value);
        return true;
    }
    if (!store->fault.error) {
        store->fault.position = document->open[depth].start;
        if (role == SRG_STAT)
            srg_read_stat(&document->stats, value);
        else if (role == SRG_CHILD)
            srg_leave_timer(&document->timers, value);
        else if (role == SRG_GAUGE)
            srg_read_gauge(&document->timers, value);
        else if (role == SRG_DATUM)
            srg_read_metadata(&document->timers, value);
    }
    /* These cannot wait for the end. */
    if (store->fault.error == -EFBIG || store->fault.error == -ENOMEM)
        *document->fault = store->fault;
    enum srg_role parent = document->open[depth - 1].role;
    return parent == SRG_ROOT || parent == SRG_CHILD;
}

void srg_document_attach(struct srg_document *document, struct srg_parser *parser)
{
    parser->reader = (struct srg_value_reader){begin_document_value, end_document_value, document};
    document->fault = &parser->fault;
    srg_timers_clear(&document->timers);
}

void srg_document_clear(struct srg_document *document)
{
    srg_store_clear(&document->stats.store);
    srg_timers_clear(&document->timers);
    document->result = NULL;
}
