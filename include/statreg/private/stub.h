/*
 * Private: how the headers in disabled/ define a function. STATREG_STUB_ stands before the body
 * that runs without the library. `part` names the library, and `arguments` repeats the parameters.
 */
#ifndef STATREG_PRIVATE_STUB_H
#define STATREG_PRIVATE_STUB_H

#include <statreg/private/compiler.h>

#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

#ifdef STATREG_FORWARDS_

/*
 * A weak reference neither draws a member out of an archive nor keeps a shared library under
 * --as-needed. The anchor does both, being a strong undefined symbol, and linkers mind its absence
 * only at a relocation that they apply. The operand, which makes no code, shows it to LTO.
 *
 * With --gc-sections, lld also wants a relocation that live code leads to: here, by way of `hold`
 * and its group. That one is never applied. lld and mold skip it in a section that is not loaded,
 * and GNU ld and gold discard a section of this name.
 */
#define STATREG_ANCHOR_(function, anchor, hold)                                 \
    __asm__(".ifndef " hold "\n"                                                \
            ".globl " anchor "\n"                                               \
            ".pushsection .rodata." hold ",\"aG\",%%progbits," hold ",comdat\n" \
            ".weak " hold "\n"                                                  \
            ".hidden " hold "\n" hold ": .byte 0\n"                             \
            ".popsection\n"                                                     \
            ".pushsection .gnu.lto_" hold ",\"G\",%%progbits," hold ",comdat\n" \
            ".reloc ., BFD_RELOC_NONE, " anchor "\n"                            \
            ".byte 0\n"                                                         \
            ".popsection\n"                                                     \
            ".endif\n"                                                          \
            ".reloc ., BFD_RELOC_NONE, " hold                                   \
            :                                                                   \
            : "X"(function))

/* The function takes another name in the object file, which leaves its own to a weak reference. */
#define STATREG_STUB_(part, type, name, parameters, arguments)                             \
    extern type name##_linked_ parameters __asm__(#name)                                   \
        __attribute__((weak, visibility("default")));                                      \
    extern const void *statreg_##part##_anchor_(void) __asm__("statreg_" #part "_anchor_") \
        __attribute__((visibility("default")));                                            \
    STATREG_FUNCTION_ type name##_alone_ parameters;                                       \
    STATREG_FUNCTION_ type name parameters __asm__(#name "_either_");                      \
    STATREG_FUNCTION_ type name parameters                                                 \
    {                                                                                      \
        STATREG_ANCHOR_(statreg_##part##_anchor_, "statreg_" #part "_anchor_",             \
                        "statreg_" #part "_hold_");                                        \
        return __extension__(name##_linked_ ? name##_linked_ : name##_alone_) arguments;   \
    }                                                                                      \
    STATREG_FUNCTION_ type name##_alone_ parameters

#else
#define STATREG_STUB_(part, type, name, parameters, arguments) \
    STATREG_FUNCTION_ type name parameters
#endif

#endif
