/* Results, the goals that they are held to, and the two ways to print them. */
#ifndef BENCH_REPORT_HPP
#define BENCH_REPORT_HPP

#include "bench.hpp"

namespace bench
{

/* A goal and how a run did. `ratio` is the median of `over` divided by that of `under`, if there is
 * one. */
struct Outcome {
    Label over, under;
    bool at_least;
    double bound, ratio;

    bool met() const
    {
        return at_least ? ratio >= bound : ratio <= bound;
    }
};

/* Memory can grow by no page at all, and JSON has no infinity. */
inline double quotient(double over, double under)
{
    return over / (under > 0 ? under : 1e-9);
}

struct LineResult {
    Label label;
    double median, min, max;
    Verdict totals; /* the worst of any round */
    std::vector<Outcome> goals = {};
};

struct RowResult {
    const Row *row;
    Shape shape;
    std::vector<LineResult> lines;

    const LineResult *find(const Label &label) const
    {
        for (const LineResult &line : lines)
            if (line.label == label)
                return &line;
        return nullptr;
    }
};

struct Method {
    unsigned rounds;
    unsigned round_ms;
    std::string release_program, release_version; /* empty in a run without the release */
};

/* Puts each of a row's goals beside the line that it compares statreg with. */
void judge(RowResult &result);

void print_table_heading(const Method &method);
void print_table_row(const RowResult &result);
void print_table_goals(const std::vector<RowResult> &results);
void print_json(const Method &method, const std::vector<RowResult> &results);

} // namespace bench

#endif
