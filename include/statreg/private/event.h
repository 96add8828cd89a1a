/* Private: what STAT_EVENT and STAT_DURATION expand to. */
#ifndef STATREG_PRIVATE_EVENT_H
#define STATREG_PRIVATE_EVENT_H

#include <statreg/private/compiler.h>

#if defined(STATREG_GNU_) && !defined(STATREG_CHECK_HEADERS_)
#pragma GCC system_header
#endif

#include <statreg/clock.h>
#include <statreg/private/group.h>

#ifndef STATREG_NO_LIBRARY_

#include <statreg/private/probe.h>

STATREG_BEGIN_

typedef void statreg_fire_(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t);

/* A stat's total over all threads since its key was created; -1 for a zeroed handle. */
STATREG_API __attribute__((cold)) int64_t statreg_probe_total_(const struct statreg_handle *handle);
/* For a duration that came out negative: reads the clock with more care, or counts it and gives 0.
 */
STATREG_API __attribute__((cold)) int64_t
statreg_duration_again_(const struct statreg_handle *handle, uint64_t start);
/* The word to record for a duration, in a group that has STATREG_HAS_UNITS_. A kind with decimals
 * gets steps, or -1 for a duration that is dropped. */
STATREG_API int64_t statreg_duration_in_unit_(const struct statreg_group_ *group,
                                              const struct statreg_handle *handle, int64_t ns);
/* The same for a member of a family. */
struct statreg_usage_;
STATREG_API int64_t statreg_duration_in_member_(struct statreg_usage_ *usage,
                                                const struct statreg_handle *handle, int64_t ns);
/* What programs built with version 1.0 call instead: counts the duration, and gives 0. */
STATREG_API __attribute__((cold)) int64_t
statreg_clock_stepped_back_(const struct statreg_handle *handle);

#define STATREG_HAS_DECIMALS_(kind) ((unsigned)(kind)-STATREG_REAL_COUNTER < 4)
#define STATREG_TAKES_DOUBLES_(kind) ((kind) == STATREG_REAL_GAUGE || STATREG_HAS_DECIMALS_(kind))

/* With `kind` constant, the compiler keeps one case. */
STATREG_INLINE_ bool statreg_try_kind_(int kind, const struct statreg_handle *handle, uint64_t gate,
                                       int64_t value, uint64_t index)
{
    switch (kind) {
    case STATREG_COUNTER:
        return statreg_try_counter_(handle, gate, value, index);
    case STATREG_AVG:
        return statreg_try_avg_(handle, gate, value, index);
    case STATREG_STDDEV:
        return statreg_try_stddev_(handle, gate, value, index);
    case STATREG_DETAILED:
        return statreg_try_detailed_(handle, gate, value, index);
    case STATREG_HISTOGRAM:
        return statreg_try_histogram_(handle, gate, value, index);
    case STATREG_GAUGE:
    case STATREG_REAL_GAUGE:
        return statreg_try_gauge_(handle, gate, value, index);
    case STATREG_REAL_COUNTER:
        return statreg_try_real_counter_(handle, gate, value);
    case STATREG_REAL_AVG:
        return statreg_try_real_avg_(handle, gate, value);
    case STATREG_REAL_STDDEV:
        return statreg_try_real_stddev_(handle, gate, value);
    case STATREG_REAL_HISTOGRAM:
        return statreg_try_real_histogram_(handle, gate, value);
    case STATREG_REGION:
        return false;
    default:
        return !gate;
    }
}

/* Unoptimised code would keep every case, and 2 KiB of stack for them, so it calls this copy. */
STATREG_API bool statreg_try_any_kind_(int kind, const struct statreg_handle *handle, uint64_t gate,
                                       int64_t value, uint64_t index);
#ifdef __OPTIMIZE__
#define STATREG_TRY_KIND_ statreg_try_kind_
#else
#define STATREG_TRY_KIND_ statreg_try_any_kind_
#endif

STATREG_INLINE_ void statreg_record_kind_slowly_(int kind, const struct statreg_handle *handle,
                                                 int64_t value, uint64_t index)
{
    if (STATREG_HAS_DECIMALS_(kind))
        statreg_record_real_slowly_(handle, value, statreg_mirror_offset_());
    else
        statreg_record_slowly_(handle, value, index, statreg_mirror_offset_());
}

