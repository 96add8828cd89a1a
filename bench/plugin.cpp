/* All else in the plugin is hidden, so it runs its own copy of each loop. */
#include "statreg_fixture.hpp"

extern "C" [[gnu::visibility("default")]] const std::vector<bench::Offer> *plugin_offers()
{
    using namespace bench;
    static const std::vector<Offer> offers{
        {subject, "counter", make<Groups<GROUP(counter)>>},
        {subject, "avg", make<Groups<GROUP(avg)>>},
    };
    return &offers;
}
