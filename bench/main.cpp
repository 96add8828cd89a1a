/* statreg-bench: chooses rows, and measures each with its lines interleaved. */
#include "process.hpp"
#include "report.hpp"
#include "soak/soak.hpp"
#include "trial.hpp"

#include <statreg/base.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <fnmatch.h>
#include <getopt.h>
#include <stdexcept>

namespace bench
{
namespace
{

constexpr const char *usage = R"(Usage: statreg-bench [OPTION]...
Measure statreg beside other ways to keep statistics, and check everyone's totals.
tools/bench builds it with the first release as a contender, and passes these options on.

  -r, --rows PATTERN  only rows that match, such as 'counter/*'; may be repeated
  -t, --threads N     use 1, 2, 4 ... N pinned writers (default: one for each processor)
  -n, --rounds N      take the median of N rounds (default: 7)
  -m, --time MS       milliseconds for each contender in each round (default: 30)
  -c, --cpu           time updates by their threads' processor time: better on a busy machine, but
                      blind to waits, as for a mutex
  -R, --release FILE  a build of this program against another statreg, whose lines join each row as
                      "release" (default: statreg-bench-release beside this program, if it is there)
  -q, --quick         check totals only: few stats, and by default 1 short round on 1 and 2 writers
  -j, --json          print JSON instead of a table
  -s, --soak SECONDS  instead, churn threads and keys under 64 writers and 3 readers, then audit
                      the totals; prints the resident size, and takes no other option
  -u, --updates N     instead, make N updates (such as 1e11) of every kind and magnitude under two
                      resetting readers, and audit every figure; takes only --threads
  -l, --list          list the rows
  -V, --version       print the library's version
  -h, --help          show this help

These rows time one update, as each of the writers sees it; file: in a process with a live file:

  KIND/hot, KIND/many  on one stat, and on 4,096 in random order, with samples of 1 to 1,000
  KIND/*/latencies     the same with log-normal nanoseconds, of median 100,000
  KIND/*/sizes         with sizes in bytes, of every length up to 40 bits
  KIND/*/signs         with samples of both signs, of about a million
  duration/*, scope/*  an empty timed block
  profile/cpu          a scope that measures its CPU time
  profile/folded       three nested scopes, of which the last is folded into the first
  profile/fiber        a scope in which a fiber is left and resumed, with two scopes open
  by-name/*, labelled  a lookup and an add: by key, or by the values of two labels
  labelled/*           the same for a group's field, and for one whose members can expire

The others ignore --threads:

  publish/counter  a publish, after two threads have updated every stat
  scrape           the same, and its Prometheus text written to new memory
  publish/sparse   a publish of histograms of which 100 changed; scan: the others are counters
  value/KIND       an update and a reading of one stat, among 100,000 keys and among 10
  exemplar         a histogram's update with a trace id; no trace: the same call without one
  window           a tick and a read of a window of 60 intervals; a hundredth of its stats are busy
  publish/first    a process's first publish; with setup: from before its first key
  protobuf/*       encoding counters of one family, or of a name each; text: as Prometheus text
  otlp/*           collecting and encoding one push, without the network
  outside/counter  a read of a live file, after the first; publish: the same counters in the process
  outside/start    what a live file adds to the time that a program takes to start and end
  timeline         an event, with its part of a commit
  trace-export     one event on its way from the ring to Chrome's JSON
  instructions/*   the instructions of an update, with one or two of the loop around it
  memory/KIND      resident bytes for each stat, less the caller's handles and snapshot
                   group: as a STAT_GROUP of one field; snapshot: what the snapshot adds
                   lane: what one more thread adds; the histograms get log-normal latencies
  memory/thread    what a new thread makes resident by updating one counter; reserved: what it maps
  memory/released  resident bytes for each released histogram, where only a scraper reads
  plugin/*         an update; plugin: from a library that was loaded with dlopen
  code/*           bytes that a STAT_EVENT adds to a function's usual path; cold: all the rest
  stray            a thread's first million updates of an avg, opened after many idle histograms
  first-update/*   a thread's first update, on a new lane; reused: on that of an exited thread
  tail/*           the 99.99th percentile of an update, which includes the floor that "timer" shows
                   loop: while another processor publishes without a pause
  lanes/*          a publish, after that many threads have each updated every stat
  sqlite           a point query with a counter, a histogram and a scope around it

The exit status is 1 if statreg's totals were wrong and 2 after any other error. A missed goal does
not change it.
)";

constexpr size_t quick_stats = 200;

/* A number that is 0 was not given. */
struct Options {
    std::vector<const char *> patterns;
    unsigned threads = 0, soak_seconds = 0;
    uint64_t soak_updates = 0;
    Method method = {};
    bool quick = false, json = false, list = false, version = false, help = false;
};

unsigned parse_number(const char *option, std::string_view text, unsigned most)
{
    unsigned number = 0;
    auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || number < 1 || number > most)
        throw std::runtime_error(std::string(option) + " takes a whole number from 1 to " +
                                 std::to_string(most));
    return number;
}

uint64_t parse_updates(std::string_view text)
{
    double number = 0;
    auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || !(number >= 1 && number <= 1e18))
        throw std::runtime_error("--updates takes a number from 1 to 1e18");
    return static_cast<uint64_t>(number);
}

