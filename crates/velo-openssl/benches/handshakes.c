// Full TLS 1.3 handshakes a second, in memory on one core: handshakes [ROUNDS].

#include <time.h>

#include "../tests/common.h"

enum { BASELINES = 2, ROWS = BASELINES + COUNT(GROUPS), MOST_ROUNDS = 1001, HANDSHAKES_A_ROUND = 20 };
enum { BOTH, CLIENT, SERVER, COLUMNS };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// Adds the time of one end's next step to `seconds`.
static int step(SSL *end, double *seconds) {
    double start = now();
    int status = SSL_do_handshake(end);
    *seconds += now() - start;
    return SSL_get_error(end, status);
}

static void shake_hands(SSL_CTX *context, const char *group, double seconds[COLUMNS]) {
    SSL *client = tls_end(context, group, SSL_set_connect_state);
    SSL *server = tls_end(context, group, SSL_set_accept_state);
    CHECK(step(client, &seconds[CLIENT]) == SSL_ERROR_WANT_READ);
    deliver(client, server);
    CHECK(step(server, &seconds[SERVER]) == SSL_ERROR_WANT_READ);
    deliver(server, client);
    CHECK(step(client, &seconds[CLIENT]) == SSL_ERROR_NONE);
    deliver(client, server);
    CHECK(step(server, &seconds[SERVER]) == SSL_ERROR_NONE);
    seconds[BOTH] = seconds[CLIENT] + seconds[SERVER];
    SSL_free(client);
    SSL_free(server);
}

static int compare(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare);
    return values[count / 2];
}

int main(int count, char **arguments) {
    int rounds = count > 1 ? atoi(arguments[1]) : 101;
    if (rounds < 1 || rounds > MOST_ROUNDS) {
        fprintf(stderr, "error: expected 1 to %d rounds\n", MOST_ROUNDS);
        return 2;
    }
    if (OpenSSL_version_num() < 0x30500000) {
        fprintf(stderr, "error: %s lacks X25519MLKEM768, which came in 3.5\n", OpenSSL_version(OPENSSL_VERSION));
        return 1;
    }
    struct providers providers = load_providers(NULL);
    SSL_CTX *context = tls_context();
    const char *names[ROWS] = {"X25519MLKEM768", "X25519"};
    for (size_t i = 0; i < COUNT(GROUPS); i++) names[BASELINES + i] = GROUPS[i].name;

    // The groups take turns, so that a change in the machine's speed reaches them all alike.
    static double rates[ROWS][COLUMNS][MOST_ROUNDS];
    for (int round = 0; round < rounds; round++) {
        for (int row = 0; row < ROWS; row++) {
            double seconds[COLUMNS] = {0};
            for (int i = 0; i < HANDSHAKES_A_ROUND; i++) shake_hands(context, subject = names[row], seconds);
            for (int column = 0; column < COLUMNS; column++) {
                rates[row][column][round] = HANDSHAKES_A_ROUND / seconds[column];
            }
        }
    }

    printf("%s\n\n| Group | Both sides | Client | Server |\n|---|---|---|---|\n", OpenSSL_version(OPENSSL_VERSION));
    for (int row = 0; row < ROWS; row++) {
        printf("| %s |", names[row]);
        for (int column = 0; column < COLUMNS; column++) {
            double rate = median(rates[row][column], rounds);
            printf(" %.0f (%.2fx) |", rate, rate / median(rates[0][column], rounds));
        }
        printf("\n");
    }
    SSL_CTX_free(context);
    unload_providers(providers);
}
