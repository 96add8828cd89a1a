/* Private: what STAT_GROUP and STAT_GLOBAL expand to. */
#ifndef STATREG_PRIVATE_GROUP_H
#define STATREG_PRIVATE_GROUP_H

#include <statreg/family.h>
#include <statreg/private/preprocessor.h>
#include <statreg/registry.h>
#include <statreg/snapshot.h>

STATREG_BEGIN_

typedef struct statreg_probe_ {
    struct statreg_handle handle;
} statreg_probe_;

/* ABI: a group is this header and then one handle for each field. */
struct statreg_group_ {
    char *instance;
};

/* Set in the address `instance` if some field does not keep a duration in nanoseconds. */
enum {
    STATREG_HAS_UNITS_ = 1
};

/* ABI: a field's description. `kind` is an enum statreg_kind, or -1 for a probe alone. */
struct statreg_field_ {
    int kind;
    void (*open)(struct statreg_field_ *field);
    struct statreg_options options;
};

/* Describes field `index` in `field`, whose options are zero, and calls its `open`. */
typedef void statreg_describe_(size_t index, struct statreg_field_ *field);

#ifndef STATREG_NO_LIBRARY_
STATREG_API int statreg_group_open_(struct statreg_group_ *group, size_t field_count,
                                    statreg_describe_ *describe, statreg_registry *registry,
                                    const char *instance, const struct statreg_label *labels,
                                    size_t label_count);
/* Takes the place of `open` for a family. It gives 0. */
STATREG_API int statreg_describe_family_(struct statreg_field_ *field,
                                         const char *const label_names[], size_t label_count,
                                         uint64_t idle_ms);
STATREG_API void statreg_group_release_(struct statreg_group_ *group, size_t field_count);
#endif

STATREG_END_

#define STATREG_KIND_statreg_counter STATREG_COUNTER
#define STATREG_KIND_statreg_avg STATREG_AVG
#define STATREG_KIND_statreg_stddev STATREG_STDDEV
#define STATREG_KIND_statreg_detailed STATREG_DETAILED
#define STATREG_KIND_statreg_histogram STATREG_HISTOGRAM
#define STATREG_KIND_statreg_gauge STATREG_GAUGE
#define STATREG_KIND_statreg_real_gauge STATREG_REAL_GAUGE
#define STATREG_KIND_statreg_real_counter STATREG_REAL_COUNTER
#define STATREG_KIND_statreg_real_avg STATREG_REAL_AVG
#define STATREG_KIND_statreg_real_stddev STATREG_REAL_STDDEV
#define STATREG_KIND_statreg_real_histogram STATREG_REAL_HISTOGRAM
#define STATREG_KIND_statreg_region STATREG_REGION
#define STATREG_KIND_statreg_probe_ (-1)

#define STATREG_TEXT_(token) STATREG_TEXT_NOW_(token)
#define STATREG_TEXT_NOW_(token) #token

/*
 * A field is (tag, name, options...). A family's has (tag, idle_ms, label names...) for its tag,
 * and takes the room of a handle: the second pointer is null, and its type has the kind and count.
 */
#define STATREG_FAMILY_(idle_ms, field, ...) \
    STATREG_FAMILY_OF_((idle_ms, __VA_ARGS__), STATREG_OPEN_ field)
#define STATREG_FAMILY_OF_(...) STATREG_FAMILY_NOW_(__VA_ARGS__)
#define STATREG_FAMILY_NOW_(terms, tag, ...) ((tag, STATREG_OPEN_ terms), __VA_ARGS__)
#define STATREG_FAMILY_TYPE_(tag, idle_ms, ...)                          \
    struct {                                                             \
        statreg_family *family;                                          \
        tag (*statreg_family_labels_)[STATREG_TEXT_COUNT_(__VA_ARGS__)]; \
    }
#define STATREG_TEXT_COUNT_(...) \
    (STATREG_EXTENSION_ sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))
#define STATREG_MEMBER_(tag, ...) \
    STATREG_IF_LIST_(STATREG_FAMILY_TYPE_, , tag) tag STATREG_FIRST_(__VA_ARGS__);

/*
 * Options are assigned one by one, since C++ would want an initialiser's members in order. They are
 * one expression with the call, so that an array written in place is still alive.
 */
#define STATREG_OPTION_(n, assignment) (void)(statreg_out_->options assignment),
#define STATREG_DESCRIBE_(tag, ...) \
    STATREG_IF_LIST_(STATREG_DESCRIBE_FAMILY_, STATREG_DESCRIBE_STAT_, tag)(tag, __VA_ARGS__)
#define STATREG_DESCRIBE_STAT_(tag, ...)                                    \
    if (statreg_index_-- == 0) {                                            \
        statreg_out_->kind = STATREG_KIND_##tag;                            \
        STATREG_SET_OPTIONS_(__VA_ARGS__) statreg_out_->open(statreg_out_); \
    }
#define STATREG_DESCRIBE_FAMILY_(terms, ...)                                              \
    if (statreg_index_-- == 0) {                                                          \
        STATREG_SET_TERMS_ terms;                                                         \
        STATREG_SET_OPTIONS_(__VA_ARGS__)                                                 \
        (void)STATREG_IF_ENABLED_(statreg_describe_family_(                               \
            statreg_out_, statreg_names_, sizeof statreg_names_ / sizeof *statreg_names_, \
            statreg_idle_ms_));                                                           \
    }