/* The same as statreg_try_kind_, but a kind with decimals is given its steps. */
STATREG_INLINE_ bool statreg_try_duration_(int kind, const struct statreg_handle *handle,
                                           uint64_t gate, int64_t value, uint64_t index)
{
    const struct statreg_handle integer = statreg_integer_handle_(handle);
    switch (kind) {
    case STATREG_REAL_COUNTER:
        return STATREG_TRY_KIND_(STATREG_COUNTER, &integer, gate, value, index);
    case STATREG_REAL_AVG:
        return STATREG_TRY_KIND_(STATREG_AVG, &integer, gate, value, index);
    case STATREG_REAL_STDDEV:
        return STATREG_TRY_KIND_(STATREG_STDDEV, &integer, gate, value, index);
    case STATREG_REAL_HISTOGRAM:
        return STATREG_TRY_KIND_(STATREG_HISTOGRAM, &integer, gate, value, index);
    default:
        return STATREG_TRY_KIND_(kind, handle, gate, value, index);
    }
}

STATREG_INLINE_ int64_t statreg_probe_name_(const struct statreg_group_ *group)
{
    return (int64_t)(group->instance ? group->instance : "");
}

struct statreg_duration_ {
    int kind;
    const struct statreg_group_ *group;
    const struct statreg_handle *handle;
    volatile uint64_t *gate;
    statreg_fire_ *fire;
    int64_t arguments[6];
    uint64_t start;
};

/* `usage` is NULL but for a member of a family. */
STATREG_INLINE_ void statreg_duration_record_(const struct statreg_duration_ *timed,
                                              struct statreg_usage_ *usage)
{
    const int64_t *more = timed->arguments;
    int64_t ns = (int64_t)(statreg_end_time_() - timed->start), value;
    uint64_t gate = timed->gate ? *timed->gate : 0;
    if (STATREG_UNLIKELY_(ns < 0))
        ns = statreg_duration_again_(timed->handle, timed->start);
    value = timed->kind == STATREG_REAL_GAUGE ? statreg_real_bits_((double)ns) : ns;
    if (usage)
        value = statreg_duration_in_member_(usage, timed->handle, ns);
    else if (STATREG_UNLIKELY_((uintptr_t)timed->group->instance & STATREG_HAS_UNITS_))
        value = statreg_duration_in_unit_(timed->group, timed->handle, ns);
    if (STATREG_HAS_DECIMALS_(timed->kind) && STATREG_UNLIKELY_(value < 0))
        return;
    if (STATREG_LIKELY_(
            statreg_try_duration_(timed->kind, timed->handle, gate, value, (uint64_t)more[0])))
        return;
    statreg_record_slowly_(timed->handle, value, (uint64_t)more[0], statreg_mirror_offset_());
    if (gate)
        timed->fire(statreg_probe_name_(timed->group), statreg_probe_total_(timed->handle), ns,
                    more[0], more[1], more[2], more[3], more[4]);
}

STATREG_INLINE_ void statreg_duration_end_(const struct statreg_duration_ *timed)
{
    statreg_duration_record_(timed, NULL);
}

STATREG_END_

#define STATREG_KINDS_(f)                                                                        \
    f(statreg_counter) f(statreg_avg) f(statreg_stddev) f(statreg_detailed) f(statreg_histogram) \
        f(statreg_gauge) f(statreg_real_gauge) f(statreg_region) f(statreg_real_counter)         \
            f(statreg_real_avg) f(statreg_real_stddev) f(statreg_real_histogram) f(statreg_probe_)

struct statreg_whole_ {
    int64_t sample;
};

struct statreg_fraction_ {
#ifdef __clang__
    __attribute__((deprecated("this stat keeps integers, and cuts the fraction off")))
#endif
    double sample;
};

/*
 * Warns if `check` points to a fraction. The pragma makes it a warning whatever the flags say. Each
 * compiler has the one warning here that it gives even if this is a system header.
 */
#ifdef __clang__
#define STATREG_WARN_IF_CUT_(check)                                     \
    STATREG_PRAGMA_(GCC diagnostic push)                                \
    STATREG_PRAGMA_(GCC diagnostic warning "-Wdeprecated-declarations") \
    (void)sizeof((check)->sample);                                      \
    STATREG_PRAGMA_(GCC diagnostic pop)
#else
#define STATREG_WARN_IF_CUT_(check)                                                                \
    STATREG_PRAGMA_(GCC diagnostic push)                                                           \
    STATREG_PRAGMA_(GCC diagnostic warning "-Wfloat-conversion")                                   \
    const int64_t statreg_keeps_integers_ __attribute__((unused)) = (check) ? (check)->sample : 0; \
    STATREG_PRAGMA_(GCC diagnostic pop)
#endif

/* What STATREG_KIND_OF_ gives for anything but a stat. */
#define STATREG_NO_KIND_ 100
#define STATREG_NEED_STAT_(field)                    \
    STATREG_EXTENSION_ STATREG_ASSERT_(              \
        STATREG_KIND_OF_(field) != STATREG_NO_KIND_, \
        "this field is no stat; a family needs STAT_IN(field, values...)")

