#include "member.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct integer {
    bool negative;
    uint64_t words[3]; /* the magnitude, least significant first */
};

static void complain(struct srg_fault *fault, const char *name, const char *complaint)
{
    if (!fault->error)
        srg_refuse(fault, "\"%.60s\" %s", name, complaint);
}

struct srg_object srg_object_of(const json_t *json, struct srg_fault *fault)
{
    if (!json_is_object(json) && !fault->error)
        srg_refuse(fault, "not an object");
    return (struct srg_object){json, fault};
}

static const json_t *find(struct srg_object object, const char *name)
{
    const json_t *value = object.fault->error ? NULL : json_object_get(object.json, name);
    return json_is_null(value) ? NULL : value;
}

static const json_t *find_exact(struct srg_object object, const char *name)
{
    char sibling[32]; /* names are our own literals */
    stpcpy(stpcpy(sibling, name), "_exact");
    return find(object, sibling);
}

bool srg_has(struct srg_object object, const char *name)
{
    return find(object, name) || find_exact(object, name);
}

const json_t *srg_get_optional(struct srg_object object, const char *name, json_type type)
{
    const json_t *value = find(object, name);
    if (!value || json_typeof(value) == type)
        return value;
    complain(object.fault, name, type == JSON_ARRAY ? "is not an array" : "is not an object");
    return NULL;
}

const json_t *srg_get_array(struct srg_object object, const char *name)
{
    const json_t *array = srg_get_optional(object, name, JSON_ARRAY);
    if (!array)
        complain(object.fault, name, "is missing");
    return array;
}

const char *srg_text_of(const json_t *value, const char *name, struct srg_fault *fault)
{
    const char *text = json_string_value(value);
    if (!text)
        complain(fault, name, value ? "is not a string" : "is missing");
    else if (strlen(text) != json_string_length(value))
        complain(fault, name, "holds a NUL character");
    return fault->error ? NULL : text;
}

const char *srg_get_text(struct srg_object object, const char *name)
{
    return srg_text_of(find(object, name), name, object.fault);
}

const char *srg_get_optional_text(struct srg_object object, const char *name)
{
    const json_t *value = find(object, name);
    return value ? srg_text_of(value, name, object.fault) : NULL;
}

bool srg_get_flag(struct srg_object object, const char *name)
{
    const json_t *value = find(object, name);
    if (value && !json_is_boolean(value))
        complain(object.fault, name, "is neither true nor false");
    return json_is_true(value);
}

/* The functions that give a string give a complaint, or NULL for none. */
static const char *from_number(const json_t *plain, struct integer *integer)
{
    if (!json_is_number(plain))
        return plain ? "is not a number" : "is missing";
    int64_t value = json_integer_value(plain);
    if (json_is_real(plain)) {
        double real = json_real_value(plain);
        if (real != trunc(real))
            return "is not a whole number";
        if (fabs(real) > (double)SRG_EXACT_LIMIT)
            return "may have been rounded, and has no _exact sibling";
        value = (int64_t)real;
    }
    *integer = (struct integer){value < 0, {value < 0 ? -(uint64_t)value : (uint64_t)value}};
    return NULL;
}

static const char *from_digits(const json_t *exact, struct integer *integer)
{
    const char *text = json_string_value(exact);
    size_t sign = text && *text == '-', digits = text ? strspn(text + sign, "0123456789") : 0;

    if (digits == 0 || sign + digits != json_string_length(exact))
        return "has an _exact sibling that is not a string of digits";
    *integer = (struct integer){0};
    for (text += sign; *text; text++) {
        __uint128_t carry = (unsigned)(*text - '0');
        for (size_t i = 0; i < 3; i++) {
            carry += (__uint128_t)integer->words[i] * 10;
            integer->words[i] = (uint64_t)carry;
            carry >>= 64;
        }
        if (carry)
            return "is out of range";
    }
    integer->negative = sign && (integer->words[0] || integer->words[1] || integer->words[2]);
    return NULL;
}

/* A tool may have rounded the number to a double, and respelling it may have cost a last bit. */
static bool agrees(const json_t *plain, const json_t *exact)
{
    double wanted = strtod(json_string_value(exact), NULL), given = json_number_value(plain);
    return json_is_number(plain) &&
           (given == wanted || (fabs(wanted) >= 0x1p63 && nextafter(given, wanted) == wanted));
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

static struct integer integer_of(const json_t *plain, const json_t *exact, const char *name,
                                 unsigned bits, bool is_signed, struct srg_fault *fault)
{
    struct integer integer = {0};
    const char *complaint = exact ? from_digits(exact, &integer) : from_number(plain, &integer);

    if (!complaint && exact && plain && !agrees(plain, exact))
        complaint = "disagrees with its _exact sibling";
    if (!complaint && !fits(integer, bits, is_signed))
        complaint = integer.negative && !is_signed ? "is negative" : "is out of range";
    if (!complaint)
        return integer;
    complain(fault, name, complaint);
    return (struct integer){0};
}

static struct integer get_integer(struct srg_object object, const char *name, unsigned bits,
                                  bool is_signed)
{
    return integer_of(find(object, name), find_exact(object, name), name, bits, is_signed,
                      object.fault);
}

int64_t srg_int_of(const json_t *plain, const json_t *exact, const char *name,
                   struct srg_fault *fault)
{
    struct integer integer = integer_of(plain, exact, name, 64, true, fault);
    return (int64_t)(integer.negative ? -integer.words[0] : integer.words[0]);
}

int64_t srg_get_int(struct srg_object object, const char *name)
{
    return srg_int_of(find(object, name), find_exact(object, name), name, object.fault);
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

double srg_get_real(struct srg_object object, const char *name)
{
    static const struct {
        const char *word;
        double value;
    } specials[] = {{"NaN", NAN}, {"+Inf", INFINITY}, {"-Inf", -INFINITY}};
    const json_t *plain = find(object, name), *exact = find_exact(object, name);

    if (!exact) {
        if (!json_is_number(plain))
            complain(object.fault, name, plain ? "is not a finite number" : "is missing");
        return json_number_value(plain);
    }
    if (plain)
        complain(object.fault, name, "disagrees with its _exact sibling");
    for (size_t i = 0; json_is_string(exact) && i < sizeof specials / sizeof *specials; i++)
        if (strcmp(json_string_value(exact), specials[i].word) == 0)
            return specials[i].value;
    complain(object.fault, name, "has an _exact sibling that is not NaN, +Inf or -Inf");
    return 0;
}
