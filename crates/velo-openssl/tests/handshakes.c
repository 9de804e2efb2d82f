// TLS through the provider: bad key shares, and then COUNT handshakes on several threads, which must
// leak nothing. Build it with -fsanitize=address.

#include <pthread.h>

#include "common.h"

size_t __sanitizer_get_current_allocated_bytes(void);

enum { THREADS = 4, KEY_SHARE_EXTENSION = 51 };

static SSL_CTX *context;

static void shake_hands(const struct group *group) {
    SSL *client = tls_end(context, group->name, SSL_set_connect_state);
    SSL *server = tls_end(context, group->name, SSL_set_accept_state);
    CHECK(waits(client));
    deliver(client, server);
    CHECK(waits(server));
    deliver(server, client);
    CHECK(SSL_do_handshake(client) == 1);
    deliver(client, server);
    CHECK(SSL_do_handshake(server) == 1);
    CHECK(SSL_get_negotiated_group(client) == (TLSEXT_nid_unknown | group->code_point));
    CHECK(ERR_peek_error() == 0);
    SSL_free(client);
    SSL_free(server);
}

enum fault { SHORT, LONG, ZERO_POINT, OFF_CURVE, HYBRID_FORM, PADDING, FLIPPED_BIT, FAULTS };

static const char *const FAULT_NAMES[] = {
    "a byte short", "a byte long", "a zero point", "a point off the curve", "SEC 1's hybrid form",
    "padding bits", "a flipped bit",
};

static bool applies(enum fault kind, const struct group *group) {
    if (kind == OFF_CURVE || kind == HYBRID_FORM) return group->name[0] == 'p';
    return kind != ZERO_POINT || group->point > 0;
}

static size_t two_bytes(const unsigned char *at) { return (size_t)at[0] << 8 | at[1]; }

// Spoils the key share of the ClientHello or ServerHello that starts a flight.
static void spoil(struct flight *flight, const struct group *group, enum fault kind) {
    unsigned char *record = flight->bytes, *at = record + 5 + 4 + 2 + 32;
    bool from_client = record[5] == SSL3_MT_CLIENT_HELLO;
    at += 1 + *at;                                 // The session's id.
    at += from_client ? 2 + two_bytes(at) + 2 : 3; // The cipher suites and the compression.
    unsigned char *extensions = at;
    for (at += 2; two_bytes(at) != KEY_SHARE_EXTENSION;) at += 4 + two_bytes(at + 2);
    unsigned char *share = at + (from_client ? 10 : 8), *end = share + two_bytes(share - 2);
    CHECK(two_bytes(share - 4) == (size_t)group->code_point);
    CHECK((size_t)(end - share) == (from_client ? group->public_key : group->ciphertext));

    if (kind == ZERO_POINT) memset(share, 0, group->point);
    if (kind == OFF_CURVE) share[group->point - 1] ^= 1;
    if (kind == HYBRID_FORM) share[0] = 6 | (share[group->point - 1] & 1);
    if (kind == PADDING) end[-1] ^= 0xc0;
    if (kind == FLIPPED_BIT) end[-100] ^= 1;
    if (kind != SHORT && kind != LONG) return;

    int change = kind == LONG ? 1 : -1;
    memmove(end + change, end, (size_t)(record + flight->length - end));
    flight->length += (size_t)change;
    unsigned char *lengths[] = {record + 3, record + 7, extensions, at + 2, share - 2, at + 4};
    for (size_t i = 0; i < COUNT(lengths) - !from_client; i++) {
        size_t length = two_bytes(lengths[i]) + (size_t)change;
        lengths[i][0] = (unsigned char)(length >> 8), lengths[i][1] = (unsigned char)length;
    }
}

// An end refuses what it has received: with an alert, and a reason if the provider can know one.
static void check_refusal(SSL *end, const char *reason) {
    CHECK(SSL_get_error(end, SSL_do_handshake(end)) == SSL_ERROR_SSL);
    CHECK(!reason || provider_reported(reason));
    ERR_clear_error();
    struct flight flight;
    take_flight(end, &flight);
    if (!reason) return;
    const unsigned char *alert = flight.bytes + flight.length - 7;
    CHECK(alert[0] == SSL3_RT_ALERT && alert[5] == SSL3_AL_FATAL);
    // OpenSSL chooses the alert, and its versions differ.
    CHECK(alert[6] == SSL_AD_ILLEGAL_PARAMETER || alert[6] == SSL_AD_INTERNAL_ERROR);
}

static void send_bad_share(const struct group *group, enum fault kind, bool from_client) {
    SSL *client = tls_end(context, group->name, SSL_set_connect_state);
    SSL *server = tls_end(context, group->name, SSL_set_accept_state);
    SSL *sender = from_client ? client : server, *receiver = from_client ? server : client;
    CHECK(waits(client));
    if (!from_client) {
        deliver(client, server);
        CHECK(waits(server));
    }
    struct flight flight;
    take_flight(sender, &flight);
    spoil(&flight, group, kind);
    give_flight(receiver, &flight);
    // Rejection is implicit, so an altered ciphertext only makes the next record unreadable.
    bool is_implicit = kind == PADDING || kind == FLIPPED_BIT;
    check_refusal(receiver, from_client ? "invalid public key" : is_implicit ? NULL : "invalid ciphertext");
    SSL_free(client);
    SSL_free(server);
}

static void *work(void *handshakes) {
    for (size_t i = 0; i < *(size_t *)handshakes; i++) {
        subject = GROUPS[i % COUNT(GROUPS)].name;
        shake_hands(&GROUPS[i % COUNT(GROUPS)]);
    }
    return NULL;
}

static void work_on_threads(size_t handshakes) {
    pthread_t threads[THREADS];
    size_t each = (handshakes + THREADS - 1) / THREADS;
    for (int i = 0; i < THREADS; i++) CHECK(!pthread_create(&threads[i], NULL, work, &each));
    for (int i = 0; i < THREADS; i++) CHECK(!pthread_join(threads[i], NULL));
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    size_t handshakes = strtoul(arguments[1], NULL, 10), refused = 0;
    struct providers providers = load_providers(NULL);
    context = tls_context();

    for (const struct group *group = GROUPS; group < GROUPS + COUNT(GROUPS); group++) {
        for (enum fault kind = 0; kind < FAULTS; kind++) {
            if (!applies(kind, group)) continue;
            subject = group->name, fault = FAULT_NAMES[kind];
            send_bad_share(group, kind, true);
            send_bad_share(group, kind, false);
            refused += 2;
        }
    }
    subject = fault = "";

    // The sanitizer finds memory that is lost. This finds memory that is kept, once caches are full.
    work_on_threads(THREADS * COUNT(GROUPS));
    long before = (long)__sanitizer_get_current_allocated_bytes();
    work_on_threads(handshakes);
    long growth = (long)__sanitizer_get_current_allocated_bytes() - before;
    printf("%zu bad shares refused; the heap grew by %ld bytes in %zu handshakes\n", refused, growth, handshakes);
    CHECK(growth < 4096);

    SSL_CTX_free(context);
    unload_providers(providers);
}
