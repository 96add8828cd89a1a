/* A plugin that gives the library nothing but its own literals. */
#include <statreg/statreg.h>

static const char *const causes[] = {"plugin_cause"};

STAT_GROUP(plugin_stats, STAT_AVG_EXPORTED(size, .help = "plugin_help", .unit = "plugin_unit"),
           STAT_DETAILED_EXPORTED(errors, .details = causes, .detail_count = 1));

__attribute__((visibility("default"))) int plugin_record(void);

int plugin_record(void)
{
    static const struct statreg_label label = {"plugin_label", "plugin_value"};
    struct plugin_stats stats;
    int error = plugin_stats_init_in(&stats, statreg_global(), "plugin_instance", &label, 1);
    STAT_EVENT(stats, size, 7);
    STAT_EVENT(stats, errors, 1, 0);
    plugin_stats_release(&stats);
    return error ? error : statreg_add(statreg_global(), "plugin_calls", 1);
}
