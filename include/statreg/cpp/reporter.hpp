/*
 * Reporting at intervals, from threads of the library's.
 *
 *     Reporter reporter({Sink::json_lines("stats.jsonl")}, std::chrono::seconds(5));
 */
#ifndef STATREG_CPP_REPORTER_HPP
#define STATREG_CPP_REPORTER_HPP

#include <statreg/cpp/snapshot.hpp>

namespace statreg
{

/*
 * Says where a reporter sends its snapshots. The types are those of enum statreg_sink_type. Copies
 * of a sink have one callback between them.
 */
class Sink
{
  public:
    /*
     * Takes a C sink. What its pointers lead to must last until the reporter has started, and its
     * context until the reporter has ended.
     */
    Sink(const statreg_sink &sink) noexcept : sink_(sink)
    {
    }

    static Sink file(std::string_view path, statreg_format format)
    {
        Sink sink(STATREG_SINK_FILE, path);
        sink.sink_.format = format;
        return sink;
    }

    static Sink directory(std::string_view path)
    {
        return {STATREG_SINK_DIRECTORY, path};
    }
    static Sink json_lines(std::string_view path)
    {
        return {STATREG_SINK_JSON_LINES, path};
    }
    static Sink statsd(std::string_view target)
    {
        return {STATREG_SINK_STATSD, target};
    }
    static Sink dogstatsd(std::string_view target)
    {
        return {STATREG_SINK_DOGSTATSD, target};
    }

    static Sink trace_log(std::string_view path, std::uint32_t writes_per_file = 0,
                          std::uint32_t file_count = 0)
    {
        Sink sink(STATREG_SINK_TRACE_LOG, path);
        sink.sink_.writes_per_file = writes_per_file;
        sink.sink_.file_count = file_count;
        return sink;
    }

    /*
     * `take` gets a SnapshotRef of each interval, and returns nothing, 0 or -errno. If it throws,
     * the sink fails with -ECANCELED, and statreg/dropped/exceptions of the global registry counts
     * it. After a failure it is offered the same snapshot again. It must not end its own reporter.
     */
    template <typename Take> static Sink callback(Take take)
    {
        Sink sink(STATREG_SINK_CALLBACK, {});
        sink.callback_ = std::make_shared<Take>(std::move(take));
        sink.sink_.context = sink.callback_.get();
        sink.sink_.callback = call<Take>;
        return sink;
    }

  private:
    friend class Reporter;

    Sink(statreg_sink_type type, std::string_view target) : target_(target)
    {
        sink_.type = type;
    }

    template <typename Take>
    static int call(void *context, const statreg_snapshot *snapshot) noexcept
    {
        using Result = std::invoke_result_t<Take &, const SnapshotRef &>;
        static_assert(std::is_void_v<Result> || std::is_same_v<Result, int>,
                      "a sink's callback must return nothing, or an int");
        Take &take = *static_cast<Take *>(context);
        const SnapshotRef interval(snapshot);
        int error = 0;
        const bool returned = detail::contain(statreg_global(), [&] {
            if constexpr (std::is_void_v<Result>)
                take(interval);
            else
                error = take(interval);
        });
        return returned ? error : statreg_fail(-ECANCELED, "a sink's callback threw an exception");
    }

    statreg_sink sink_{};
    std::string target_;
    std::shared_ptr<void> callback_;
};

/*
 * Owns a reporter, which reports once more at its end. Call flush() first to learn whether the
 * sinks work.
 */
class Reporter : public detail::Owner<statreg_reporter>
{
  public:
    Reporter() = default;

    explicit Reporter(std::initializer_list<Sink> sinks, Milliseconds interval = {},
                      const Texts &patterns = {})
        : Reporter(statreg_global(), sinks, interval, patterns)
    {
    }

    Reporter(RegistryRef registry, std::vector<Sink> sinks, Milliseconds interval = {},
             const Texts &patterns = {})
    {
        if (fails(interval.check()))
            return;
        const auto kept = std::make_shared<std::vector<Sink>>(std::move(sinks));
        std::vector<statreg_sink> all;
        for (const Sink &sink : *kept) {
            if (sink.target_.find('\0') != std::string::npos) {
                fails(statreg_fail(-EINVAL, "a sink's target holds a NUL"));
                return;
            }
            all.push_back(sink.sink_);
            if (!sink.target_.empty())
                all.back().target = sink.target_.c_str();
        }
        const std::vector<const char *> pointers = patterns.pointers();
        statreg_reporter_options options{};
        options.sinks = all.data();
        options.sink_count = all.size();
        options.interval_ms = interval.count();
        options.patterns = detail::or_null(pointers);
        options.pattern_count = pointers.size();
        statreg_reporter *reporter = nullptr;
        if (!fails(statreg_reporter_start(&reporter, registry.native(), &options)) && reporter)
            adopt(reporter, stop, kept);
    }

    /* Takes its sinks from the environment. If that names none, it is true and does nothing. */
    [[nodiscard]] static Reporter from_env(RegistryRef registry = statreg_global()) noexcept
    {
        Reporter owner;
        statreg_reporter *reporter = nullptr;
        if (!owner.fails(statreg_reporter_start_from_env(&reporter, registry.native())) && reporter)
            owner.adopt(reporter, stop);
        return owner;
    }

    int flush() const noexcept
    {
        return native() ? statreg_reporter_flush(native()) : error();
    }

  private:
    static void stop(statreg_reporter *reporter) noexcept
    {
        (void)statreg_reporter_stop(reporter);
    }
};

} // namespace statreg

#endif
