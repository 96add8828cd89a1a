// The C++ owners, as a program uses them. It must also build as C++17 and without exceptions.
#include <statreg/statreg.hpp>

#include <cmath>
#include <csetjmp>
#include <cstdarg>
#include <cstring>
#include <sstream>
#include <thread>
#include <unistd.h>
#ifdef __cpp_impl_coroutine
#include <coroutine>
#endif

extern "C" {
#include <cmocka.h>
}
#undef fail

using namespace std::chrono_literals;
using namespace statreg;

#define assert_figure(snapshot, key, expected) \
    assert_int_equal((snapshot).get(key).value_or(INT64_MIN), expected)

static std::atomic<std::uint64_t> fake_ns{1};

static int stop_the_clock(void **)
{
    return statreg_set_clock([](void *) { return fake_ns.load(); }, nullptr);
}

static int restore_the_clock(void **)
{
    return statreg_set_clock(nullptr, nullptr);
}

static void an_owner_moves_and_releases_once(void **)
{
    static_assert(!std::is_copy_constructible_v<Counter> && !std::is_copy_constructible_v<Watch>);
    Counter runs(std::string_view("worker/runs, and more").substr(0, 11));
    runs.add(2);
    Counter moved = std::move(runs);
    moved.add();
    runs.add(100); // NOLINT(bugprone-use-after-move): it is harmless
    assert_int_equal(runs.error(), -EBADF);
    assert_int_equal(moved.value(), 3);
    moved = Counter("worker/other");
    assert_figure(publish(STATREG_RESET), "worker/runs", 3);
    assert_false(publish().get("worker/runs").has_value());
    assert_figure(publish(), "worker/other", 0);
}

static void failures_are_harmless_and_say_why(void **)
{
    Registry registry;
    Counter counter(registry, "key");
    Avg clash(registry, "key");
    clash.record(1);
    clash.record(1s);
    assert_false(bool(clash));
    assert_int_equal(clash.error(), -EPROTOTYPE);
    assert_int_equal(Counter(registry, std::string("key\0tail", 8)).error(), -EILSEQ);
    assert_int_equal(Window(registry, -1s).error(), -ERANGE);
    assert_int_equal(Reporter(registry, {}).error(), -EINVAL);
    assert_int_equal(Reporter(registry, {Sink::json_lines({"a\0b", 3})}).flush(), -EINVAL);

    const Snapshot failed = publish(nullptr);
    std::ostringstream out;
    assert_int_equal(failed.error(), -EFAULT);
    assert_true(failed.begin() == failed.end() && !failed.get("key") && !(out << failed));
}

static void every_kind_takes_its_options(void **)
{
    Registry registry;
    Stddev spread(registry, "spread", Options().help("Help").label("a", "1"));
    Detailed parts(registry, "parts", Options().details({"x", "y"}));
    Histogram sizes(registry, "sizes", Options().buckets(10, 3));
    Histogram round(registry, "round", Options().round_bounds());
    Gauge level(registry, "level", Options().range());
    Region step(registry, "step", Options().warmup(1));
    RealCounter joules(registry, "joules", Options().decimals(2));
    RealHistogram whole(registry, "whole", Options().bounds({1, 5}));
    RealHistogram score(registry, "score", Options().real_bounds({0.5, 1.5}));
    RealGauge heat(registry, "heat");
    for (int sample : {10, 20, 30})
        spread.record(sample);
    assert_int_equal(parts.set_details(std::vector<std::string>{"x", "y", "z"}), 0);
    parts.add(4, 2);
    assert_int_equal(sizes.record_exemplar(15, "trace"), 0);
    level.set(9);
    level.add(-2);
    step.record(1us);
    step.record(2us);
    step.add_work(5);
    joules.add(0.254);
    whole.record(3);
    score.record(0.75);
    heat.set(1);
    heat.add(0.5);
    InFlight guard(level), native_guard(*level.native());
    assert_int_equal(level.value(), 9);
    guard = InFlight();
    native_guard = InFlight();
    assert_true(level.value() == 7 && joules.value() == 0.25 && heat.value() == 1.5);

    const Snapshot all = publish(registry);
    assert_true(all.find("spread{a=\"1\"}").value().variance() == 100);
    assert_string_equal(all.find("spread{a=\"1\"}").value().options->help, "Help");
    assert_figure(all, "parts/z", 4);
    assert_figure(all, "level/max", 9);
    assert_figure(all, "step/sum", 2000);
    assert_figure(all, "step/work", 5);
    assert_true(all.find("round").value().options->bound_count > 1000);
    assert_int_equal(all.find("sizes").value().exemplar_count, 1);
    for (const char *key : {"sizes", "whole", "score"})
        assert_int_equal(all.find(key).value().bin(1), 1);
}

