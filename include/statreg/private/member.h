/* Private: what STAT_EVENT and STAT_DURATION expand to for a member of a family. */
#ifndef STATREG_PRIVATE_MEMBER_H
#define STATREG_PRIVATE_MEMBER_H

#include <statreg/private/compiler.h>

#if defined(STATREG_GNU_) && !defined(STATREG_CHECK_HEADERS_)
#pragma GCC system_header
#endif

#include <statreg/private/event.h>

#ifndef STATREG_NO_LIBRARY_

STATREG_BEGIN_

/* `handle` is never NULL. It is good until `epoch`, unless that is NULL, is left. */
struct statreg_entered_ {
    const struct statreg_handle *handle;
    void *epoch;
};

/* `handle` is good until `usage` is let go. The lookup failed if that is NULL. */
struct statreg_held_ {
    const struct statreg_handle *handle;
    struct statreg_usage_ *usage;
};

/* For a field's family, which is NULL in a group that is not open. */
STATREG_API struct statreg_entered_ statreg_member_enter_(statreg_family *family,
                                                          const char *const values[]);
STATREG_API void statreg_member_leave_(void *epoch);
STATREG_API struct statreg_held_ statreg_member_hold_(statreg_family *family,
                                                      const char *const values[]);
STATREG_API void statreg_member_let_go_(struct statreg_usage_ *usage);
/* False once the group that had this header, or a copy of it, has been released. */
STATREG_API bool statreg_group_is_open_(const struct statreg_group_ *group);

struct statreg_member_duration_ {
    struct statreg_group_
        group; /* a copy, in case the block releases the group and opens it anew */
    struct statreg_usage_ *usage;
    struct statreg_duration_ timed;
};

STATREG_INLINE_ void statreg_member_duration_end_(struct statreg_member_duration_ *member)
{
    if (member->usage && !statreg_group_is_open_(&member->group))
        return;
    member->timed.group = &member->group;
    statreg_duration_record_(&member->timed, member->usage);
    if (member->usage)
        statreg_member_let_go_(member->usage);
}

STATREG_END_

#endif

/* The values must be used in the expression that makes them: they may point into temporaries. */
#ifdef __cplusplus
extern "C++" {
template <size_t count> struct statreg_values_ {
    const char *each[count];
};
template <typename Stat, size_t count, typename... Values>
inline STATREG_ALWAYS_INLINE_ statreg_values_<count> statreg_values_of_(Stat (*)[count],
                                                                        Values... values)
{
    static_assert(sizeof...(values) == count, "STAT_IN needs one value for each label");
    return {{values...}};
}
}
#define STATREG_VALUES_(shape, ...) statreg_values_of_(shape, __VA_ARGS__).each
#elif defined(STATREG_GNU_)
#define STATREG_VALUES_(shape, ...)                                                    \
    (__extension__({                                                                   \
         _Static_assert(STATREG_TEXT_COUNT_(__VA_ARGS__) == STATREG_LABELS_OF_(shape), \
                        "STAT_IN needs one value for each label");                     \
     }),                                                                               \
     (const char *const[]){__VA_ARGS__})
#else
#define STATREG_VALUES_(shape, ...) \
    sizeof(char[STATREG_TEXT_COUNT_(__VA_ARGS__) == STATREG_LABELS_OF_(shape) ? 1 : -1])
#endif

/* A family's `shape` points to as many handles of its kind as it has labels. */
#define STATREG_LABELS_OF_(shape) (sizeof *(shape) / sizeof(struct statreg_handle))

/* Gives `f` the group, the field, the values in parentheses, and what follows. */
#define STATREG_UNPACK_(f, group, member, ...) \
    STATREG_CALL_(f, group, STATREG_SPLIT_ member, __VA_ARGS__)
#define STATREG_SPLIT_(field, ...) field, (__VA_ARGS__)
#define STATREG_CALL_(f, ...) f(__VA_ARGS__)
#define STATREG_LOOK_UP_(how, field, shape, values) \
    how(*(statreg_family *const *)(field), STATREG_VALUES_IN_(shape, STATREG_OPEN_ values))
#define STATREG_VALUES_IN_(...) STATREG_VALUES_(__VA_ARGS__)

#ifndef STATREG_DISABLE

