#include "member.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define EXACT "_exact"
#define MOST_PLAIN_STEPS UINT64_C(999999999999999) /* a double keeps any 15 digits */

struct member {
    const struct srg_value *plain, *exact;
};

struct integer {
    bool negative;
    uint64_t words[3]; /* the magnitude, least significant first */
};

static void complain(struct srg_fault *fault, const char *name, const char *complaint)
{
    if (!fault->error)
        srg_refuse(fault, "\"%.60s\" %s", name, complaint);
}

struct srg_object srg_object_of(const struct srg_value *value, struct srg_fault *fault)
{
    if (value->type != SRG_OBJECT && !fault->error)
        srg_refuse(fault, "not an object");
    return (struct srg_object){value, fault, 0};
}

static struct member search(struct srg_object object, const char *name)
{
    struct member member = {0};
    size_t length = strlen(name);

    for (const struct srg_value *item = NULL; (item = srg_next_item(object.value, item));) {
        if (*item->name != *name)
            continue;
        bool is_exact = item->name_length == length + strlen(EXACT) &&
                        memcmp(item->name + length, EXACT, strlen(EXACT)) == 0;
        if ((item->name_length != length && !is_exact) || memcmp(item->name, name, length) != 0)
            continue;
        const struct srg_value **found = is_exact ? &member.exact : &member.plain;
        if (*found) {
            complain(object.fault, item->name, "appears twice");
            return (struct member){0};
        }
        *found = item;
    }
    return member;
}

static inline struct member find_with_nulls(struct srg_object object, const char *name)
{
    bool may_have = object.value->initials & srg_initial_of(name) && !object.fault->error;
    return may_have ? search(object, name) : (struct member){0};
}

static const struct srg_value *unless_null(const struct srg_value *value)
{
    return value && value->type != SRG_NULL ? value : NULL;
}

static inline struct member find(struct srg_object object, const char *name)
{
    struct member member = find_with_nulls(object, name);
    return (struct member){unless_null(member.plain), unless_null(member.exact)};
}

const struct srg_value *srg_find(struct srg_object object, const char *name)
{
    return find_with_nulls(object, name).plain;
}

bool srg_has(struct srg_object object, const char *name)
{
    struct member member = find(object, name);
    return member.plain || member.exact;
}

const struct srg_value *srg_get_optional(struct srg_object object, const char *name,
                                         enum srg_type type)
{
    const struct srg_value *value = find(object, name).plain;
    if (!value || value->type == type)
        return value;
    complain(object.fault, name, type == SRG_ARRAY ? "is not an array" : "is not an object");
    return NULL;
}

const struct srg_value *srg_get_array(struct srg_object object, const char *name)
{
    const struct srg_value *array = srg_get_optional(object, name, SRG_ARRAY);
    if (!array)
        complain(object.fault, name, "is missing");
    return array;
}

const char *srg_name_of(const struct srg_value *value, struct srg_fault *fault)
{
    if (strlen(value->name) != value->name_length && !fault->error)
        srg_refuse(fault, "a name holds a NUL character");
    return value->name;
}

const char *srg_text_of(const struct srg_value *value, const char *name, struct srg_fault *fault)
{
    if (!value || value->type != SRG_STRING)
        complain(fault, name, value ? "is not a string" : "is missing");
    else if (strlen(srg_value_text(value)) != value->length)
        complain(fault, name, "holds a NUL character");
    return value && !fault->error ? srg_value_text(value) : NULL;
}

const char *srg_get_text(struct srg_object object, const char *name)
{
    return srg_text_of(find(object, name).plain, name, object.fault);
}

const char *srg_get_optional_text(struct srg_object object, const char *name)
{
    const struct srg_value *value = find(object, name).plain;
    return value ? srg_text_of(value, name, object.fault) : NULL;
}

bool srg_get_flag(struct srg_object object, const char *name)
{
    const struct srg_value *value = find(object, name).plain;
    if (value && value->type != SRG_TRUE && value->type != SRG_FALSE)
        complain(object.fault, name, "is neither true nor false");
    return value && value->type == SRG_TRUE;
}

bool srg_is_integer(const struct srg_value *value, int64_t *integer)
{
    if (!value || value->type != SRG_NUMBER)
        return false;
    const char *digit = srg_value_text(value);
    bool negative = *digit == '-';
    uint64_t magnitude = 0;

    if (value->length - negative > strlen("9223372036854775807"))
        return false;
    for (digit += negative; *digit >= '0' && *digit <= '9'; digit++)
        magnitude = magnitude * 10 + (unsigned)(*digit - '0');
    *integer = (int64_t)(negative ? -magnitude : magnitude);
    return !*digit && magnitude <= (uint64_t)INT64_MAX + negative;
}

