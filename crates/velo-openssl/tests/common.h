// What the tests and the benchmark share: the groups, and TLS between two ends in memory.

#include <openssl/err.h>
#include <openssl/provider.h>
#include <openssl/ssl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// What is being tested, for the message of a failure.
static _Thread_local const char *subject = "", *fault = "";

#define CHECK(condition) \
    do { \
        if (!(condition)) { \
            fprintf(stderr, "%s:%d: %s %s: failed: %s\n", __FILE__, __LINE__, subject, fault, #condition); \
            ERR_print_errors_fp(stderr); \
            _Exit(1); \
        } \
    } while (0)

// The table of docs/tls.md. A share starts with `point` bytes from one of OpenSSL's curves.
static const struct group {
    const char *name;
    int code_point, security_bits;
    size_t point, public_key, ciphertext, secret;
} GROUPS[] = {
    {"x25519_bikel1", 65042, 128, 32, 1573, 1605, 64},
    {"p256_bikel1", 65041, 128, 65, 1606, 1638, 64},
    {"p384_bikel3", 65044, 192, 97, 3180, 3212, 80},
    {"x448_bikel3", 65045, 192, 56, 3139, 3171, 88},
    {"p521_bikel5", 65047, 256, 133, 5255, 5287, 98},
    {"bikel1", 65040, 128, 0, 1541, 1573, 32},
    {"bikel3", 65043, 192, 0, 3083, 3115, 32},
    {"bikel5", 65046, 256, 0, 5122, 5154, 32},
    {"mlkem768-x25519-bike-l1", 65201, 128, 0, 2757, 2693, 32},
    {"mlkem768-x25519-bike-l3", 65203, 192, 0, 4299, 4235, 32},
};

struct providers {
    OSSL_PROVIDER *velo, *standard;
};

static inline struct providers load_providers(OSSL_LIB_CTX *library) {
    struct providers loaded;
    CHECK(loaded.velo = OSSL_PROVIDER_load(library, "velo"));
    CHECK(loaded.standard = OSSL_PROVIDER_load(library, "default"));
    return loaded;
}

static inline void unload_providers(struct providers loaded) {
    CHECK(OSSL_PROVIDER_unload(loaded.velo) && OSSL_PROVIDER_unload(loaded.standard));
}

// Whether the provider has put this reason in the error queue. It empties the queue.
static inline bool provider_reported(const char *reason) {
    bool found = false;
    for (unsigned long error; (error = ERR_get_error());) {
        const char *library = ERR_lib_error_string(error), *text = ERR_reason_error_string(error);
        found |= library && text && !strcmp(library, "velo") && !strcmp(text, reason);
    }
    return found;
}

// A TLS 1.3 configuration for either end, with a P-256 certificate and no session tickets.
static inline SSL_CTX *tls_context(void) {
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    X509 *certificate = X509_new();
    CHECK(key && certificate && X509_set_pubkey(certificate, key));
    CHECK(X509_gmtime_adj(X509_getm_notBefore(certificate), 0));
    CHECK(X509_gmtime_adj(X509_getm_notAfter(certificate), 3600));
    CHECK(X509_sign(certificate, key, EVP_sha256()));
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    CHECK(context && SSL_CTX_use_cert_and_key(context, certificate, key, NULL, 1));
    CHECK(SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) && SSL_CTX_set_num_tickets(context, 0));
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return context;
}

// One end of a connection, which allows one group.
static inline SSL *tls_end(SSL_CTX *context, const char *group, void (*role)(SSL *)) {
    SSL *end = SSL_new(context);
    CHECK(end && SSL_set1_groups_list(end, group));
    SSL_set_bio(end, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    role(end);
    return end;
}

// The records that one end has sent and the other has not yet received.
struct flight {
    unsigned char bytes[16384];
    size_t length;
};

static inline void take_flight(SSL *sender, struct flight *flight) {
    CHECK(BIO_read_ex(SSL_get_wbio(sender), flight->bytes, sizeof flight->bytes, &flight->length));
}

static inline void give_flight(SSL *receiver, const struct flight *flight) {
    CHECK(BIO_write(SSL_get_rbio(receiver), flight->bytes, (int)flight->length) > 0);
}

static inline void deliver(SSL *sender, SSL *receiver) {
    struct flight flight;
    take_flight(sender, &flight);
    give_flight(receiver, &flight);
}

// Whether an end has done all that it can, and now waits for the other.
static inline bool waits(SSL *end) {
    return SSL_get_error(end, SSL_do_handshake(end)) == SSL_ERROR_WANT_READ;
}
