/* Private: what the functions of http.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(http, statreg_http *, statreg_http_start,
              (statreg_registry * registry, int port, const struct statreg_http_options *options),
              (registry, port, options))
{
    return STATREG_DUMMY_(statreg_http);
}

STATREG_STUB_(http, statreg_http *, statreg_http_start_on_socket,
              (statreg_registry * registry, int socket, const struct statreg_http_options *options),
              (registry, socket, options))
{
    return STATREG_DUMMY_(statreg_http);
}

STATREG_STUB_(http, int, statreg_http_keep_window, (statreg_http * server, uint64_t length_ms),
              (server, length_ms))
{
    return 0;
}

STATREG_STUB_(http, int, statreg_http_port, (const statreg_http *server), (server))
{
    return 0;
}

STATREG_STUB_(http, void, statreg_http_stop, (statreg_http * server), (server))
{
}
