/* The same updates, compiled into this program and into a library that it loads. */
#include "process.hpp"
#include "trial.hpp"

#include <dlfcn.h>

namespace bench
{
namespace
{

const std::vector<Offer> &plugin_offers()
{
    std::filesystem::path path = own_executable().concat("-plugin.so");
    void *plugin = dlopen(path.c_str(), RTLD_NOW);
    void *offers = plugin ? dlsym(plugin, "plugin_offers") : nullptr;
    if (!offers)
        throw std::runtime_error(dlerror());
    return *reinterpret_cast<const std::vector<Offer> *(*)()>(offers)();
}

std::vector<Line> prepare(const Row &row, Shape shape)
{
    return {update_line(find_offer(subject, row.work), shape),
            update_line(find_offer(subject, row.work, plugin_offers()), shape, "plugin")};
}

const Enrol<Row> rows{
    {"plugin/counter", "counter", 1, "ns", prepare, 1},
    {"plugin/avg", "avg", 1, "ns", prepare, 1},
};

} // namespace
} // namespace bench