static void durations_take_the_unit_of_the_key(void **)
{
    Registry registry;
    Histogram first(registry, "wait", Options().unit("ms")), wait(registry, "wait");
    Counter plain(registry, "plain");
    Avg lead(registry, "lead", Options().unit("us"));
    RealAvg real(registry, "real", Options().unit("seconds"));
    RealStddev fine(registry, "fine", Options().unit("ns").decimals(9));
    RealGauge age(registry, "age", Options().unit("minutes"));
    wait.record(2s);
    wait.record(std::chrono::duration<double>(0.0126));
    wait.record(100us);
    wait.record(-1s);
    wait.record(std::chrono::hours::max());
    wait.record(std::chrono::seconds::min());
    wait.record(std::chrono::duration<double>(NAN));
    wait.record(std::chrono::duration<std::uint64_t, std::nano>(UINT64_MAX));
    fine.record(-1h);
    plain.add(3ms);
    plain.add(std::chrono::duration<int, std::pico>(1600));
    lead.record(-2500ns);
    real.record(-1500ms);
    real.record(250ms);
    age.set(-90s);

    const Snapshot all = publish(registry);
    assert_figure(all, "wait/sum", 2013);
    assert_figure(all, "wait/count", 3);
    assert_figure(all, "fine/count", 0);
    assert_figure(all, "statreg/dropped/short_durations", 1);
    assert_figure(all, "statreg/dropped/negative", 1);
    assert_figure(all, "statreg/dropped/out_of_range", 5);
    assert_figure(all, "plain", 3000002);
    assert_figure(all, "lead/sum", -3);
    assert_true(all.find("real").value().total() == -1.25 && age.value() == -1.5);
}

static void a_timer_records_once(void **)
{
    Registry registry;
    Avg wait(registry, "wait", Options().unit("ms"));
    {
        Timer first = wait.time(), cancelled = wait.time();
        fake_ns += 2000000;
        cancelled.cancel();
        first = wait.time();
        fake_ns += 5000000;
        first.stop();
        fake_ns += 9000000;
    }
    assert_figure(publish(registry), "wait/count", 2);
    assert_figure(publish(registry), "wait/sum", 7);
}

static void a_family_finds_opens_and_expires_members(void **)
{
    Registry registry;
    Family<Counter> replies(registry, "replies", {"method", "code"}, {}, 1s);
    replies.in("GET", std::to_string(200)).add();
    replies.in(std::string_view("GET!", 3), "200").add(2);
    replies.open("PUT", "500").add(4);
    replies.in("GET").add();
    replies.in("GET", "200", "more").add();
    assert_int_equal(replies.open("GET").error(), -EINVAL);
    Snapshot all = publish(registry, STATREG_RESET);
    assert_figure(all, "replies{code=\"200\",method=\"GET\"}", 3);
    assert_figure(all, "replies{code=\"500\",method=\"PUT\"}", 4);
    assert_figure(all, "statreg/dropped/labels", 3);
    for (int i = 0; i < 4; i++) {
        fake_ns += 2000000000;
        assert_int_equal(publish(registry, all, STATREG_RESET), 0);
    }
    assert_true(all.get("replies{code=\"200\",method=\"GET\"}").has_value());
    assert_false(all.get("replies{code=\"500\",method=\"PUT\"}").has_value());
}

extern "C" {
STAT_GROUP(decoder_stats, STAT_EXPORTED(error), STAT_AVG_EXPORTED(frame, .unit = "us"),
           STAT_FAMILY(STAT_EXPORTED(reset), "cause"));
}

