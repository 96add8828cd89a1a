/* Asks libmicrohttpd for a daemon that speaks TLS. */
#include <microhttpd.h>

static enum MHD_Result answer(void)
{
    return MHD_NO;
}

int main(void)
{
    MHD_start_daemon(MHD_USE_TLS | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL,
                     (MHD_AccessHandlerCallback)(void (*)(void))answer, NULL, MHD_OPTION_END);
}
