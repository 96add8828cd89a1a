/* All else in the plugin is hidden, so it runs its own copy of each loop and has its own list. */
#include "bench.hpp"

extern "C" [[gnu::visibility("default")]] const std::vector<bench::Offer> *plugin_offers()
{
    return &bench::enrolled<bench::Offer>();
}
