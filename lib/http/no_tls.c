/*
 * libstatreg-http-notls.a: takes the place of GnuTLS under libmicrohttpd's archive. statreg never
 * serves TLS, and a distribution may lack the archives that a static GnuTLS needs.
 *
 * libmicrohttpd starts and stops GnuTLS in any case. It calls the rest only for a daemon that has
 * MHD_USE_TLS, which must not run on without it. The list of names is that of version 0.9.75.
 */
#include <stdio.h>
#include <stdlib.h>

int gnutls_global_init(void);
void gnutls_global_deinit(void);

int gnutls_global_init(void)
{
    return 0;
}

void gnutls_global_deinit(void)
{
}

static void refuse_tls(void)
{
    (void)fputs("This program is linked with statreg-http-notls, so it cannot use TLS\n", stderr);
    abort();
}

void (*gnutls_malloc)(void) = refuse_tls;

#define REFUSED(name) void gnutls_##name(void) __attribute__((alias("refuse_tls")))

REFUSED(alpn_set_protocols);
REFUSED(bye);
REFUSED(certificate_allocate_credentials);
REFUSED(certificate_free_credentials);
REFUSED(certificate_server_set_request);
REFUSED(certificate_set_dh_params);
REFUSED(certificate_set_retrieve_function2);
REFUSED(certificate_set_retrieve_function3);
REFUSED(certificate_set_x509_key_mem);
REFUSED(certificate_set_x509_key_mem2);
REFUSED(certificate_set_x509_trust_mem);
REFUSED(cipher_get);
REFUSED(credentials_set);
REFUSED(deinit);
REFUSED(dh_params_deinit);
REFUSED(dh_params_import_pkcs3);
REFUSED(dh_params_init);
REFUSED(handshake);
REFUSED(init);
REFUSED(priority_deinit);
REFUSED(priority_init);
REFUSED(priority_set);
REFUSED(protocol_get_version);
REFUSED(psk_allocate_server_credentials);
REFUSED(psk_free_server_credentials);
REFUSED(psk_set_server_credentials_function);
REFUSED(record_check_pending);
REFUSED(record_get_direction);
REFUSED(record_recv);
REFUSED(record_send);
REFUSED(session_get_ptr);
REFUSED(session_set_ptr);
REFUSED(strerror);
REFUSED(transport_set_int2);