#define STATREG_MEMBER_EVENT_(group, ...)                                          \
    STATREG_SECOND_(STATREG_PASTE_(STATREG_IF_ALONE_, STATREG_MORE_(__VA_ARGS__)), \
                    STATREG_MEMBER_EVENT_WITH_, )                                  \
    (group, __VA_ARGS__)
#define STATREG_IF_ALONE_0 , STATREG_MEMBER_EVENT_OF_ONE_
#define STATREG_MEMBER_EVENT_OF_ONE_(group, member) STATREG_MEMBER_EVENT_WITH_(group, member, 1)
#define STATREG_MEMBER_EVENT_WITH_(...) STATREG_UNPACK_(STATREG_MEMBER_EVENT_OF_, __VA_ARGS__)

/* None of the caller's code runs between entering and leaving. */
#define STATREG_MEMBER_EVENT_OF_(group, field, values, ...)                                 \
    do {                                                                                    \
        STATREG_AUTO_ statreg_self_ = &(group);                                             \
        STATREG_AUTO_ statreg_stat_ = &statreg_self_->field;                                \
        STATREG_AUTO_ statreg_shape_ = statreg_stat_->statreg_family_labels_;               \
        STATREG_DEFINE_WORD_(*statreg_shape_, STATREG_FIRST_(__VA_ARGS__));                 \
        STATREG_REST_(STATREG_EVALUATE_, __VA_ARGS__)                                       \
        const struct statreg_entered_ statreg_member_ =                                     \
            STATREG_LOOK_UP_(statreg_member_enter_, statreg_stat_, statreg_shape_, values); \
        const struct statreg_handle *statreg_handle_ = statreg_member_.handle;              \
        STATREG_RECORD_AND_FIRE_(*statreg_shape_, field, __VA_ARGS__)                       \
        if (statreg_member_.epoch)                                                          \
            statreg_member_leave_(statreg_member_.epoch);                                   \
    } while (0)

#define STATREG_MEMBER_DURATION_(group, ...)                                         \
    STATREG_UNPACK_(STATREG_MEMBER_DURATION_OF_, group, STATREG_FIRST_(__VA_ARGS__), \
                    STATREG_PASTE_(statreg_timed_, __COUNTER__), __VA_ARGS__)
#define STATREG_MEMBER_DURATION_OF_(group, field, values, timed, ...)               \
    STATREG_AUTO_ timed##_group = &(group);                                         \
    STATREG_AUTO_ timed##_stat = &timed##_group->field;                             \
    STATREG_AUTO_ timed##_shape = timed##_stat->statreg_family_labels_;             \
    const struct statreg_held_ timed##_member =                                     \
        STATREG_LOOK_UP_(statreg_member_hold_, timed##_stat, timed##_shape, values) \
            STATREG_NO_JUMP_PAST_(timed);                                           \
    __attribute__((cleanup(statreg_member_duration_end_),                           \
                   unused)) struct statreg_member_duration_ timed = {               \
        {STATREG_HEADER_(timed##_group, timed##_stat)->instance},                   \
        timed##_member.usage,                                                       \
        {STATREG_KIND_OF_(**timed##_shape),                                         \
         NULL,                                                                      \
         timed##_member.handle,                                                     \
         STATREG_GATE_ADDRESS_(field),                                              \
         STATREG_PROBE_FUNCTION_(field, STATREG_MORE_(__VA_ARGS__)),                \
         {STATREG_REST_(STATREG_ARGUMENT_, __VA_ARGS__) - 1},                       \
         statreg_start_time_()}}

#else

#define STATREG_MEMBER_EVENT_(group, ...) \
    STATREG_UNPACK_(STATREG_MEMBER_CHECK_, group, STATREG_FIRST_(__VA_ARGS__), __VA_ARGS__)
#define STATREG_MEMBER_CHECK_(group, field, values, ...)                                       \
    (0 ? ((void)STATREG_VALUES_IN_((group).field.statreg_family_labels_, STATREG_OPEN_ values) \
              STATREG_REST_(STATREG_CHECK_, __VA_ARGS__))                                      \
       : (void)0)
#define STATREG_MEMBER_DURATION_(group, ...) STATREG_MEMBER_EVENT_(group, __VA_ARGS__)

#endif

#endif
