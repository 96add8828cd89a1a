/*
 * Declaring stats and updating them.
 *
 *     STAT_GROUP(worker_stats,
 *         STAT_EXPORTED(num_runs, .help = "Runs started"),
 *         STAT_STDDEV_EXPORTED(run_ns, .unit = "ns"));
 *
 *     struct worker_stats stats;
 *     worker_stats_init(&stats, "first");      keys first/num_runs and first/run_ns
 *     STAT_EVENT(stats, num_runs);
 *     { STAT_DURATION(stats, run_ns); work(); }
 *     worker_stats_release(&stats);
 *
 * Define STATREG_DISABLE to compile all of these macros away. Their arguments are then checked but
 * not evaluated, and they need nothing from the library. Defined as 2, it removes calls of
 * functions too. Define STATREG_NO_PROBES to leave out only the USDT probes.
 */
#ifndef STATREG_GROUP_H
#define STATREG_GROUP_H

#include <statreg/private/event.h>
#include <statreg/private/group.h>
#include <statreg/private/member.h>

/*
 * Defines `struct type`, with up to 256 fields, and these functions. It is fine in a header.
 *
 *     int type_init(struct type *, const char *instance);
 *     int type_init_in(struct type *, statreg_registry *, const char *instance,
 *                      const struct statreg_label *labels, size_t label_count);
 *     void type_release(struct type *);
 *
 * Keys are <instance>/<field>, so objects of one instance name share their stats. If a field
 * fails, init returns the first error, that field is harmless and the others work: release the
 * group either way. Such a field also counts in statreg/dropped/fields. A group that is zeroed, as
 * a static one is before init, is harmless too.
 *
 * A copy of a group is the same group. The first release ends every copy, and later ones do
 * nothing.
 */
#define STAT_GROUP(type, ...) STATREG_GROUP_(type, __VA_ARGS__)

/*
 * Fields: a name, then any members of struct statreg_options, as in .help = "Runs started". An
 * array written in place needs parentheses: .bounds = ((const int64_t[]){10, 100}).
 */
#define STAT_EXPORTED(...) (statreg_counter, __VA_ARGS__)
#define STAT_AVG_EXPORTED(...) (statreg_avg, __VA_ARGS__)
#define STAT_STDDEV_EXPORTED(...) (statreg_stddev, __VA_ARGS__)
#define STAT_DETAILED_EXPORTED(...) (statreg_detailed, __VA_ARGS__)
#define STAT_HISTOGRAM_EXPORTED(...) (statreg_histogram, __VA_ARGS__)
#define STAT_REAL_EXPORTED(...) (statreg_real_counter, __VA_ARGS__) /* doubles, to `.decimals` */
#define STAT_REAL_AVG_EXPORTED(...) (statreg_real_avg, __VA_ARGS__)
#define STAT_REAL_STDDEV_EXPORTED(...) (statreg_real_stddev, __VA_ARGS__)
#define STAT_REAL_HISTOGRAM_EXPORTED(...) (statreg_real_histogram, __VA_ARGS__)
#define STAT_REGION_EXPORTED(...) (statreg_region, __VA_ARGS__)
#define STAT_STATIC(...) (statreg_gauge, __VA_ARGS__)           /* the last value set */
#define STAT_STATIC_REAL(...) (statreg_real_gauge, __VA_ARGS__) /* the same, as a double */
#define STAT_PROBE(...) (statreg_probe_, __VA_ARGS__)           /* a USDT probe with no stat */

/*
 * Makes a field a family with these label names, which are constants. STAT_IN names a member:
 *
 *     STAT_GROUP(http_stats, STAT_FAMILY(STAT_EXPORTED(replies), "method", "code"));
 *     STAT_EVENT(stats, STAT_IN(replies, "GET", code));
 *
 * `stats.replies.family` is for the calls of family.h. It is NULL unless the field is open, and the
 * group frees it. statreg_family_new_expiring says what `idle_ms` does.
 */
#define STAT_FAMILY(field, ...) STATREG_FAMILY_(0, field, __VA_ARGS__)
#define STAT_EXPIRING_FAMILY(idle_ms, field, ...) STATREG_FAMILY_(idle_ms, field, __VA_ARGS__)

/*
 * Takes the place of a field in STAT_EVENT and STAT_DURATION. It compiles only with one value for
 * each label. The values are evaluated once and used at once, also by STAT_DURATION, whose member
 * does not expire before the block is left. Lock-free if the member exists; else it locks and
 * allocates. A lookup that fails counts in statreg/dropped.
 */
#define STAT_IN(field, ...) (field, __VA_ARGS__)

/*
 * Defines a group variable at file scope that is ready before main, and before the constructors
 * and C++ initialisers of default priority. `static` may precede it.
 */
#define STAT_GLOBAL(type, variable, instance) STATREG_GLOBAL_(type, variable, instance)

/*
 * STAT_EVENT(group, field [, value [, arguments...]])
 *
 * Adds, records or sets `value`, which defaults to 1. For a detailed field the first argument is
 * the index. Up to five integers or pointers may follow the value; each is evaluated once.
 * Wait-free, but not async-signal-safe. A floating-point value for a field of integers loses its
 * fraction, and draws a warning that -Werror leaves a warning.
 *
 * It is also the USDT probe statreg:<field>. The probe's arguments are the instance name, the
 * stat's total (-1 for STAT_PROBE), the value and the rest, each as 64 bits. A real field's total
 * and value are the bits of doubles.
 */
#define STAT_EVENT(group, ...) \
    STATREG_IF_LIST_(STATREG_MEMBER_EVENT_, STATREG_EVENT_, __VA_ARGS__)(group, __VA_ARGS__)

/*
 * STAT_DURATION(group, field [, arguments...])
 *
 * A STAT_EVENT whose value is the time from here until the block is left, by any way out but
 * longjmp. That is in the key's unit if it is a time, such as "us", "ms" or "seconds", and else in
 * nanoseconds, as it always is for the probe. A real field keeps fractions of its unit. It is a
 * declaration, which no goto or case may pass.
 */
#define STAT_DURATION(group, ...) \
    STATREG_IF_LIST_(STATREG_MEMBER_DURATION_, STATREG_DURATION_, __VA_ARGS__)(group, __VA_ARGS__)

#endif
