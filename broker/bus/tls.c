#include "bus/tls.h"

#include <mbedtls/pk.h>
#include <mbedtls/x509_crt.h>
#include <string.h>

#define KNOWN_KEYS "berth takes RSA and ECDSA keys"

/* Mbed TLS knows PEM by the NUL at its end, so the sizes count it. */
static int parse_chain(mbedtls_x509_crt *chain, const char *pem, const char *what,
                       struct berth_error *err)
{
    if (mbedtls_x509_crt_parse(chain, (const unsigned char *)pem, strlen(pem) + 1) != 0)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s is damaged, is no certificate, or has a key of an unknown "
                         "kind: " KNOWN_KEYS,
                         what);
    return BERTH_OK;
}

static int check_pair(const struct tls_identity *identity, mbedtls_x509_crt *chain,
                      mbedtls_pk_context *key, struct berth_error *err)
{
    const mbedtls_x509_time *end = &chain->valid_to;

    TRY(parse_chain(chain, identity->certificate, "the TLS certificate", err));
    if (mbedtls_x509_time_is_past(end))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the TLS certificate expired on %04d-%02d-%02d", end->year, end->mon,
                         end->day);

    const int failure = mbedtls_pk_parse_key(key, (const unsigned char *)identity->key,
                                             strlen(identity->key) + 1, NULL, 0);
    if (failure == MBEDTLS_ERR_PK_PASSWORD_REQUIRED)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the TLS key is encrypted; `openssl pkey` writes a copy that is not");
    if (failure != 0)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the TLS key is damaged, is no private key, or is of an unknown "
                         "kind: " KNOWN_KEYS);
    if (mbedtls_pk_check_pair(&chain->pk, key) != 0)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the TLS key is not that of the first certificate in its file");
    return BERTH_OK;
}

int tls_identity_check(const struct tls_identity *identity, struct berth_error *err)
{
    mbedtls_x509_crt authorities;
    mbedtls_x509_crt chain;
    mbedtls_pk_context key;
    int status = BERTH_OK;

    mbedtls_x509_crt_init(&authorities);
    mbedtls_x509_crt_init(&chain);
    mbedtls_pk_init(&key);
    if (identity->authority != NULL)
        status = parse_chain(&authorities, identity->authority, "one of the TLS authorities", err);
    if (status == BERTH_OK && identity->certificate != NULL)
        status = check_pair(identity, &chain, &key, err);
    mbedtls_pk_free(&key);
    mbedtls_x509_crt_free(&chain);
    mbedtls_x509_crt_free(&authorities);
    return status;
}