Options parse_options(int argc, char **argv)
{
    static const option known[] = {
        {"rows", required_argument, nullptr, 'r'},    {"threads", required_argument, nullptr, 't'},
        {"rounds", required_argument, nullptr, 'n'},  {"time", required_argument, nullptr, 'm'},
        {"quick", no_argument, nullptr, 'q'},         {"json", no_argument, nullptr, 'j'},
        {"soak", required_argument, nullptr, 's'},    {"list", no_argument, nullptr, 'l'},
        {"help", no_argument, nullptr, 'h'},          {"release", required_argument, nullptr, 'R'},
        {"version", no_argument, nullptr, 'V'},       {"cpu", no_argument, nullptr, 'c'},
        {"updates", required_argument, nullptr, 'u'}, {},
    };
    Options options;
    for (int letter;
         (letter = getopt_long(argc, argv, "r:t:n:m:cR:qjs:u:lVh", known, nullptr)) != -1;) {
        switch (letter) {
        case 'r':
            options.patterns.push_back(optarg);
            break;
        case 't':
            options.threads = parse_number("--threads", optarg, 1024);
            break;
        case 'n':
            options.method.rounds = parse_number("--rounds", optarg, 10000);
            break;
        case 'm':
            options.method.round_ms = parse_number("--time", optarg, 3600000);
            break;
        case 'c':
            use_processor_time = true;
            break;
        case 'u':
            options.soak_updates = parse_updates(optarg);
            break;
        case 'R':
            options.method.release_program = optarg;
            break;
        case 'V':
            options.version = true;
            break;
        case 'q':
            options.quick = true;
            break;
        case 'j':
            options.json = true;
            break;
        case 's':
            options.soak_seconds = parse_number("--soak", optarg, 366 * 24 * 3600);
            break;
        case 'l':
            options.list = true;
            break;
        case 'h':
            options.help = true;
            break;
        default:
            throw std::runtime_error("--help lists the options");
        }
    }
    if (optind < argc)
        throw std::runtime_error("unexpected argument; choose rows with --rows");
    bool measures = !options.patterns.empty() || options.method.rounds || options.method.round_ms ||
                    !options.method.release_program.empty() || use_processor_time ||
                    options.quick || options.json || options.list;
    if (options.soak_seconds && (measures || options.threads || options.soak_updates))
        throw std::runtime_error("--soak takes no other option");
    if (options.soak_updates && measures)
        throw std::runtime_error("--updates takes no other option but --threads");
    if (!options.threads)
        options.threads = options.quick ? 2 : static_cast<unsigned>(processors().size());
    if (!options.method.rounds)
        options.method.rounds = options.quick ? 1 : 7;
    if (!options.method.round_ms)
        options.method.round_ms = options.quick ? 2 : 30;
    return options;
}

std::vector<const Row *> choose_rows(const std::vector<const char *> &patterns)
{
    auto matches = [](const char *pattern, const Row &row) {
        return fnmatch(pattern, row.name, 0) == 0;
    };
    for (const char *pattern : patterns)
        if (std::ranges::none_of(enrolled<Row>(), std::bind_front(matches, pattern)))
            throw std::runtime_error("a --rows pattern matches no row; --list shows them");
    std::vector<const Row *> chosen;
    for (const Row &row : enrolled<Row>())
        if (patterns.empty() ||
            std::ranges::any_of(patterns, [&](const char *one) { return matches(one, row); }))
            chosen.push_back(&row);
    return chosen;
}