static void a_group_is_a_member(void **)
{
    struct Decoder {
        Group<decoder_stats> stats;
    };
    Registry registry;
    std::vector<Decoder> decoders;
    decoders.push_back({{registry, "camera", {{"id", std::to_string(7)}}}});
    Timer timer(decoders[0].stats.frame);
    decoders.push_back({{registry, "screen"}}); // which moves the first
    assert_true(bool(decoders[0].stats));
    {
        STAT_DURATION(decoders[0].stats, frame);
        STAT_EVENT(decoders[0].stats, error, 2);
        STAT_EVENT(decoders[1].stats, STAT_IN(reset, "loss"));
        fake_ns += 3000;
    }
    timer.stop();
    assert_false(bool(Group<decoder_stats>(registry, "\xff")));
    decoders.clear();
    const Snapshot all = publish(registry, STATREG_RESET);
    assert_figure(all, "camera/error{id=\"7\"}", 2);
    assert_figure(all, "screen/reset{cause=\"loss\"}", 1);
    assert_true(all.find("camera/frame{id=\"7\"}").value().total() == 6);
    assert_false(publish(registry).get("screen/error").has_value());
}

static void snapshots_are_walked_combined_and_printed(void **)
{
    Registry registry;
    Counter a(registry, "a"), b(registry, "b"), c(registry, "c");
    Reader reader(registry, {"a", "b"});
    Window window(registry, 1min, {"b"});
    a.add(1);
    b.add(2);
    Snapshot all = reader.publish(STATREG_RESET);
    assert_figure(reader.publish(), "b", 0);
    assert_int_equal(all.merge(Snapshot::copy(all)), 0);
    std::string seen;
    for (const Stat &stat : all)
        seen += stat.key + std::to_string(stat.value);
    assert_string_equal(seen.c_str(), "a2b4");

    assert_int_equal(all.filter({"b"}), 0);
    std::ostringstream table, page;
    assert_true(table << all && all.write(page, STATREG_PROMETHEUS));
    assert_true(table.str().find("\nb ") != std::string::npos);
    assert_true(page.str().find("\nb_total 4\n") != std::string::npos);

    assert_int_equal(Reporter(registry, {window.sink()}, 1h).flush(), 0);
    assert_figure(window.read(), "b", 2);
    assert_int_equal(window.read(2min).error(), -ERANGE);
}

static void a_watch_keeps_its_lambda(void **)
{
    Registry registry;
    Watch depth(registry, "depth", [n = std::make_unique<int>(4)] { return ++*n; });
    Watch moved = std::move(depth);
    Watch load(registry, "load", [] { return 0.5F; });
    Watch used = Watch::counter(registry, "used", [] { return 1.5; });
    Watch once;
    once = Watch(registry, "once", [&once, text = std::string(40, 'x')] {
        once.close();
        return text.find('y') == std::string::npos;
    });
    const Snapshot all = publish(registry);
    assert_figure(all, "depth", 5);
    assert_true(all.find("load").value().real == 0.5);
    assert_int_equal(all.find("used").value().kind, STATREG_REAL_COUNTER);
    assert_false(bool(once));
}

static void a_reporter_reports_at_its_end(void **)
{
    char path[] = "/tmp/statreg-cpp-XXXXXX", text[256] = "";
    close(mkstemp(path));
    Registry registry;
    Counter runs(registry, "runs");
    std::int64_t total = 0;
    const auto add_up = [&](SnapshotRef interval) { total += interval.get("runs").value_or(0); };
    Reporter reporter(registry, {Sink::callback(add_up), Sink::file(path, STATREG_PROMETHEUS)}, 1h);
    runs.add(3);
    reporter = Reporter();
    assert_int_equal(total, 3);
    std::FILE *file = std::fopen(path, "r");
    assert_true(file && std::fread(text, 1, sizeof text - 1, file) > 0);
    std::fclose(file);
    unlink(path);
    assert_true(std::string_view(text).find("runs_total 3\n") != std::string_view::npos);
}

#ifdef __cpp_exceptions
static void no_exception_crosses_the_library(void **)
{
    Registry registry;
    std::atomic<int> value{7};
    const auto read = [&] { return value ? value.load() : throw std::runtime_error("none"); };
    Watch gauge(registry, "gauge", read), counter = Watch::counter(registry, "counter", read);
    assert_figure(publish(registry), "gauge", 7);
    value = 0;
    const Snapshot thrown = publish(registry);
    assert_figure(thrown, "gauge", 7);
    assert_figure(thrown, "counter", 7);
    assert_figure(thrown, "statreg/dropped/exceptions", 2);

    Reporter reporter(registry, {Sink::callback([&](SnapshotRef) { read(); })}, 1h);
    assert_int_equal(reporter.flush(), -ECANCELED);
    value = 9;
    assert_int_equal(reporter.flush(), 0);
    assert_figure(publish(registry), "counter", 9);
}
#endif

