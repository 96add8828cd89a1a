/* Writes a trace to standard output: `fixture SCENARIO [ARGUMENT...]`. */
#define STATREG_TRACE_SOURCES
#include <locale.h>
#include <unistd.h>

#include "require.h"
#include "support.h"

/* Far enough from 0 that microseconds in a double would lose the nanoseconds. */
static const uint64_t origin = UINT64_C(1) << 60;
static statreg_token tokens[3];

static void at(uint64_t ns)
{
    fake_now_ns = origin + ns;
}

static void consume(void *context, size_t thread)
{
    (void)context, (void)thread;
    require(statreg_trace_name_thread("consumer") == 0);
    at(4000);
    statreg_scope_begin("idle");
    at(5000);
    statreg_scope_end("idle");
    statreg_scope_begin("consume");
    statreg_flow_end(tokens[0]);
    statreg_trace_counter("depth", 0.25);
    at(7003);
    statreg_scope_end("consume");
    at(8000);
    statreg_span_end(tokens[1]);
    statreg_flow_end(tokens[0]);
}

static void run_device(void)
{
    statreg_device *gpu = statreg_device_new("gpu", 1000000);
    require(gpu != NULL);
    require(statreg_device_calibrate(gpu, 10, origin) == 0);
    require(statreg_device_span(gpu, "kernel", 11, 14) == 0);
    require(statreg_device_span(gpu, "copy", 13, 16) == 0);
    statreg_device_free(gpu);
}

static void every_type(void)
{
    require(statreg_trace_name_thread("producer") == 0);
    at(0);
    statreg_scope_begin("outer");
    statreg_scope_begin("produce");
    statreg_trace_counter("depth", 1.5);
    tokens[1] = statreg_span_begin("request");
    at(1001);
    statreg_trace_instant("mark");
    statreg_trace_counter("depth", NAN);
    at(2007);
    tokens[0] = statreg_flow_begin("packet");
    tokens[2] = statreg_flow_begin("never ended");
    statreg_scope_end("produce");
    at(3000);
    statreg_scope_end("outer");
    run_threads(1, consume, NULL, NULL);
    at(9000);
    statreg_trace_counter("depth", -3);
    run_device();
}

static void use_name(const char *name)
{
    require(statreg_trace_name_thread(name) == 0);
    fake_now_ns += 10;
    statreg_span_end(statreg_span_begin(name));
    statreg_flow_end(statreg_flow_begin(name));
    statreg_trace_counter(name, 1);
    statreg_trace_instant(name);
    statreg_scope_begin("text");
    statreg_trace_arguments(&(struct statreg_argument){name, .text = name}, 1);
    statreg_scope_end("text");
}

static void give_arguments(void)
{
    const struct statreg_argument arguments[] = {{"least", .integer = INT64_MIN},
                                                 {"real", .real = -0.25},
                                                 {"nan", .real = NAN},
                                                 {"empty", .text = ""},
                                                 {"bytes", .text = "a\xff"}};
    statreg_scope_begin("hung");
    statreg_trace_source("a \"b\".c", 12);
    statreg_token token = statreg_span_begin("request");
    statreg_scope_begin("done");
    statreg_trace_arguments(arguments, COUNT_OF(arguments));
    at(1000);
    statreg_scope_end("done");
    statreg_span_end_with(token, arguments, 2);
    statreg_scope_begin("waiting");
    at(2000);
    statreg_flow_end(statreg_flow_begin("hop"));
    at(5000);
}

static void evaluate(int levels)
{
    STAT_SCOPE_WITH("eval", STATREG_SCOPE_FOLD);
    statreg_trace_arguments(&(struct statreg_argument){"levels", .integer = levels}, 1);
    fake_now_ns += 1000;
    if (levels > 1)
        evaluate(levels - 1);
}

/* The first fiber ends its request, and the second is left waiting. */
static void fold_and_switch(void)
{
    static statreg_fiber *fibers[2];
    STAT_SCOPE("scheduler");
    for (size_t i = 0; i < 2; i++) {
        statreg_fiber_switch(fibers[i] = statreg_fiber_new());
        statreg_scope_begin("request");
        statreg_trace_arguments(&(struct statreg_argument){"fiber", .integer = (int64_t)i}, 1);
        evaluate(2);
    }
    statreg_fiber_switch(fibers[0]);
    at(5000);
    statreg_scope_end("request");
    statreg_fiber_switch(NULL);
    at(6000);
}

/* Many of these lengths, as microseconds in a double, fall just short of their nanoseconds. */
static void end_together(void)
{
    for (uint64_t length = 1001; length <= 1016; length++) {
        STAT_SCOPE("outer");
        fake_now_ns += length - 1;
        STAT_SCOPE("inner");
        fake_now_ns += 1;
    }
}

static void write_capture(statreg_capture *capture)
{
    require(statreg_capture_take(capture) == 0 && statreg_capture_write(capture, stdout) == 0);
    putchar('\0');
}

/* Steps of 0 to 2 ns put flows on every kind of edge, and the captures cut anywhere. */
static void wander(void *capture, size_t thread)
{
    static uint64_t random = 1;
    (void)thread;
    for (int step = 0, depth = 0; step < 400 || depth; step++) {
        uint64_t choice = next_random(&random) >> 8;
        statreg_token *token = &tokens[choice / 64 % COUNT_OF(tokens)];
        fake_now_ns += choice / 8 % 8 < 4 ? 0 : choice / 512 % 3;
        if (step >= 400 || (choice % 8 < 2 && depth)) {
            statreg_scope_end("step");
            depth--;
        } else if (choice % 8 < 4 && depth < 3) {
            statreg_scope_begin("step");
            depth++;
        } else if (choice % 8 == 4) {
            *token = statreg_flow_begin("hop");
        } else if (choice % 8 == 5) {
            statreg_trace_instant("mark");
        } else {
            statreg_flow_end(*token);
        }
        if (next_random(&random) % 300 == 0)
            write_capture(capture);
    }
}

/* Logs until it is killed. */
static void log_forever(void)
{
    statreg_reporter *reporter;
    require(statreg_reporter_start_from_env(&reporter, statreg_global()) == 0 && reporter);
    alarm(120);
    for (;;) {
        for (int i = 0; i < 100; i++) {
            STAT_SCOPE("work");
            statreg_flow_end(tokens[0]);
            tokens[0] = statreg_flow_begin("hop");
        }
        require(statreg_reporter_flush(reporter) == 0);
    }
}

int main(int argc, char **argv)
{
    require(argc > 1 && setlocale(LC_ALL, ""));
    if (strcmp(argv[1], "log") == 0)
        log_forever();
    statreg_capture *capture = statreg_capture_new();
    require(capture && statreg_trace_start(128) == 0);
    use_fake_clock();
    at(0);
    if (strcmp(argv[1], "types") == 0)
        every_type();
    if (strcmp(argv[1], "arguments") == 0)
        give_arguments();
    if (strcmp(argv[1], "frames") == 0)
        fold_and_switch();
    if (strcmp(argv[1], "lengths") == 0)
        end_together();
    for (int i = 2; i < argc; i++)
        use_name(argv[i]);
    for (int i = 0; i < 12 && strcmp(argv[1], "cuts") == 0; i++)
        run_threads(1, wander, NULL, capture);
    write_capture(capture);
    statreg_capture_free(capture);
    return 0;
}