std::vector<unsigned> thread_counts(const Row &row, unsigned most)
{
    if (row.threads)
        return {row.threads};
    std::vector<unsigned> counts;
    for (unsigned threads = 1; threads < most; threads *= 2)
        counts.push_back(threads);
    counts.push_back(most);
    return counts;
}

LineResult summarise(const Label &label, std::vector<Sample> &samples)
{
    std::ranges::sort(samples, {}, &Sample::value);
    size_t count = samples.size();
    return {label, (samples[(count - 1) / 2].value + samples[count / 2].value) / 2,
            samples.front().value, samples.back().value,
            std::ranges::max(samples, {}, &Sample::totals).totals};
}

RowResult measure(const Row &row, Shape shape, const Method &method)
{
    std::vector<Line> lines = lines_of(row, shape, method.release_program);
    auto time = Clock::duration(std::chrono::milliseconds(method.round_ms)) / row.slices;
    std::vector<std::vector<Sample>> samples(lines.size());
    /* Each round starts one line later, so that a drift in the machine's speed favours none. */
    for (unsigned round = 0; round < (row.steady ? 1 : method.rounds * row.slices); round++) {
        for (size_t turn = 0; turn < lines.size(); turn++) {
            size_t i = (round + turn) % lines.size();
            samples[i].push_back(lines[i].round(time));
        }
    }
    RowResult result{&row, shape, {}};
    for (size_t i = 0; i < lines.size(); i++)
        result.lines.push_back(summarise(lines[i].label, samples[i]));
    return result;
}

bool subject_was_exact(const RowResult &result)
{
    bool exact = std::ranges::none_of(result.lines, [](const LineResult &line) {
        return line.label.contender == subject && line.totals == Verdict::wrong;
    });
    if (!exact)
        std::fprintf(stderr, "statreg-bench: statreg's totals were wrong in %s, threads: %u\n",
                     result.row->name, result.shape.threads);
    return exact;
}

void find_release(Method &method)
{
    std::filesystem::path beside = own_executable().concat("-release");
    if (method.release_program.empty() && exists(beside))
        method.release_program = beside;
    if (method.release_program.empty())
        return;
    std::string version = output_of({method.release_program, "--version"});
    method.release_version = version.substr(0, version.find_first_not_of("0123456789."));
    if (method.release_version.empty())
        throw std::runtime_error(method.release_program + " is not a build of statreg-bench");
}

/* Returns whether statreg's totals were exact throughout. */
bool run(Options options, const std::vector<const Row *> &rows)
{
    find_release(options.method);
    std::vector<RowResult> results;
    bool exact = true;
    if (!options.json)
        print_table_heading(options.method);
    for (const Row *row : rows) {
        size_t stats = options.quick ? std::min(row->stats, quick_stats) : row->stats;
        for (unsigned threads : thread_counts(*row, options.threads)) {
            RowResult &result =
                results.emplace_back(measure(*row, {stats, threads, row->samples}, options.method));
            if (!options.quick)
                judge(result);
            if (!options.json)
                print_table_row(result);
            exact &= subject_was_exact(result);
        }
    }
    if (options.json)
        print_json(options.method, results);
    else if (!options.quick)
        print_table_goals(results);
    return exact;
}

} // namespace
} // namespace bench

int main(int argc, char **argv)
{
    try {
        if (bench::serve_rounds(argc, argv))
            return 0;
        bench::Options options = bench::parse_options(argc, argv);
        std::vector<const bench::Row *> rows = bench::choose_rows(options.patterns);
        bool exact = true;
        if (options.help)
            std::fputs(bench::usage, stdout);
        else if (options.version)
            std::puts(statreg_version());
        else if (options.soak_seconds)
            exact = bench::soak_churn(std::chrono::seconds(options.soak_seconds));
        else if (options.soak_updates)
            exact = bench::soak_updates(options.soak_updates, options.threads);
        else if (options.list)
            for (const bench::Row *row : rows)
                std::puts(row->name);
        else
            exact = bench::run(options, rows);
        if (std::fflush(stdout) || std::ferror(stdout))
            throw std::runtime_error("cannot write to standard output");
        return exact ? 0 : 1;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "statreg-bench: %s\n", error.what());
        return 2;
    }
}
