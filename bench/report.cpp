/* Every name printed here is a version or a literal of the benchmark's own, so none needs escaping.
 */
#include "report.hpp"
#include "trial.hpp"

#include <statreg/base.h>

#include <cstdio>

namespace bench
{
namespace
{

const char *verdict_name(Verdict verdict)
{
    static constexpr const char *names[] = {"unchecked", "exact", "wrong"};
    return names[static_cast<int>(verdict)];
}

/* A line's median over statreg's under the same condition. */
double ratio(const RowResult &result, const LineResult &line)
{
    const LineResult *ours = result.find({subject, line.label.variant});
    return quotient(line.median, (ours ? ours : &result.lines.front())->median);
}

/* How a line's contender did when it was reset while its writers ran, or why it never was. */
const char *live_reset(const RowResult &result, const LineResult &line)
{
    std::string_view contender = line.label.contender == release ? subject : line.label.contender;
    for (const Offer &offer : enrolled<Offer>()) {
        if (offer.contender != contender || offer.work != result.row->work)
            continue;
        /* statreg is cumulative by choice, in works that have no reset. */
        if (offer.cumulative)
            return offer.contender == std::string_view(subject) ? "untested" : "cannot reset";
        if (!offer.live)
            return "no live read";
    }
    /* No reset touches a gauge, and only its last value is checked. */
    if (result.row->work == "gauge")
        return "untested";
    const LineResult *live = result.find({line.label.contender, "live"});
    return live && live->totals != Verdict::unchecked ? verdict_name(live->totals) : "untested";
}

template <typename Item, typename Print>
void print_list(const std::vector<Item> &items, Print print)
{
    std::printf("[");
    for (const Item &item : items) {
        if (&item != items.data())
            std::printf(",");
        print(item);
    }
    std::printf("]");
}

void print_processors()
{
    print_list(processors(), [](unsigned cpu) { std::printf("%u", cpu); });
}

void print_json_goal(const Outcome &goal)
{
    std::printf(R"({"over":"%s","under":"%s","%s":%g,"ratio":%g,"met":%s})",
                goal.over.text().c_str(), goal.under.text().c_str(),
                goal.at_least ? "at_least" : "at_most", goal.bound, goal.ratio,
                goal.met() ? "true" : "false");
}

void print_json_row(const RowResult &result)
{
    std::printf("\n"
                R"({"row":"%s","stats":%zu,"threads":%u,"unit":"%s","lines":)",
                result.row->name, result.shape.stats, result.shape.threads, result.row->unit);
    print_list(result.lines, [&](const LineResult &line) {
        std::printf("\n "
                    R"({"contender":"%s","variant":"%s","median":%g,"min":%g,"max":%g,)"
                    R"("ratio":%g,"totals":"%s","live_reset":"%s","goals":)",
                    std::string(line.label.contender).c_str(),
                    std::string(line.label.variant).c_str(), line.median, line.min, line.max,
                    ratio(result, line), verdict_name(line.totals), live_reset(result, line));
        print_list(line.goals, print_json_goal);
        std::printf("}");
    });
    std::printf("}");
}

} // namespace

void print_table_heading(const Method &method)
{
    std::printf("statreg %s; rounds: %u of %u ms; processors: ", statreg_version(), method.rounds,
                method.round_ms);
    print_processors();
    if (use_processor_time)
        std::printf("; updates in processor time");
    if (!method.release_version.empty())
        std::printf("\nrelease: statreg %s, in a process that takes turns with this one",
                    method.release_version.c_str());
    std::printf("\n"
                "--help says what each row measures.\n"
                "ratio: the median over statreg's under the same condition\n"
                "live:  a publisher reads 100 times a second, on a writer's processor if none is "
                "spare\n"
                "tenth: a tenth of the stats\n"
                "totals: whether what this line read was what its writers wrote\n"
                "live reset: the same for the contender, when reset while its writers ran\n\n"
                "  %-23s %13s %8s %9s  %-9s  %s\n",
                "contender", "median", "spread", "ratio", "totals", "live reset");
}

void print_table_row(const RowResult &result)
{
    std::printf("\n%s: %zu stat%s, %u thread%s\n", result.row->name, result.shape.stats,
                result.shape.stats == 1 ? "" : "s", result.shape.threads,
                result.shape.threads == 1 ? "" : "s");
    for (const LineResult &line : result.lines) {
        std::printf("  %-23s %10.2f %-3s %6.0f%% %8.2fx  %-9s  %-*s", line.label.text().c_str(),
                    line.median, result.row->unit, 100 * quotient(line.max - line.min, line.median),
                    ratio(result, line), verdict_name(line.totals), line.goals.empty() ? 0 : 12,
                    live_reset(result, line));
        for (const Outcome &goal : line.goals) {
            std::printf("  [goal ");
            if (goal.at_least)
                std::printf(">= %gx", goal.bound);
            else if (goal.under.contender.empty())
                std::printf("<= %g %s", goal.bound, result.row->unit);
            else
                std::printf("%s <= %gx %s, is %.2fx", goal.over.text().c_str(), goal.bound,
                            goal.under == line.label ? "this" : goal.under.text().c_str(),
                            goal.ratio);
            std::printf(": %s]", goal.met() ? "met" : "MISSED");
        }
        std::printf("\n");
    }
    std::fflush(stdout);
}

void print_table_goals(const std::vector<RowResult> &results)
{
    unsigned met = 0, missed = 0;
    std::printf("\n");
    for (const RowResult &result : results) {
        for (const LineResult &line : result.lines) {
            for (const Outcome &goal : line.goals) {
                (goal.met() ? met : missed)++;
                if (goal.met())
                    continue;
                std::printf("MISSED %s, threads: %u: %s%s%s is %.2f, not %s %g\n", result.row->name,
                            result.shape.threads, goal.over.text().c_str(),
                            goal.under.contender.empty() ? "" : " / ", goal.under.text().c_str(),
                            goal.ratio, goal.at_least ? ">=" : "<=", goal.bound);
            }
        }
    }
    std::printf("goals: %u met, %u missed\n", met, missed);
}

void print_json(const Method &method, const std::vector<RowResult> &results)
{
    std::printf(R"({"format":"statreg-bench","version":1,"library":"%s","rounds":%u,)"
                R"("round_ms":%u,"processors":)",
                statreg_version(), method.rounds, method.round_ms);
    print_processors();
    if (!method.release_version.empty())
        std::printf(R"(,"release":"%s")", method.release_version.c_str());
    std::printf(R"(,"clock":"%s","rows":)", use_processor_time ? "processor" : "wall");
    print_list(results, print_json_row);
    std::printf("}\n");
}

} // namespace bench