/* Making the C locale allocates nothing, and cannot fail. */
double srg_real_of(const struct srg_value *number)
{
    locale_t locale = newlocale(LC_ALL_MASK, "C", NULL);
    double real = strtod_l(srg_value_text(number), NULL, locale);
    freelocale(locale);
    return real;
}

/* The functions that give a string give a complaint, or NULL for none. */
static const char *from_number(const struct srg_value *plain, struct integer *integer)
{
    int64_t value;

    if (!plain || plain->type != SRG_NUMBER)
        return plain ? "is not a number" : "is missing";
    if (!srg_is_integer(plain, &value)) {
        double real = srg_real_of(plain);
        if (isinf(real))
            return "is not a number";
        if (real != trunc(real))
            return "is not a whole number";
        if (fabs(real) > (double)SRG_EXACT_LIMIT)
            return "may have been rounded, and has no _exact sibling";
        value = (int64_t)real;
    }
    *integer = (struct integer){value < 0, {value < 0 ? -(uint64_t)value : (uint64_t)value}};
    return NULL;
}

static bool append_digit(struct integer *integer, unsigned digit)
{
    __uint128_t carry = digit;
    for (size_t i = 0; i < 3; i++) {
        carry += (__uint128_t)integer->words[i] * 10;
        integer->words[i] = (uint64_t)carry;
        carry >>= 64;
    }
    return !carry;
}

static bool is_zero(const struct integer *integer)
{
    return !integer->words[0] && !integer->words[1] && !integer->words[2];
}

/* Multiplies a number's text, which may have a point and an exponent, by 10^decimals. */
static const char *from_decimal(const char *text, unsigned decimals, struct integer *integer)
{
    const long far = 1L << 40;
    size_t sign = *text == '-', length = strcspn(text, "eE");
    long exponent = text[length] ? strtol(text + length + 1, NULL, 10) : 0;
    long wanted = (long)(strcspn(text, ".eE") - sign) + decimals + MAX(-far, MIN(exponent, far));

    *integer = (struct integer){0};
    for (size_t i = sign; i < length; i++) {
        if (text[i] == '.')
            continue;
        if (wanted-- <= 0 && text[i] != '0')
            return "has more digits after the point than \"decimals\" allows";
        if (wanted >= 0 && !append_digit(integer, (unsigned)(text[i] - '0')))
            return "is out of range";
    }
    for (; wanted > 0 && !is_zero(integer); wanted--)
        if (!append_digit(integer, 0))
            return "is out of range";
    integer->negative = sign && !is_zero(integer);
    return NULL;
}

/* A tool that keeps doubles may spell 0.1 as 0.10000000000000001, which 15 digits undo. */
static const char *from_steps(const struct srg_value *plain, unsigned decimals,
                              struct integer *integer)
{
    if (!plain || plain->type != SRG_NUMBER)
        return plain ? "is not a number" : "is missing";
    const char *complaint = from_decimal(srg_value_text(plain), decimals, integer);
    if (complaint && isnormal(srg_real_of(plain))) {
        char shorter[32];
        locale_t locale = newlocale(LC_ALL_MASK, "C", NULL), previous = uselocale(locale);
        snprintf(shorter, sizeof shorter, "%.*e", DBL_DIG - 1, srg_real_of(plain));
        if (strtod(shorter, NULL) == srg_real_of(plain))
            complaint = from_decimal(shorter, decimals, integer);
        uselocale(previous);
        freelocale(locale);
    }
    if (!complaint &&
        (integer->words[0] > MOST_PLAIN_STEPS || integer->words[1] || integer->words[2]))
        return "may have been rounded, and has no _exact sibling";
    return complaint;
}

static const char *from_digits(const struct srg_value *exact, unsigned decimals,
                               struct integer *integer)
{
    const char *text = srg_value_text(exact);
    size_t sign = *text == '-', digits = strspn(text + sign, "0123456789"), end = sign + digits;

    if (decimals && text[end] == '.')
        end += 1 + strspn(text + end + 1, "0123456789");
    if (exact->type != SRG_STRING || digits == 0 || end != exact->length)
        return "has an _exact sibling that is not a string of digits";
    return from_decimal(text, decimals, integer);
}

/* A tool may have rounded the number to a double, and not always to the nearest. */
static bool agrees(const struct srg_value *plain, const struct srg_value *exact, unsigned decimals)
{
    double wanted = srg_real_of(exact), given = srg_real_of(plain);
    return plain->type == SRG_NUMBER && (given == wanted || ((decimals || fabs(wanted) >= 0x1p63) &&
                                                             nextafter(given, wanted) == wanted));
}

