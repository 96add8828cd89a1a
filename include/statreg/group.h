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
 * Declares a struct of stats. It defines `struct type`, with up to 256 fields, and these functions.
 * It is fine in a header.
 *
 *     int type_init(struct type *, const char *instance);
 *     int type_init_in(struct type *, statreg_registry *, const char *instance,
 *                      const struct statreg_label *labels, size_t label_count);
 *     void type_release(struct type *);
 *
 * Keys are <instance>/<field>, so objects of one instance name share their stats. type_init uses
 * the global registry. type_init_in takes any registry, and adds the labels to every field.
 *
 * If a field fails to open, init returns the first error. That field is harmless and the others
 * work, so release the group either way. The failure also counts in statreg/dropped. A group that
 * is zeroed, as a static one is before init, is harmless too.
 *
 * A copy of a group is the same group, so a group may be moved. The first release ends every copy.
 * Releasing another copy then does nothing, and updating through it is a mistake.
 */
#define STAT_GROUP(type, ...) STATREG_GROUP_(type, __VA_ARGS__)

/*
 * Declare the fields of a STAT_GROUP. Each takes a name, then any members of struct
 * statreg_options, as in .help = "Runs started". An array written in place needs parentheses:
 * .bounds = ((const int64_t[]){10, 100}), .bound_count = 2.
 *
 * A field is a handle, of this type:
 *
 *     STAT_EXPORTED            statreg_counter     a total
 *     STAT_AVG_EXPORTED        statreg_avg         count and sum
 *     STAT_STDDEV_EXPORTED     statreg_stddev      count, sum, variance, min and max
 *     STAT_DETAILED_EXPORTED   statreg_detailed    a total, and its parts by index
 *     STAT_HISTOGRAM_EXPORTED  statreg_histogram   count, sum, min, max and buckets
 *     STAT_REGION_EXPORTED     statreg_region      durations after a warm-up, and work
 *     STAT_STATIC              statreg_gauge       the current value
 *
 * Those with REAL in their names take doubles, and have types such as statreg_real_avg. A
 * STAT_PROBE keeps nothing: it is only the USDT probe that STAT_EVENT describes.
 */
#define STAT_EXPORTED(...) (statreg_counter, __VA_ARGS__)
#define STAT_AVG_EXPORTED(...) (statreg_avg, __VA_ARGS__)
#define STAT_STDDEV_EXPORTED(...) (statreg_stddev, __VA_ARGS__)
#define STAT_DETAILED_EXPORTED(...) (statreg_detailed, __VA_ARGS__)
#define STAT_HISTOGRAM_EXPORTED(...) (statreg_histogram, __VA_ARGS__)
#define STAT_REAL_EXPORTED(...) (statreg_real_counter, __VA_ARGS__)
#define STAT_REAL_AVG_EXPORTED(...) (statreg_real_avg, __VA_ARGS__)
#define STAT_REAL_STDDEV_EXPORTED(...) (statreg_real_stddev, __VA_ARGS__)
#define STAT_REAL_HISTOGRAM_EXPORTED(...) (statreg_real_histogram, __VA_ARGS__)
#define STAT_REGION_EXPORTED(...) (statreg_region, __VA_ARGS__)
#define STAT_STATIC(...) (statreg_gauge, __VA_ARGS__)
#define STAT_STATIC_REAL(...) (statreg_real_gauge, __VA_ARGS__)
#define STAT_PROBE(...) (statreg_probe_, __VA_ARGS__)

/*
 * Make a field a family, with one stat for each set of label values. The label names are constants.
 * STAT_IN names a member:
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
 * Names a member of a family, in place of a field in STAT_EVENT or STAT_DURATION. It compiles only
 * with one value for each label.
 *
 * The values are evaluated once and used at once, also by STAT_DURATION, whose member does not
 * expire before the block is left. The lookup is lock-free if the member exists; else it locks and
 * allocates. One that fails counts in statreg/dropped, and updates nothing.
 */
#define STAT_IN(field, ...) (field, __VA_ARGS__)

/*
 * Defines a group variable at file scope that is ready before main. It is also ready before the
 * constructors and C++ initialisers of default priority. It is in the global registry, and is never
 * released. `static` may precede it.
 *
 * To share one between files, put it in one source file, without `static`. Put the STAT_GROUP and
 * `extern struct type variable;` in a header, which C and C++ may both include. With STAT_GLOBAL
 * itself in the header, the linker reports a multiple definition.
 */
#define STAT_GLOBAL(type, variable, instance) STATREG_GLOBAL_(type, variable, instance)

/*
 * Updates a field of a group.
 *
 *     STAT_EVENT(group, field [, value [, arguments...]])
 *
 * It adds `value` to a counter, records it as a sample, or sets a gauge to it. The value defaults
 * to 1. Up to five integers or pointers may follow, and each is evaluated once. For a detailed
 * field the first of them is the index. It is wait-free, but not async-signal-safe.
 *
 * A floating-point value for a field of integers loses its fraction. That draws a warning, which
 * -Werror leaves a warning. Cast the value if you mean it.
 *
 * Where sys/sdt.h is installed, it is also the USDT probe statreg:<field>, which costs one load
 * until a tracer attaches. STATREG_NO_PROBES leaves probes out. Each argument has 64 bits:
 *
 *     0       the instance name
 *     1       the stat's total, or -1 for STAT_PROBE
 *     2       the value
 *     3 to 7  the arguments that followed the value
 *
 * For a real field, arguments 1 and 2 are the bits of doubles. These attach to a field `queries`:
 *
 *     gdb -ex 'break -probe-stap statreg:queries' -ex run -ex 'print $_probe_arg2' ./program
 *     bpftrace -p "$(pidof program)" -e 'usdt:./program:statreg:queries { @ = sum(arg2); }'
 *
 * bpftrace 0.17 cannot use -p for a probe that is in two modules of one process, such as a program
 * and its plugin.
 */
#define STAT_EVENT(group, ...) \
    STATREG_IF_LIST_(STATREG_MEMBER_EVENT_, STATREG_EVENT_, __VA_ARGS__)(group, __VA_ARGS__)

/*
 * Records the time from here until the block is left.
 *
 *     STAT_DURATION(group, field [, arguments...])
 *
 * It is a STAT_EVENT that happens on any way out of the block but longjmp. It is a declaration, so
 * a goto or case that jumps past it does not compile. Give the timed part braces of its own.
 *
 * The time is in the key's unit if that is one of these, and else in nanoseconds, which are the
 * fastest and lose nothing. The probe always gets nanoseconds.
 *
 *     us (or with the micro sign), usec, microseconds
 *     ms, msec, milliseconds
 *     s, sec, seconds
 *     minutes, hours
 *
 * With the unit "ms", a duration of 0.4 ms is recorded like this:
 *
 * - A real field keeps 0.4.
 * - A counter or an avg carries the remainder to the field's next duration, so a thousand of them
 *   add up to 400.
 * - Any other field takes the nearest integer. Each duration that becomes 0 counts in
 *   statreg/dropped/short_durations.
 */
#define STAT_DURATION(group, ...) \
    STATREG_IF_LIST_(STATREG_MEMBER_DURATION_, STATREG_DURATION_, __VA_ARGS__)(group, __VA_ARGS__)

#endif
