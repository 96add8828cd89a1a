/* Private: what the functions of base.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

#include <string.h>

#include <statreg/private/stub.h>

#ifdef __cplusplus
#define STATREG_ZERO_ \
    {                 \
    }
#else
#define STATREG_ZERO_ \
    {                 \
        0             \
    }
#endif

STATREG_FUNCTION_ void statreg_clear_(void *object, size_t size)
{
    if (object)
        memset(object, 0, size);
}
#define STATREG_CLEAR_(object) statreg_clear_(object, sizeof *(object))

/* Stands for every new object, since NULL would mean a failure. It reads as a zeroed handle. */
STATREG_FUNCTION_ void *statreg_dummy_(void)
{
    static void *words[2];
    return words;
}
#define STATREG_DUMMY_(type) ((type *)statreg_dummy_())

STATREG_STUB_(core, const char *, statreg_version, (void), ())
{
    return "disabled";
}

STATREG_STUB_(core, const char *, statreg_last_error, (void), ())
{
    return "";
}

STATREG_STUB_(core, int, statreg_last_error_code, (void), ())
{
    return 0;
}

STATREG_STUB_(core, int, statreg_fail, (int error, const char *reason), (error, reason))
{
    return error;
}