static bool fits(struct integer integer, unsigned bits, bool is_signed)
{
    if (integer.negative && !is_signed)
        return false;
    if (bits > 128)
        return true;
    __uint128_t magnitude = (__uint128_t)integer.words[1] << 64 | integer.words[0];
    return !integer.words[2] && (magnitude - integer.negative) >> (bits - is_signed) == 0;
}

static struct integer integer_of(const struct srg_value *plain, const struct srg_value *exact,
                                 const char *name, unsigned bits, bool is_signed,
                                 struct srg_object object)
{
    struct integer integer = {0};
    const char *complaint = exact             ? from_digits(exact, object.decimals, &integer)
                            : object.decimals ? from_steps(plain, object.decimals, &integer)
                                              : from_number(plain, &integer);

    if (!complaint && exact && plain && !agrees(plain, exact, object.decimals))
        complaint = "disagrees with its _exact sibling";
    if (!complaint && !fits(integer, bits, is_signed))
        complaint = integer.negative && !is_signed ? "is negative" : "is out of range";
    if (!complaint)
        return integer;
    complain(object.fault, name, complaint);
    return (struct integer){0};
}

static inline struct integer get_integer(struct srg_object object, const char *name, unsigned bits,
                                         bool is_signed)
{
    struct member member = find(object, name);
    int64_t value;

    if (!member.exact && !object.decimals && srg_is_integer(member.plain, &value) && value >= 0)
        return (struct integer){.words = {(uint64_t)value}};
    return integer_of(member.plain, member.exact, name, bits, is_signed, object);
}

static int64_t int_from(struct integer integer)
{
    return (int64_t)(integer.negative ? -integer.words[0] : integer.words[0]);
}

int64_t srg_int_of(const struct srg_value *plain, const struct srg_value *exact, const char *name,
                   struct srg_object object)
{
    return int_from(integer_of(plain, exact, name, 64, true, object));
}

int64_t srg_get_int(struct srg_object object, const char *name)
{
    return int_from(get_integer(object, name, 64, true));
}

int64_t srg_get_int_or(struct srg_object object, const char *name, int64_t otherwise)
{
    struct member member = find(object, name);
    return member.plain || member.exact ? srg_int_of(member.plain, member.exact, name, object)
                                        : otherwise;
}

uint64_t srg_get_uint(struct srg_object object, const char *name)
{
    return get_integer(object, name, 64, false).words[0];
}

struct statreg_int128 srg_get_int128(struct srg_object object, const char *name)
{
    struct integer integer = get_integer(object, name, 128, true);
    __uint128_t bits = (__uint128_t)integer.words[1] << 64 | integer.words[0];
    if (integer.negative)
        bits = -bits;
    return (struct statreg_int128){(uint64_t)bits, (int64_t)(bits >> 64)};
}

void srg_get_uint192(struct srg_object object, const char *name, uint64_t words[3])
{
    struct integer integer = get_integer(object, name, 192, false);
    memcpy(words, integer.words, sizeof integer.words);
}

/* As this library, Python and C# spell them. */
bool srg_is_special(const struct srg_value *value, double *real)
{
    static const struct {
        const char *word;
        double value;
    } specials[] = {{"NaN", NAN},           {"+Inf", INFINITY},      {"-Inf", -INFINITY},
                    {"Inf", INFINITY},      {"INF", INFINITY},       {"-INF", -INFINITY},
                    {"Infinity", INFINITY}, {"-Infinity", -INFINITY}};

    for (size_t i = 0; i < sizeof specials / sizeof *specials; i++) {
        *real = specials[i].value;
        if (strcmp(srg_value_text(value), specials[i].word) == 0)
            return true;
    }
    return false;
}

double srg_get_real(struct srg_object object, const char *name)
{
    struct member member = find(object, name);
    double real = 0;

    if (member.plain && member.exact)
        complain(object.fault, name, "disagrees with its _exact sibling");
    else if (member.exact && !srg_is_special(member.exact, &real))
        complain(object.fault, name, "has an _exact sibling that is not NaN, +Inf or -Inf");
    else if (!member.plain && !member.exact)
        complain(object.fault, name, "is missing");
    else if (member.plain &&
             (member.plain->type != SRG_NUMBER || isinf(real = srg_real_of(member.plain))))
        complain(object.fault, name, "is not a finite number");
    return object.fault->error ? 0 : real;
}
