/* The HTTP server, as in Server server(9464). A program that has one links libstatreg-http. */
#ifndef STATREG_CPP_HTTP_HPP
#define STATREG_CPP_HTTP_HPP

#include <climits>

#include <statreg/cpp/owner.hpp>
#include <statreg/http.h>

namespace statreg
{

/* The members of struct statreg_http_options, set in a chain. */
class ServerOptions
{
  public:
    ServerOptions &address(std::string_view numeric)
    {
        address_ = detail::terminated(numeric);
        return *this;
    }
    ServerOptions &max_connections(unsigned count)
    {
        max_connections_ = count;
        return *this;
    }
    ServerOptions &timeout(Milliseconds time)
    {
        timeout_ = time;
        return *this;
    }
    ServerOptions &patterns(Texts keys)
    {
        patterns_ = std::move(keys);
        return *this;
    }

  private:
    friend class Server;

    std::string address_;
    unsigned max_connections_ = 0;
    Milliseconds timeout_;
    Texts patterns_;
};

/* Serves a registry over HTTP until its end, as statreg_http_start does. */
class Server : public detail::Owner<statreg_http>
{
  public:
    Server() = default;

    /* Port 0 takes any free port. */
    explicit Server(int number, const ServerOptions &options = {})
        : Server(statreg_global(), number, options)
    {
    }

    Server(RegistryRef registry, int number, const ServerOptions &options = {})
    {
        start(options, [&](const statreg_http_options *given) {
            return statreg_http_start(registry.native(), number, given);
        });
    }

    /* Serves on a socket that already listens, which stays the caller's. */
    [[nodiscard]] static Server on_socket(RegistryRef registry, int socket,
                                          const ServerOptions &options = {})
    {
        Server server;
        server.start(options, [&](const statreg_http_options *given) {
            return statreg_http_start_on_socket(registry.native(), socket, given);
        });
        return server;
    }

    int port() const noexcept
    {
        return statreg_http_port(native());
    }

    /* Sets how long the server keeps recent figures. 0 keeps none. */
    int keep_window(Milliseconds length) const noexcept
    {
        const int error = length.check();
        return error ? error : statreg_http_keep_window(native(), length.count());
    }

  private:
    template <typename Listen> void start(const ServerOptions &from, const Listen &listen)
    {
        const std::vector<const char *> pointers = from.patterns_.pointers();
        statreg_http_options options{};
        options.address = detail::or_null(from.address_);
        options.max_connections = from.max_connections_;
        options.timeout_ms =
            static_cast<unsigned>(std::min<std::uint64_t>(from.timeout_.count(), INT_MAX));
        options.patterns = detail::or_null(pointers);
        options.pattern_count = pointers.size();
        if (!fails(from.timeout_.check()))
            adopt(listen(&options), [](statreg_http *server) { statreg_http_stop(server); });
    }
};

} // namespace statreg

#endif
