/*
 * Private: USDT probes. Each probe name has an 8-byte gate in every module that uses it. The top
 * two bytes are the semaphore that a tracer raises, so the gate is 0 or beyond any lane's limit.
 */
#ifndef STATREG_PRIVATE_PROBE_H
#define STATREG_PRIVATE_PROBE_H

#include <statreg/private/preprocessor.h>

#if !defined(STATREG_NO_PROBES) && __has_include(<sys/sdt.h>)

#include <sys/sdt.h>

/*
 * sys/sdt.h gives semaphores to all of a file's probes or to none. This gives them to the provider
 * statreg and leaves the program's own probes as it asks for them, even if it asks after this.
 */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
#ifndef _SDT_HAS_SEMAPHORES
#undef _SDT_SEMAPHORE
#define _SDT_SEMAPHORE(provider, name) \
    STATREG_SECOND_(STATREG_PROVIDER_##provider, STATREG_AS_ASKED_, )(provider, name)
#define STATREG_PROVIDER_statreg , STATREG_SEMAPHORE_
#define STATREG_AS_ASKED_ \
    STATREG_SECOND_(STATREG_PASTE_(STATREG_UNDEFINED, _SDT_HAS_SEMAPHORES), STATREG_SEMAPHORE_, )
#define STATREG_UNDEFINED_SDT_HAS_SEMAPHORES , STATREG_NO_SEMAPHORE_
#define STATREG_SEMAPHORE_(provider, name) ".8byte " #provider "_" #name "_semaphore\n"
#define STATREG_NO_SEMAPHORE_(provider, name) ".8byte 0\n"
#endif
/* NOLINTEND(bugprone-reserved-identifier) */

/* Only assembly names these symbols: in an anonymous namespace C++ could not declare them. */
#if defined(__x86_64__)
#define STATREG_ADDRESS_OF_(symbol) "leaq " symbol "(%%rip), %0"
#define STATREG_CONTENTS_OF_(symbol) "movq " symbol "(%%rip), %0"
#else
#define STATREG_ADDRESS_OF_(symbol) "adrp %0, " symbol "\nadd %0, %0, :lo12:" symbol
#define STATREG_CONTENTS_OF_(symbol) "adrp %0, " symbol "\nldr %0, [%0, :lo12:" symbol "]"
#endif

#define STATREG_SYMBOL_(type, get, symbol, section, flags, body)                                \
    __extension__({                                                                             \
        type statreg_got_;                                                                      \
        __asm__ __inline__ __volatile__(STATREG_ONCE_(symbol, section, flags, body) get(symbol) \
                                        : "=r"(statreg_got_));                                  \
        statreg_got_;                                                                           \
    })

#define STATREG_GATE_AS_(type, get, name)                                 \
    STATREG_SYMBOL_(type, get, "statreg_" #name "_gate", ".probes", "aw", \
                    ".zero 6\n" STATREG_LABEL_("statreg_" #name "_semaphore") ".zero 2\n")
#define STATREG_GATE_(name) STATREG_GATE_AS_(uint64_t, STATREG_CONTENTS_OF_, name)
#define STATREG_GATE_ADDRESS_(name) STATREG_GATE_AS_(volatile uint64_t *, STATREG_ADDRESS_OF_, name)

/* gdb cannot read an operand such as 8+a(%rip), so each argument is first put in a register. */
#define STATREG_PROBE_WORD_(n, argument)     \
    int64_t statreg_word##n##_ = (argument); \
    __asm__("" : "+r"(statreg_word##n##_));
#define STATREG_PROBE_OPERAND_(n, argument) , statreg_word##n##_
#define STATREG_CALL_(macro, ...) macro(__VA_ARGS__)

/* Fires statreg:name with one to eight int64 arguments. The module must use the name's gate. */
#define STATREG_FIRE_(name, ...)                                                          \
    do {                                                                                  \
        /* Under _SDT_HAS_SEMAPHORES, sys/sdt.h wants something of this name in scope. */ \
        unsigned short statreg_##name##_semaphore __attribute__((unused)) = 0;            \
        STATREG_REST_(STATREG_PROBE_WORD_, ~, __VA_ARGS__)                                \
        STATREG_CALL_(STATREG_PASTE_(STAP_PROBE, STATREG_MORE_(~, __VA_ARGS__)), statreg, \
                      name STATREG_REST_(STATREG_PROBE_OPERAND_, ~, __VA_ARGS__));        \
    } while (0)

/* Where the calling convention puts a function's arguments. */
#if defined(__x86_64__)
#define STATREG_LANDING_ "endbr64\n"
#define STATREG_PLACES_0 "-8@%%rdi -8@%%rsi -8@%%rdx"
#define STATREG_PLACES_1 STATREG_PLACES_0 " -8@%%rcx"
#define STATREG_PLACES_2 STATREG_PLACES_1 " -8@%%r8"
#define STATREG_PLACES_3 STATREG_PLACES_2 " -8@%%r9"
#define STATREG_PLACES_4 STATREG_PLACES_3 " -8@8(%%rsp)"
#define STATREG_PLACES_5 STATREG_PLACES_4 " -8@16(%%rsp)"
#else
#define STATREG_LANDING_ "hint 34\n"
#define STATREG_PLACES_0 "-8@x0 -8@x1 -8@x2"
#define STATREG_PLACES_1 STATREG_PLACES_0 " -8@x3"
#define STATREG_PLACES_2 STATREG_PLACES_1 " -8@x4"
#define STATREG_PLACES_3 STATREG_PLACES_2 " -8@x5"
#define STATREG_PLACES_4 STATREG_PLACES_3 " -8@x6"
#define STATREG_PLACES_5 STATREG_PLACES_4 " -8@x7"
#endif

/* STAP_PROBE_ASM, which does not work in C++. */
#define STATREG_PROBE_ASM_(name, places) \
    _SDT_ASM_BODY(statreg, name, STATREG_OPEN_, (".ascii \"" places "\"\n")) _SDT_ASM_BASE

/*
 * A probe that fires when a block is left needs a function, and C cannot define one inside a
 * block. This assembles one, for 3 + `more` arguments, and gives its address.
 */
#define STATREG_PROBE_FUNCTION_(name, more) STATREG_PROBE_FUNCTION_NOW_(name, more)
#define STATREG_PROBE_FUNCTION_NOW_(name, more)                               \
    STATREG_SYMBOL_(                                                          \
        statreg_fire_ *, STATREG_ADDRESS_OF_, "statreg_" #name "_fire" #more, \
        ".text.statreg_probe", "ax",                                          \
        ".type statreg_" #name "_fire" #more                                  \
        ",%%function\n" STATREG_LANDING_ STATREG_PROBE_ASM_(name, STATREG_PLACES_##more) "ret\n")

#else

#define STATREG_GATE_ADDRESS_(name) ((volatile uint64_t *)NULL)
#define STATREG_GATE_(name) ((uint64_t)0)
#define STATREG_UNUSED_(n, argument) (void)(argument);
#define STATREG_FIRE_(name, ...)                       \
    do {                                               \
        STATREG_REST_(STATREG_UNUSED_, ~, __VA_ARGS__) \
    } while (0)
#define STATREG_PROBE_FUNCTION_(name, more) ((statreg_fire_ *)NULL)

#endif

#endif
