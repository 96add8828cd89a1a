/* Uses families in each way, as C or C++. Succeeds if the figures are right. */
#include <statreg/group.h>
#include <statreg/reader.h>

#ifdef __cplusplus
#include <string>
#define CODE std::string(40, '2').c_str()
#else
#define CODE "2222222222222222222222222222222222222222"
#endif

#ifndef EVENT_VALUES
#define EVENT_VALUES "GET", CODE
#endif
#ifndef DURATION_VALUES
#define DURATION_VALUES "GET"
#endif

static const char *const causes[] = {"timeout", "refused"};

STAT_GROUP(all_stats, STAT_FAMILY(STAT_EXPORTED(replies, .help = "Replies sent"), "method", "code"),
           STAT_EXPORTED(plain), STAT_FAMILY(STAT_AVG_EXPORTED(batch), "method"),
           STAT_FAMILY(STAT_STDDEV_EXPORTED(run, .unit = "us"), "method"),
           STAT_FAMILY(STAT_DETAILED_EXPORTED(errors, .details = causes, .detail_count = 2),
                       "method"),
           STAT_EXPIRING_FAMILY(60 * 1000, STAT_HISTOGRAM_EXPORTED(latency), "method"),
           STAT_FAMILY(STAT_STATIC(depth), "method"), STAT_FAMILY(STAT_STATIC_REAL(load), "method"),
           STAT_FAMILY(STAT_REAL_EXPORTED(joules), "method"),
           STAT_FAMILY(STAT_REAL_HISTOGRAM_EXPORTED(wait, .unit = "seconds"), "method"),
           STAT_FAMILY(STAT_REGION_EXPORTED(solve), "method"), );

static STAT_GLOBAL(all_stats, stats, "all");

static int use_fields(void)
{
    const char *methods[] = {"GET", "PUT"};
    int evaluated = 0;
    STAT_DURATION(stats, STAT_IN(latency, DURATION_VALUES));
    STAT_DURATION(stats, STAT_IN(run, "GET"), "for the probe", 2);
    STAT_DURATION(stats, STAT_IN(solve, "GET"));
    STAT_EVENT(stats, STAT_IN(replies, EVENT_VALUES));
    STAT_EVENT(stats, STAT_IN(batch, methods[evaluated++]), 4, "for the probe");
    STAT_EVENT(stats, STAT_IN(errors, "GET"), 3, 1);
    STAT_EVENT(stats, STAT_IN(depth, "GET"), -1);
    STAT_EVENT(stats, STAT_IN(load, "GET"), 0.5);
    STAT_EVENT(stats, STAT_IN(joules, "GET"), 0.25);
    STAT_DURATION(stats, STAT_IN(wait, "GET"));
    return evaluated;
}

#ifdef STATREG_DISABLE

int main(void)
{
    return use_fields();
}

#else

extern const char *of_unknown_length[];

static const statreg_counter *through_parameter(statreg_family *family, const char *const values[1])
{
    return statreg_counter_in(family, values);
}

/* However they are written, enough values find the member and an array of too few does not. */
static bool look_up(statreg_family *family)
{
    const char *exact[] = {"GET", "200"}, *const longer[] = {"GET", "200", "more"};
    const char *few[] = {"GET"}, *const few_constant[] = {"GET"}, **pointer = exact;
    __typeof__(&statreg_counter_in) function = statreg_counter_in;
    const statreg_counter *member = function(family, exact);
    const statreg_counter *found[] = {
        statreg_counter_in(family, exact),
        statreg_counter_in(family, longer),
        statreg_counter_in(family, pointer++),
        statreg_counter_in(family, of_unknown_length),
        through_parameter(family, exact),
#ifdef __cplusplus
        ::statreg_counter_in(family, std::initializer_list<const char *>{"GET", "200"}.begin()),
#else
        statreg_counter_in(family, (const char *[]){"GET", "200"}),
        statreg_counter_in((statreg_family *[]){NULL, family}[1], (const char *[]){"GET", "200"}),
#endif
    };
    const statreg_counter *refused[] = {
        statreg_counter_in(family, few),
        statreg_counter_in(family, few_constant),
        statreg_counter_in(family, NULL),
#ifndef __cplusplus
        statreg_counter_in(family, (const char *[]){"GET"}),
#endif
    };
    bool right = member->handle.entry_ && pointer == exact + 1;
    for (size_t i = 0; i < sizeof found / sizeof(void *); i++)
        right &= found[i] == member;
    for (size_t i = 0; i < sizeof refused / sizeof(void *); i++)
        right &= !refused[i]->handle.entry_;
    statreg_counter_in(family, few);
    return right && __builtin_strstr(statreg_last_error(), "fewer values");
}

const char *of_unknown_length[] = {"GET", "200"};

int main(void)
{
    statreg_snapshot *snapshot = statreg_snapshot_new();
    struct statreg_stat stat;
    bool right = use_fields() == 1 && look_up(stats.replies.family) &&
                 !statreg_publish(statreg_global(), snapshot, 0);
#define HAS(key, check) (!statreg_snapshot_find(snapshot, key, &stat) && stat.check)
#define GET "{method=\"GET\"}"
    right = right &&
            HAS("all/replies{code=\"2222222222222222222222222222222222222222\",method=\"GET\"}",
                value == 1) &&
            HAS("all/latency" GET, count == 1) && HAS("all/run" GET, count == 1) &&
            HAS("all/solve" GET, count == 1) && HAS("all/batch" GET, count == 1) &&
            HAS("all/errors" GET, value == 3) && HAS("all/depth" GET, value == -1) &&
            HAS("all/joules" GET, value == 250000) && HAS("all/wait" GET, count == 1) &&
            HAS("all/load" GET, real == 0.5);
    statreg_snapshot_free(snapshot);
    return !right;
}

#endif
