#include "units.h"

#include <string.h>

static const struct {
    const char *word, *code;
} units[] = {
    {"nanoseconds", "ns"}, {"microseconds", "us"}, {"milliseconds", "ms"}, {"seconds", "s"},
    {"minutes", "min"},    {"hours", "h"},         {"days", "d"},          {"bytes", "By"},
    {"kibibytes", "KiBy"}, {"mebibytes", "MiBy"},  {"bits", "bit"},        {"meters", "m"},
    {"grams", "g"},        {"joules", "J"},        {"watts", "W"},         {"volts", "V"},
    {"amperes", "A"},      {"hertz", "Hz"},        {"celsius", "Cel"},     {"percent", "%"},
    {"ratio", "1"},
};

size_t srg_otlp_unit_size(const char *unit)
{
    return (unit ? strlen(unit) : 0) + sizeof "{}";
}

size_t srg_otlp_unit(char *to, const char *unit)
{
    char *end = to;

    *to = '\0';
    if (!unit || !*unit)
        return 0;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcmp(unit, units[i].word) == 0 || strcmp(unit, units[i].code) == 0)
            return (size_t)(stpcpy(to, units[i].code) - to);

    /* Any other is an annotation, which holds printable ASCII but for spaces and braces. */
    *end++ = '{';
    for (; *unit; unit++)
        if (*unit != '{' && *unit != '}')
            *end++ = (char)(*unit > ' ' && *unit <= '~' ? *unit : '_');
    return (size_t)(stpcpy(end, "}") - to);
}