#ifdef __cpp_impl_coroutine
struct Task {
    struct promise_type {
        Task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_never initial_suspend()
        {
            return {};
        }
        std::suspend_never final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
            std::abort();
        }
    };
    std::coroutine_handle<> rest;
};

static Task serve(Timer timer, Span span, const Counter *steps)
{
    steps->add();
    co_await std::suspend_always();
    steps->add();
    const Timer kept_timer = std::move(timer);
    const Span kept_span = std::move(span);
    fake_ns += 1000000;
}

static void a_timer_and_a_span_cross_threads_in_a_coroutine(void **)
{
    Registry registry;
    Histogram wait(registry, "wait", Options().unit("ms"));
    Counter steps(registry, "steps");
    assert_int_equal(statreg_trace_start(64), 0);
    const Task task = serve(wait.time(), Span("request"), &steps);
    assert_figure(publish(registry), "wait/count", 0);
    fake_ns += 4000000;
    std::thread([&] { task.rest.resume(); }).join();
    statreg_trace_stop();

    const Snapshot all = publish(registry);
    assert_figure(all, "wait/count", 1);
    assert_figure(all, "wait/sum", 5);
    assert_figure(all, "steps", 2);
    statreg_capture *capture = statreg_capture_new();
    assert_int_equal(statreg_capture_take(capture), 0);
    assert_int_equal(statreg_capture_count(capture), 1);
    const statreg_event *event = statreg_capture_at(capture, 0);
    assert_string_equal(event->name, "request");
    assert_int_equal(event->duration_ns, 5000000);
    assert_int_not_equal(event->thread, getpid());
    statreg_capture_free(capture);
}

static Task wait_in_scopes()
{
    const Scope request("request", STATREG_SCOPE_CPU);
    STAT_SCOPE("wait");
    co_await std::suspend_always();
}

static void a_fiber_carries_the_scopes_of_a_coroutine(void **)
{
    const Fiber first, second;
    const Task one = first.run(wait_in_scopes), two = second.run(wait_in_scopes);
    fake_ns += 3;
    std::thread([&] { first.run(one.rest); }).join();
    second.run(two.rest);

    const Snapshot all = publish();
    assert_figure(all, "timer/request/wait/count", 2);
    assert_figure(all, "timer/request/wait/sum", 6);
    assert_figure(all, "timer/request/count", 2);
}
#endif

static void spans_carry_arguments_into_a_capture(void **)
{
    Capture capture;
    assert_int_equal(statreg_trace_start(64), 0);
    assert_int_equal(capture.take(), 0);
    {
        STAT_SCOPE("query");
        trace_arguments({{"rows", 5U}, {std::string("load"), 0.5}, {"table", std::string("a")}});
        Span("request").stop({{"path", "/"}, {"host", std::string_view("hello", 1)}});
    }
    statreg_trace_stop();

    char text[2048] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_int_equal(capture.take() || capture.limit(0) || capture.write(stream), 0);
    assert_int_equal(fclose(stream), 0);
    assert_int_equal(statreg_capture_count(capture.native()), 2);
    assert_non_null(strstr(text, R"({"rows":5,"load":0.5,"table":"a"})"));
    assert_non_null(strstr(text, R"({"path":"/","host":"h"})"));
}

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(an_owner_moves_and_releases_once),
        cmocka_unit_test(failures_are_harmless_and_say_why),
        cmocka_unit_test(every_kind_takes_its_options),
        cmocka_unit_test(durations_take_the_unit_of_the_key),
        cmocka_unit_test(a_timer_records_once),
        cmocka_unit_test(a_family_finds_opens_and_expires_members),
        cmocka_unit_test(a_group_is_a_member),
        cmocka_unit_test(snapshots_are_walked_combined_and_printed),
        cmocka_unit_test(a_watch_keeps_its_lambda),
        cmocka_unit_test(a_reporter_reports_at_its_end),
#ifdef __cpp_exceptions
        cmocka_unit_test(no_exception_crosses_the_library),
#endif
#ifdef __cpp_impl_coroutine
        cmocka_unit_test(a_timer_and_a_span_cross_threads_in_a_coroutine),
        cmocka_unit_test(a_fiber_carries_the_scopes_of_a_coroutine),
#endif
        cmocka_unit_test(spans_carry_arguments_into_a_capture),
    };
    return cmocka_run_group_tests(tests, stop_the_clock, restore_the_clock);
}
