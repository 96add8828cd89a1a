/* Private: counting and looping in the preprocessor. */
#ifndef STATREG_PRIVATE_PREPROCESSOR_H
#define STATREG_PRIVATE_PREPROCESSOR_H

#include <statreg/private/compiler.h>

/* A program's choice of warnings is for its own code. The project's build checks these headers. */
#if defined(STATREG_GNU_) && !defined(STATREG_CHECK_HEADERS_)
#pragma GCC system_header
#endif

#define STATREG_PASTE_(a, b) STATREG_PASTE_NOW_(a, b)
#define STATREG_PASTE_NOW_(a, b) a##b
#define STATREG_OPEN_(...) __VA_ARGS__
#define STATREG_SECOND_(...) STATREG_SECOND_NOW_(__VA_ARGS__)
#define STATREG_SECOND_NOW_(first, second, ...) second
#define STATREG_THIRD_(...) STATREG_THIRD_NOW_(__VA_ARGS__)
#define STATREG_THIRD_NOW_(first, second, third, ...) third

/* `yes` if the first of the rest begins with a parenthesis, and else `no`. */
#define STATREG_IF_LIST_(yes, no, ...) STATREG_IF_LIST_NOW_(yes, no, __VA_ARGS__, )
#define STATREG_IF_LIST_NOW_(yes, no, first, ...) STATREG_THIRD_(STATREG_COMMA_ first, yes, no, )
#define STATREG_COMMA_(...) ~, /* with a comma alone, clang for Windows splits no argument */

/* Assembly that defines a hidden symbol once in a module, however many files hold it. */
#define STATREG_ONCE_(symbol, section, flags, body)                                              \
    ".ifndef " symbol "\n.pushsection " section ",\"" flags "G\",%%progbits," symbol ",comdat\n" \
    ".balign 8\n" STATREG_LABEL_(symbol) body ".popsection\n.endif\n"
#define STATREG_LABEL_(symbol) ".weak " symbol "\n.hidden " symbol "\n" symbol ":\n"

#define STATREG_PRAGMA_(text) _Pragma(#text)

/*
 * Ends a declaration that no jump may pass. In C, gcc lets a goto or a case skip an initialiser and
 * still runs the variable's cleanup. It does refuse a jump past a pointer to a variable-length
 * array, so this declares one. The pragmas hide in initialisers to keep it all one declaration.
 */
