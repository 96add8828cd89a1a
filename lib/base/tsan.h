/* ThreadSanitizer cannot see libck's atomics, so each hand-off through libck is annotated. */
#ifndef SRG_TSAN_H
#define SRG_TSAN_H

#if defined(__SANITIZE_THREAD__)
#define SRG_TSAN
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define SRG_TSAN
#endif
#endif

#ifdef SRG_TSAN
#include <sanitizer/tsan_interface.h>
#define SRG_HAND_OVER(address) __tsan_release((void *)(address))
#define SRG_TAKE_OVER(address) __tsan_acquire((void *)(address))
/* Both compilers' runtimes have these, and neither declares them. They hide writes too. */
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);
/* Hides a call into libck, which its caller's no_sanitize would not cover. */
#define SRG_UNWATCHED(call)                                \
    (AnnotateIgnoreReadsBegin(__FILE__, __LINE__), (call), \
     AnnotateIgnoreReadsEnd(__FILE__, __LINE__))
#else
#define SRG_UNWATCHED(call) (call)
#define SRG_HAND_OVER(address) ((void)(address))
#define SRG_TAKE_OVER(address) ((void)(address))
#endif

/* For a function that reads aligned words while their owners write them, and wants no order. */
#define SRG_READS_LIVE_WORDS __attribute__((no_sanitize("thread")))

#endif