/*
 * STATREG_KIND_OF_ gives a field's kind. STATREG_DEFINE_WORD_ defines statreg_word_, a value as the
 * word to record. After it, STATREG_SAMPLE_ is a null pointer for STATREG_WARN_IF_CUT_.
 *
 * A compiler repeats an error wherever an argument is repeated, but says nothing more of a variable
 * whose type it could not deduce. So each argument appears once, to initialise a STATREG_AUTO_.
 */
#ifdef __cplusplus

#define STATREG_KIND_OF_(field) ((int)sizeof(*statreg_kind_plus_2_(field)) - 2)
#define STATREG_KIND_OVERLOAD_(tag) \
    char(*statreg_kind_plus_2_(const tag &))[STATREG_KIND_##tag + 2];
extern "C++" {
STATREG_KINDS_(STATREG_KIND_OVERLOAD_)
char (*statreg_kind_plus_2_(...))[STATREG_NO_KIND_ + 2];
template <typename Stat, typename Value>
inline __attribute__((always_inline)) int64_t statreg_value_(const Stat *stat, Value &value)
{
    constexpr int kind = STATREG_KIND_OF_(*stat);
    if constexpr (STATREG_TAKES_DOUBLES_(kind))
        return statreg_real_bits_(static_cast<double>(value));
    else if constexpr (kind == STATREG_KIND_statreg_probe_)
        return (int64_t)value;
    else
        return static_cast<int64_t>(value);
}

template <typename Value> char statreg_two_if_real_(const Value *);
short statreg_two_if_real_(const float *);
short statreg_two_if_real_(const double *);
short statreg_two_if_real_(const long double *);

template <bool cut> struct statreg_sample_ : statreg_whole_ {
};
template <> struct statreg_sample_<true> : statreg_fraction_ {
};
template <typename Stat, typename Value>
inline __attribute__((always_inline)) auto statreg_check_of_(const Stat *stat, Value *value)
    -> statreg_sample_<!STATREG_TAKES_DOUBLES_(STATREG_KIND_OF_(*stat)) &&
                       sizeof(statreg_two_if_real_(value)) == 2> *
{
    return nullptr;
}
}
#define STATREG_AUTO_ const auto
#define STATREG_DEFINE_WORD_(stat, value) \
    auto statreg_given_ = (value);        \
    const int64_t statreg_word_ = statreg_value_(stat, statreg_given_)
#define STATREG_SAMPLE_(stat) statreg_check_of_(stat, __builtin_addressof(statreg_given_))

#else

#define STATREG_AUTO_ __extension__ const __auto_type
#define STATREG_KIND_CASE_(tag) , tag : STATREG_KIND_##tag
#define STATREG_KIND_OF_(field) \
    (__extension__ _Generic((field)STATREG_KINDS_(STATREG_KIND_CASE_), default : STATREG_NO_KIND_))
#define STATREG_IF_DOUBLES_(field, yes, no)                                              \
    _Generic((char(*)[1 + STATREG_TAKES_DOUBLES_(STATREG_KIND_OF_(field))])0, char(*)[2] \
             : yes, default                                                              \
             : no)
/* Only a probe takes a pointer as its value: for any other field the product does not compile. */
#define STATREG_VALUE_(field, value)                                                             \
    STATREG_IF_DOUBLES_(field, statreg_real_bits_((double)STATREG_IF_DOUBLES_(field, value, 0)), \
                        _Generic((field), statreg_probe_                                         \
                                 : (int64_t)(value), default                                     \
                                 : (int64_t)(1 * _Generic((field), statreg_probe_ : 0, default   \
                                                          : (value)))))
#define STATREG_REAL_TYPE_CLASS_ 8
/* The comma lets the value be a bit-field. */
#define STATREG_DEFINE_WORD_(stat, value)                                                \
    STATREG_AUTO_ statreg_given_ = ((void)0, (value));                                   \
    const int64_t statreg_word_ = __extension__ STATREG_VALUE_(*(stat), statreg_given_); \
    __typeof__(__builtin_choose_expr(                                                    \
        __builtin_classify_type(statreg_given_) == STATREG_REAL_TYPE_CLASS_,             \
        (struct statreg_fraction_ *)0, (struct statreg_whole_ *)0)) statreg_check_ = NULL
#define STATREG_SAMPLE_(stat) \
    (__extension__ STATREG_IF_DOUBLES_(*(stat), (struct statreg_whole_ *)0, statreg_check_))

#endif

#endif

#ifndef STATREG_DISABLE

#define STATREG_ARGUMENT_(n, argument) (int64_t)(argument),
#define STATREG_EVALUATE_(n, argument) const int64_t statreg_argument##n##_ = (int64_t)(argument);
#define STATREG_EVALUATED_(n, argument) , statreg_argument##n##_
#define STATREG_SAME_(n, argument) statreg_argument##n##_,

#define STATREG_EVENT_(group, ...)                                                   \
    STATREG_SECOND_(STATREG_PASTE_(STATREG_IF_MORE_IS_, STATREG_MORE_(__VA_ARGS__)), \
                    STATREG_EVENT_OF_, )                                             \
    (group, __VA_ARGS__)
#define STATREG_IF_MORE_IS_0 , STATREG_EVENT_OF_ONE_
#define STATREG_EVENT_OF_ONE_(group, field) STATREG_EVENT_OF_(group, field, 1)

/* A group's header. Naming the stat spares a second error if that could not be found. */
#define STATREG_HEADER_(group, stat) (&((void)(stat), (group))->statreg_header_)

/* Records statreg_word_ through statreg_handle_, and fires the probe. */
#define STATREG_RECORD_AND_FIRE_(stat, field, ...)                                             \
    const uint64_t statreg_detail_ =                                                           \
        (uint64_t)STATREG_FIRST_(STATREG_REST_(STATREG_SAME_, __VA_ARGS__) - 1);               \
    STATREG_WARN_IF_CUT_(STATREG_SAMPLE_(stat))                                                \
    if (STATREG_UNLIKELY_(!STATREG_TRY_KIND_(STATREG_KIND_OF_(*(stat)), statreg_handle_,       \
                                             STATREG_GATE_(field), statreg_word_,              \
                                             statreg_detail_))) {                              \
        statreg_record_kind_slowly_(STATREG_KIND_OF_(*(stat)), statreg_handle_, statreg_word_, \
                                    statreg_detail_);                                          \
        if (STATREG_GATE_(field))                                                              \
            STATREG_FIRE_(field, statreg_probe_name_(STATREG_HEADER_(statreg_self_, stat)),    \
                          statreg_probe_total_(statreg_handle_),                               \
                          statreg_word_ STATREG_REST_(STATREG_EVALUATED_, __VA_ARGS__));       \
    }

/* The variable arguments are the value and then the caller's arguments for the probe. */
#define STATREG_EVENT_OF_(group, field, ...)                              \
    do {                                                                  \
        STATREG_AUTO_ statreg_self_ = &(group);                           \
        STATREG_AUTO_ statreg_stat_ = &statreg_self_->field;              \
        const struct statreg_handle *statreg_handle_ =                    \
            (const struct statreg_handle *)statreg_stat_;                 \
        STATREG_NEED_STAT_(*statreg_stat_);                               \
        STATREG_DEFINE_WORD_(statreg_stat_, STATREG_FIRST_(__VA_ARGS__)); \
        STATREG_REST_(STATREG_EVALUATE_, __VA_ARGS__)                     \
        STATREG_RECORD_AND_FIRE_(statreg_stat_, field, __VA_ARGS__)       \
    } while (0)

#define STATREG_DURATION_(group, ...)                                        \
    STATREG_DURATION_AS_(STATREG_PASTE_(statreg_timed_, __COUNTER__), group, \
                         STATREG_FIRST_(__VA_ARGS__), __VA_ARGS__)
#define STATREG_DURATION_AS_(...) STATREG_DURATION_NOW_(__VA_ARGS__)
#define STATREG_DURATION_NOW_(timed, group, field, ...)                           \
    STATREG_AUTO_ timed##_group = &(group);                                       \
    STATREG_AUTO_ timed##_stat = &timed##_group->field;                           \
    const struct statreg_handle *timed##_handle =                                 \
        (const struct statreg_handle *)timed##_stat STATREG_NO_JUMP_PAST_(timed); \
    STATREG_NEED_STAT_(*timed##_stat);                                            \
    __attribute__((cleanup(statreg_duration_end_), unused))                       \
    const struct statreg_duration_ timed = {                                      \
        STATREG_KIND_OF_(*timed##_stat),                                          \
        STATREG_HEADER_(timed##_group, timed##_stat),                             \
        timed##_handle,                                                           \
        STATREG_GATE_ADDRESS_(field),                                             \
        STATREG_PROBE_FUNCTION_(field, STATREG_MORE_(__VA_ARGS__)),               \
        {STATREG_REST_(STATREG_ARGUMENT_, __VA_ARGS__) - 1},                      \
        statreg_start_time_()}

#else

#define STATREG_CHECK_(n, argument) , (void)(int64_t)(argument)
#define STATREG_EVENT_(group, ...)                                                               \
    (0 ? ((void)&(group).STATREG_FIRST_(__VA_ARGS__) STATREG_REST_(STATREG_CHECK_, __VA_ARGS__)) \
       : (void)0)
#define STATREG_DURATION_(group, ...) STATREG_EVENT_(group, __VA_ARGS__)

#endif

#endif
