/* Private: what the functions of http.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_API statreg_http *statreg_http_start(statreg_registry *registry, int port,
                                             const struct statreg_http_options *options)
{
    return STATREG_DUMMY_(statreg_http);
}

STATREG_API statreg_http *statreg_http_start_on_socket(statreg_registry *registry, int socket,
                                                       const struct statreg_http_options *options)
{
    return STATREG_DUMMY_(statreg_http);
}

STATREG_API int statreg_http_keep_window(statreg_http *server, uint64_t length_ms)
{
    return 0;
}

STATREG_API int statreg_http_port(const statreg_http *server)
{
    return 0;
}

STATREG_API void statreg_http_stop(statreg_http *server)
{
}
