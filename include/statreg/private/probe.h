/*
 * Private: USDT probes. Each probe name has an 8-byte gate in every module that uses it. The top
 * two bytes are the semaphore that a tracer raises, so the gate is 0 or beyond any lane's limit.
 *
 * The notes are written here, in version 3 of SystemTap's format. Those of sys/sdt.h have
 * semaphores for all of a file's probes or for none, and do not survive every linker.
 */
#ifndef STATREG_PRIVATE_PROBE_H
#define STATREG_PRIVATE_PROBE_H

#include <statreg/private/target.h>

#if STATREG_TUNED_ && !defined(STATREG_NO_PROBES) && __has_include(<sys/sdt.h>)

#include <sys/sdt.h>

/* A program that asks for semaphores after this header, which has included sys/sdt.h, gets them. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
#ifndef _SDT_HAS_SEMAPHORES
#undef _SDT_SEMAPHORE
#define _SDT_SEMAPHORE(provider, name)                                                            \
    STATREG_SECOND_(STATREG_PASTE_(STATREG_UNDEFINED, _SDT_HAS_SEMAPHORES), STATREG_SEMAPHORE_, ) \
    (provider, name)
#define STATREG_UNDEFINED_SDT_HAS_SEMAPHORES , STATREG_NO_SEMAPHORE_
#define STATREG_SEMAPHORE_(provider, name) ".8byte " #provider "_" #name "_semaphore\n"
#define STATREG_NO_SEMAPHORE_(provider, name) ".8byte 0\n"
#endif
/* NOLINTEND(bugprone-reserved-identifier) */

#ifndef STATREG_PROVIDER_
#define STATREG_PROVIDER_ "statreg"
#endif

/* Only assembly names these symbols: in an anonymous namespace C++ could not declare them. */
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

/* A note joins the group of the code around it, so that the two are kept or discarded together. */
#define STATREG_NOTE_(section, flags, owner, type, contents)                    \
    ".pushsection " section ",\"" flags "?\",%%note\n.balign 4\n"               \
    ".4byte 8, 7703f - 7702f, " type "\n.asciz \"" owner "\"\n7702:\n" contents \
    "7703:\n.balign 4\n.popsection\n"

/* Tracers measure a module's displacement by this byte, which every user of USDT shares. */
#define STATREG_BASE_                                                        \
    ".ifndef _.stapsdt.base\n.pushsection "                                  \
    ".stapsdt.base,\"aG\",%%progbits,.stapsdt.base,comdat\n" STATREG_LABEL_( \
        "_.stapsdt.base") ".zero 1\n.size _.stapsdt.base, 1\n.popsection\n.endif\n"

/*
 * A probe site. Linkers keep the tracer's note but, unless it is loaded, not what it points to, and
 * a tracer would then write to the wrong place. So a second note, which is loaded, points there
 * too.
 */
#define STATREG_SITE_(name, places)                                                       \
    STATREG_BASE_ "7701: nop\n" STATREG_NOTE_(                                            \
        ".note.stapsdt", "", "stapsdt", "3",                                              \
        ".8byte 7701b, _.stapsdt.base, statreg_" name "_semaphore\n"                      \
        ".asciz \"" STATREG_PROVIDER_ "\"\n.asciz \"" name "\"\n.asciz \"" places "\"\n") \
        STATREG_NOTE_(".note.statreg", "a", "statreg", "0x73697465",                      \
                      ".4byte 7701b - ., _.stapsdt.base - ., statreg_" name "_semaphore - .\n")

#define STATREG_OPERANDS_1 "-8@%0"
#define STATREG_OPERANDS_2 STATREG_OPERANDS_1 " -8@%1"
#define STATREG_OPERANDS_3 STATREG_OPERANDS_2 " -8@%2"
#define STATREG_OPERANDS_4 STATREG_OPERANDS_3 " -8@%3"
#define STATREG_OPERANDS_5 STATREG_OPERANDS_4 " -8@%4"
#define STATREG_OPERANDS_6 STATREG_OPERANDS_5 " -8@%5"
#define STATREG_OPERANDS_7 STATREG_OPERANDS_6 " -8@%6"
#define STATREG_OPERANDS_8 STATREG_OPERANDS_7 " -8@%7"
/* Always a register: gdb cannot read an operand such as 8+a(%rip). */
#define STATREG_NEXT_OPERAND_(n, argument) , "r"(argument)

/* Fires statreg:name with one to eight int64 arguments. The module must use the name's gate. */
#define STATREG_FIRE_(name, ...)                                                               \
    __asm__ __inline__ __volatile__(                                                           \
        STATREG_SITE_(#name, STATREG_PASTE_(STATREG_OPERANDS_, STATREG_MORE_(~, __VA_ARGS__))) \
        :                                                                                      \
        : "r"(STATREG_FIRST_(__VA_ARGS__))STATREG_REST_(STATREG_NEXT_OPERAND_, __VA_ARGS__))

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
        ",%%function\n" STATREG_LANDING_ STATREG_SITE_(#name, STATREG_PLACES_##more) "ret\n")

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