#define STATREG_SET_TERMS_(tag, idle_ms, ...)           \
    const char *const statreg_names_[] = {__VA_ARGS__}; \
    const uint64_t statreg_idle_ms_ = (idle_ms);        \
    statreg_out_->kind = STATREG_KIND_##tag
#define STATREG_SET_OPTIONS_(...)                                             \
    statreg_out_->options.field = STATREG_TEXT_(STATREG_FIRST_(__VA_ARGS__)); \
    STATREG_REST_(STATREG_OPTION_, __VA_ARGS__)

#define STATREG_REFUSE_(reason) STATREG_ASSERT_(0, reason);
#define STATREG_FIELD_COUNT_(type) \
    ((sizeof(struct type) - sizeof(struct statreg_group_)) / sizeof(struct statreg_handle))

/* How statreg::Group finds a type's functions. Unlike overloads, it suits every scope. */
#ifdef __cplusplus
#define STATREG_DECLARE_CALLS_(type) struct type##_calls_;
#define STATREG_NAME_CALLS_(type) typedef type##_calls_ statreg_calls_;
#define STATREG_DEFINE_CALLS_(type)                                       \
    struct type##_calls_ {                                                \
        STATREG_MAYBE_UNUSED_ static decltype(&type##_init_in) opener()   \
        {                                                                 \
            return type##_init_in;                                        \
        }                                                                 \
        STATREG_MAYBE_UNUSED_ static decltype(&type##_release) releaser() \
        {                                                                 \
            return type##_release;                                        \
        }                                                                 \
    };
#else
#define STATREG_DECLARE_CALLS_(type)
#define STATREG_NAME_CALLS_(type)
#define STATREG_DEFINE_CALLS_(type)
#endif

#define STATREG_GROUP_(type, ...)                                                                 \
    STATREG_DECLARE_CALLS_(type)                                                                  \
    struct type {                                                                                 \
        STATREG_NAME_CALLS_(type)                                                                 \
        struct statreg_group_ statreg_header_;                                                    \
        STATREG_EACH_(STATREG_MEMBER_, STATREG_REFUSE_, __VA_ARGS__)                              \
    };                                                                                            \
    STATREG_FUNCTION_ void type##_describe_(size_t statreg_index_,                                \
                                            struct statreg_field_ *statreg_out_)                  \
    {                                                                                             \
        statreg_out_->options.group = #type;                                                      \
        STATREG_EACH_(STATREG_DESCRIBE_, STATREG_DROP_, __VA_ARGS__)                              \
    }                                                                                             \
    STATREG_FUNCTION_ int type##_init_in(                                                         \
        struct type *statreg_self_, statreg_registry *statreg_in_, const char *statreg_name_,     \
        const struct statreg_label *statreg_labels_, size_t statreg_count_)                       \
    {                                                                                             \
        STATREG_CLEAR_(statreg_self_);                                                            \
        return STATREG_IF_ENABLED_(statreg_group_open_(                                           \
            &statreg_self_->statreg_header_, STATREG_FIELD_COUNT_(type), type##_describe_,        \
            statreg_in_, statreg_name_, statreg_labels_, statreg_count_));                        \
    }                                                                                             \
    STATREG_FUNCTION_ int type##_init(struct type *statreg_self_, const char *statreg_name_)      \
    {                                                                                             \
        return type##_init_in(statreg_self_, STATREG_DEFAULT_REGISTRY_, statreg_name_, NULL, 0);  \
    }                                                                                             \
    STATREG_FUNCTION_ void type##_release(struct type *statreg_self_)                             \
    {                                                                                             \
        (void)STATREG_IF_ENABLED_(                                                                \
            (statreg_group_release_(&statreg_self_->statreg_header_, STATREG_FIELD_COUNT_(type)), \
             0));                                                                                 \
    }                                                                                             \
    STATREG_DEFINE_CALLS_(type)                                                                   \
    struct type

#ifndef STATREG_NO_LIBRARY_
#define STATREG_CLEAR_(object) __builtin_memset(object, 0, sizeof *(object))
#endif

#ifndef STATREG_DISABLE

#define STATREG_IF_ENABLED_(call) (call)
#define STATREG_DEFAULT_REGISTRY_ statreg_global()
#define STATREG_GLOBAL_(type, variable, instance)                             \
    struct type variable;                                                     \
    __attribute__((constructor(101))) static void variable##_construct_(void) \
    {                                                                         \
        (void)type##_init(&(variable), instance);                             \
    }                                                                         \
    struct type

#else

/* A call, so that neither using the result nor ignoring it draws a warning. */
STATREG_FUNCTION_ int statreg_disabled_(int zero)
{
    return zero;
}

#ifdef STATREG_NO_LIBRARY_
#define statreg_group_open_(group, count, describe, registry, instance, labels, label_count) \
    ((void)(describe), (void)(registry), (void)(instance), (void)(labels), (void)(label_count), 0)
#define statreg_describe_family_(field, names, count, idle_ms) ((void)(names), (void)(idle_ms), 0)
#define statreg_group_release_(group, count) (void)(group)
#endif

/* A dead branch, since clang warns of a static that only sizeof names. */
#define STATREG_IF_ENABLED_(call) statreg_disabled_(0 ? (call) : 0)
#define STATREG_DEFAULT_REGISTRY_ NULL
#define STATREG_GLOBAL_(type, variable, instance) struct type variable STATREG_MAYBE_UNUSED_
#define statreg_set_details(...) STATREG_IF_ENABLED_(statreg_set_details(__VA_ARGS__))

#endif

#endif