#if defined(__cplusplus) || defined(__clang__)
#define STATREG_NO_JUMP_PAST_(name)
#else
/* clang-format off */
#define STATREG_NO_JUMP_PAST_(name)                                              \
    , *name##_null = __builtin_choose_expr(1, 0, __extension__({                 \
        STATREG_PRAGMA_(GCC diagnostic push)                                     \
        STATREG_PRAGMA_(GCC diagnostic ignored "-Wvla")                          \
        0;                                                                       \
    })),                                                                         \
    (*name##_allows_no_jump_past_it)[!name##_null] __attribute__((unused)) =     \
        __builtin_choose_expr(1, 0, __extension__({                              \
            STATREG_PRAGMA_(GCC diagnostic pop)                                  \
            0;                                                                   \
        }))
/* clang-format on */
#endif

/* How many arguments follow the first, up to 12. */
#define STATREG_MORE_(...) \
    STATREG_MORE_NOW_(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, )
#define STATREG_MORE_NOW_(first, a, b, c, d, e, f, g, h, i, j, k, l, count, ...) count

/* STATREG_REST_(f, first, a, b) is f(2, a) f(1, b). */
#define STATREG_REST_(f, ...) \
    STATREG_PASTE_(STATREG_REST_, STATREG_MORE_(__VA_ARGS__))(f, __VA_ARGS__)
#define STATREG_REST_0(f, first)
#define STATREG_REST_1(f, first, a) f(1, a)
#define STATREG_REST_2(f, first, a, ...) f(2, a) STATREG_REST_1(f, first, __VA_ARGS__)
#define STATREG_REST_3(f, first, a, ...) f(3, a) STATREG_REST_2(f, first, __VA_ARGS__)
#define STATREG_REST_4(f, first, a, ...) f(4, a) STATREG_REST_3(f, first, __VA_ARGS__)
#define STATREG_REST_5(f, first, a, ...) f(5, a) STATREG_REST_4(f, first, __VA_ARGS__)
#define STATREG_REST_6(f, first, a, ...) f(6, a) STATREG_REST_5(f, first, __VA_ARGS__)
#define STATREG_REST_7(f, first, a, ...) f(7, a) STATREG_REST_6(f, first, __VA_ARGS__)
#define STATREG_REST_8(f, first, a, ...) f(8, a) STATREG_REST_7(f, first, __VA_ARGS__)
#define STATREG_FIRST_(...) STATREG_FIRST_NOW_(__VA_ARGS__, )
#define STATREG_FIRST_NOW_(first, ...) first

/* `list` if the rest begins with a parenthesis, `empty` if there is none, and else `other`. */
#define STATREG_BY_FORM_(list, empty, other, ...)                                                \
    STATREG_IF_LIST_(list, STATREG_IF_LIST_(empty, other, STATREG_LIST_IF_CALLED_(__VA_ARGS__)), \
                     __VA_ARGS__)
#define STATREG_LIST_IF_CALLED_(...) STATREG_FIRST_(__VA_ARGS__)()
#define STATREG_DROP_(...)

/*
 * STATREG_EACH_(f, refuse, (a), (b)) is f(a) f(b). A macro cannot call itself, so each step leaves
 * the next one unexpanded for a later rescan. An empty item ends the list, which allows a trailing
 * comma. A malformed item gives refuse(reason), and the list goes on, so that one mistake is one
 * error.
 */
#define STATREG_EACH_(f, refuse, ...) STATREG_RESCAN_(STATREG_STEP_(f, refuse, __VA_ARGS__, , ))
#define STATREG_STEP_(f, refuse, item, ...)                                   \
    STATREG_BY_FORM_(STATREG_AT_LIST_, STATREG_DROP_, STATREG_AT_WORD_, item) \
    (f, refuse, item, __VA_ARGS__)
#define STATREG_AT_LIST_(f, refuse, item, ...)                                              \
    STATREG_BY_FORM_(STATREG_AT_TWO_, STATREG_AT_ONE_, STATREG_AT_TWO_, STATREG_DROP_ item) \
    (f, refuse, item, __VA_ARGS__)
#define STATREG_AT_ONE_(f, refuse, item, ...) f item STATREG_GO_ON_(f, refuse, __VA_ARGS__)
#define STATREG_AT_TWO_(f, refuse, item, ...)       \
    refuse("a comma is missing between two fields") \
        STATREG_GO_ON_(f, refuse, STATREG_PART_ item, __VA_ARGS__)
#define STATREG_AT_WORD_(f, refuse, item, ...)                         \
    refuse("not a kind of field, such as STAT_EXPORTED(name): " #item) \
        STATREG_GO_ON_(f, refuse, __VA_ARGS__)
#define STATREG_PART_(...) (__VA_ARGS__),
#define STATREG_GO_ON_(...) STATREG_NEXT_STEP_ STATREG_NOTHING_()()(__VA_ARGS__)
#define STATREG_NEXT_STEP_() STATREG_STEP_
#define STATREG_NOTHING_()
#define STATREG_RESCAN_(...) \
    STATREG_RESCAN64_(STATREG_RESCAN64_(STATREG_RESCAN64_(STATREG_RESCAN64_(__VA_ARGS__))))
#define STATREG_RESCAN64_(...) \
    STATREG_RESCAN16_(STATREG_RESCAN16_(STATREG_RESCAN16_(STATREG_RESCAN16_(__VA_ARGS__))))
#define STATREG_RESCAN16_(...) \
    STATREG_RESCAN4_(STATREG_RESCAN4_(STATREG_RESCAN4_(STATREG_RESCAN4_(__VA_ARGS__))))
#define STATREG_RESCAN4_(...) STATREG_RESCAN1_(STATREG_RESCAN1_(STATREG_RESCAN1_(__VA_ARGS__)))
#define STATREG_RESCAN1_(...) __VA_ARGS__

#endif
