/*
 * ThreadSanitizer cannot see libck's atomics, nor ours when only the program is built with it. It
 * still sees our calls of malloc, free and the string functions. So every hand-off of memory that
 * takes no lock is shown to it, in every build, at the cost of a null test where it is absent.
 */
#ifndef SRG_TSAN_H
#define SRG_TSAN_H

#if defined(__SANITIZE_THREAD__)
#define SRG_TSAN
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define SRG_TSAN
#endif
#endif

/* Not __tsan_release and __tsan_acquire: Go's race detector has those, with other arguments. */
__attribute__((weak, visibility("default"))) void
AnnotateHappensBefore(const char *file, int line, const volatile void *address);
__attribute__((weak, visibility("default"))) void
AnnotateHappensAfter(const char *file, int line, const volatile void *address);

/* The first goes before a release, and the second after the acquire that pairs with it. */
#define SRG_HAND_OVER(address) srg_annotate(AnnotateHappensBefore, address)
#define SRG_TAKE_OVER(address) srg_annotate(AnnotateHappensAfter, address)

static inline __attribute__((always_inline)) void
srg_annotate(__typeof__(AnnotateHappensBefore) *annotation, const volatile void *address)
{
    if (__builtin_expect(annotation != 0, 0) && address)
        annotation("", 0, address);
}

#ifdef SRG_TSAN
/* Both compilers' runtimes have these, and neither declares them. They hide writes too. */
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);
/* Hides a call into libck or another file, which its caller's no_sanitize would not cover. */
#define SRG_UNWATCHED(call)                                \
    (AnnotateIgnoreReadsBegin(__FILE__, __LINE__), (call), \
     AnnotateIgnoreReadsEnd(__FILE__, __LINE__))
#else
#define SRG_UNWATCHED(call) (call)
#endif

/* For a function that reads aligned words while their owners write them, and wants no order. */
#define SRG_READS_LIVE_WORDS __attribute__((no_sanitize("thread")))

#endif
