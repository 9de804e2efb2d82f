// What velo.h promises of every call. `checks/run c` builds this against the installed library.
#define _DEFAULT_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <velo.h>

#define CHECK(condition)                                                       \
    do {                                                                       \
        if (!(condition)) {                                                    \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition);    \
            _exit(1);                                                          \
        }                                                                      \
    } while (0)

enum { SS = VELO_SHARED_SECRET_BYTES, STALE = 0xa5, THREADS = 6 };

typedef struct {
    int scheme;
    size_t pk, sk, ct;
    int (*keypair)(uint8_t *, uint8_t *);
    int (*enc)(uint8_t *, uint8_t *, const uint8_t *);
    int (*dec)(uint8_t *, const uint8_t *, const uint8_t *);
} Level;

#define LEVEL(N)                                                                           \
    {VELO_BIKE_L##N, VELO_BIKE_L##N##_PUBLIC_KEY_BYTES, VELO_BIKE_L##N##_SECRET_KEY_BYTES, \
     VELO_BIKE_L##N##_CIPHERTEXT_BYTES, velo_bike_l##N##_keypair, velo_bike_l##N##_enc,    \
     velo_bike_l##N##_dec}
static Level levels[] = {LEVEL(1), LEVEL(3), LEVEL(5)};

// A buffer that ends at an inaccessible page. AddressSanitizer sees only the library's calls into
// libc, and this catches its own loads and stores too. It is shared with forked children.
static uint8_t *fenced(size_t length) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), room = (length + page - 1) / page * page;
    uint8_t *start = mmap(NULL, room + page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED && mprotect(start + room, page, PROT_NONE) == 0);
    return memset(start + room - length, STALE, length);
}

static int all_equal(const uint8_t *bytes, size_t length, uint8_t value) {
    while (length > 0 && bytes[length - 1] == value) length--;
    return length == 0;
}

// The six checked calls, on a list of buffers, so that each argument can be spoiled in turn.
typedef struct {
    uint8_t *start;
    size_t length;
    int wrong_length, is_output;
} Argument;

enum { KEYPAIR, FROM_SEED, ENCAPSULATE, WITH_SEED, DECAPSULATE, PUBLIC_KEY, WITH_DECODER, CALLS };

#define A(i) a[i].start, a[i].length
static int call(int which, int scheme, const Argument *a) {
    switch (which) {
        case KEYPAIR: return velo_keypair(scheme, A(0), A(1));
        case FROM_SEED: return velo_keypair_from_seed(scheme, A(0), A(1), A(2));
        case ENCAPSULATE: return velo_encapsulate(scheme, A(0), A(1), A(2));
        case WITH_SEED: return velo_hazmat_encapsulate_with_seed(scheme, A(0), A(1), A(2), A(3));
        case PUBLIC_KEY: return velo_public_key_from_secret_key(scheme, A(0), A(1));
        case WITH_DECODER: return velo_decapsulate_with_decoder(scheme, A(0), A(1), A(2), VELO_DECODER_BGF);
        default: return velo_decapsulate(scheme, A(0), A(1), A(2));
    }
}

// Makes a call with argument `i` replaced. It must fail, and zero the outputs and nothing more.
static void refuses(int status, int which, int scheme, const Argument *good, int i, Argument bad) {
    Argument a[4];
    memcpy(a, good, sizeof a);
    a[i] = bad;
    for (int j = 0; good[j].is_output; j++) memset(good[j].start, STALE, good[j].length);
    CHECK(call(which, scheme, a) == status);
    for (int j = 0; good[j].is_output; j++) {
        size_t zeroed = !a[j].start ? 0 : a[j].length < good[j].length ? a[j].length : good[j].length;
        CHECK(all_equal(good[j].start, zeroed, 0));
        CHECK(all_equal(good[j].start + zeroed, good[j].length - zeroed, STALE));
    }
}

static Argument argument(size_t length, int wrong_length, int is_output) {
    return (Argument){fenced(length), length, wrong_length, is_output};
}

static void bad_arguments(const Level *l) {
    Argument pk = argument(l->pk, VELO_ERROR_PUBLIC_KEY_LENGTH, 0);
    Argument sk = argument(l->sk, VELO_ERROR_SECRET_KEY_LENGTH, 0);
    Argument ct = argument(l->ct, VELO_ERROR_CIPHERTEXT_LENGTH, 0);
    Argument new_pk = argument(l->pk, pk.wrong_length, 1), new_sk = argument(l->sk, sk.wrong_length, 1);
    Argument new_ct = argument(l->ct, ct.wrong_length, 1);
    Argument ss = argument(SS, VELO_ERROR_SHARED_SECRET_LENGTH, 1);
    Argument calls[CALLS][4] = {
        {new_pk, new_sk},
        {new_pk, new_sk, argument(VELO_KEY_SEED_BYTES, VELO_ERROR_SEED_LENGTH, 0)},
        {new_ct, ss, pk},
        {new_ct, ss, pk, argument(VELO_ENCAPSULATION_SEED_BYTES, VELO_ERROR_SEED_LENGTH, 0)},
        {ss, ct, sk},
        {new_pk, sk},
        {ss, ct, sk},
    };
    CHECK(l->keypair(pk.start, sk.start) == VELO_OK);

    for (int which = 0; which < CALLS; which++) {
        const Argument *good = calls[which];
        CHECK(call(which, l->scheme, good) == VELO_OK);
        refuses(VELO_ERROR_SCHEME, which, l->scheme + 1, good, 0, good[0]);
        for (int i = 0; i < 4 && good[i].start; i++) {
            Argument bad = good[i];
            const size_t lengths[] = {0, bad.length - 1, bad.length + 1, (size_t)-1};
            for (int k = 0; k < 4; k++) {
                bad.length = lengths[k];
                refuses(bad.wrong_length, which, l->scheme, good, i, bad);
            }
            bad.start = NULL, bad.length = good[i].length;
            refuses(VELO_ERROR_NULL_POINTER, which, l->scheme, good, i, bad);
        }
    }

    CHECK(l->keypair(NULL, new_sk.start) < 0 && l->keypair(new_pk.start, NULL) < 0);
    for (int i = 0; i < 3; i++) {
#define UNLESS(j, buffer) (i == j ? NULL : buffer.start)
        CHECK(l->enc(UNLESS(0, new_ct), UNLESS(1, ss), UNLESS(2, pk)) == VELO_ERROR_NULL_POINTER);
        CHECK(l->dec(UNLESS(0, ss), UNLESS(1, ct), UNLESS(2, sk)) == VELO_ERROR_NULL_POINTER);
    }

    pk.start[0] ^= 1, sk.start[0] ^= 1;
    refuses(VELO_ERROR_PUBLIC_KEY, ENCAPSULATE, l->scheme, calls[ENCAPSULATE], 2, pk);
    refuses(VELO_ERROR_SECRET_KEY, DECAPSULATE, l->scheme, calls[DECAPSULATE], 2, sk);
    refuses(VELO_ERROR_SECRET_KEY, PUBLIC_KEY, l->scheme, calls[PUBLIC_KEY], 1, sk);
}

// One exchange on uninitialised heap buffers, `offset` bytes past an aligned address.
static void exchange(const Level *l, size_t offset) {
    const size_t lengths[] = {l->pk, l->sk, l->ct, SS, SS};
    uint8_t *b[5];
    for (int i = 0; i < 5; i++) {
        CHECK((b[i] = malloc(offset + lengths[i])) != NULL);
        b[i] += offset;
    }
    uint8_t *pk = b[0], *sk = b[1], *ct = b[2], *sent = b[3], *received = b[4];
    CHECK(l->keypair(pk, sk) == 0 && l->enc(ct, sent, pk) == 0 && l->dec(received, ct, sk) == 0);
    CHECK(memcmp(sent, received, SS) == 0 && !all_equal(sent, SS, 0));
    ct[0] ^= 1;
    CHECK(l->dec(received, ct, sk) == 0 && memcmp(sent, received, SS) != 0);
    for (int i = 0; i < 5; i++) free(b[i] - offset);
}

// Each layout, with every output written over an input.
static void layouts_in_place(const Level *l) {
    const int layouts[] = {VELO_LAYOUT_LONG, VELO_LAYOUT_COMPACT, VELO_LAYOUT_SEED};
    for (int i = 0; i < 3; i++) {
        size_t sk_len = velo_secret_key_bytes(l->scheme, layouts[i]);
        uint8_t *wire = fenced(l->ct), *sk = fenced(sk_len), sent[SS];
        CHECK(velo_keypair_from_seed(l->scheme, wire, l->pk, sk, sk_len, sk, VELO_KEY_SEED_BYTES) == 0);
        uint8_t *derived = memcpy(fenced(l->sk), sk, sk_len);
        CHECK(velo_public_key_from_secret_key(l->scheme, derived, l->pk, derived, sk_len) == 0);
        CHECK(memcmp(derived, wire, l->pk) == 0);
        CHECK(velo_encapsulate(l->scheme, wire, l->ct, sent, SS, wire, l->pk) == 0);
        CHECK(velo_decapsulate(l->scheme, wire, SS, wire, l->ct, sk, sk_len) == 0);
        CHECK(memcmp(sent, wire, SS) == 0);
        velo_wipe(sk, sk_len);
        CHECK(all_equal(sk, sk_len, 0));
    }
}

static void hybrid(int scheme, size_t pk_len, size_t sk_len, size_t ct_len, const char *name) {
    uint8_t *pk = fenced(pk_len), *derived = fenced(pk_len), *sk = fenced(sk_len), *ct = fenced(ct_len);
    uint8_t sent[SS], received[SS];
    CHECK(velo_scheme_from_name(name) == scheme && velo_secret_key_bytes(scheme, VELO_LAYOUT_LONG) == 0);
    CHECK(velo_keypair(scheme, pk, pk_len, sk, sk_len) == 0);
    CHECK(velo_public_key_from_secret_key(scheme, derived, pk_len, sk, sk_len) == 0);
    CHECK(velo_encapsulate(scheme, ct, ct_len, sent, SS, pk, pk_len) == 0);
    CHECK(velo_decapsulate(scheme, received, SS, ct, ct_len, sk, sk_len) == 0);
    CHECK(memcmp(pk, derived, pk_len) == 0 && memcmp(sent, received, SS) == 0 && !all_equal(sent, SS, 0));
    pk[0] = pk[1] = 0xff;
    CHECK(velo_encapsulate(scheme, ct, ct_len, sent, SS, pk, pk_len) == VELO_ERROR_PUBLIC_KEY);
    CHECK(all_equal(sent, SS, 0) && all_equal(ct, ct_len, 0));
}

#define HYBRID(NAME, name) \
    hybrid(NAME, NAME##_PUBLIC_KEY_BYTES, NAME##_SECRET_KEY_BYTES, NAME##_CIPHERTEXT_BYTES, name)

static void *work(void *level) {
    HYBRID(VELO_MLKEM768_X25519_BIKE_L1, "mlkem768-x25519-bike-l1");
    HYBRID(VELO_MLKEM768_X25519_BIKE_L3, "mlkem768-x25519-bike-l3");
    for (size_t offset = 0; offset < 9; offset++) exchange(level, offset);
    layouts_in_place(level);
    return NULL;
}

// A child must draw other random bytes than its parent, whose state it starts with.
static void forked(const Level *l) {
    uint8_t *pk = fenced(l->pk), *sk = fenced(l->sk), *ct = fenced(l->ct);
    uint8_t *new_pk[] = {fenced(l->pk), fenced(l->pk)}, *ss[] = {fenced(SS), fenced(SS)};
    CHECK(l->keypair(pk, sk) == 0);
    pid_t child = fork();
    int status = 0, side = child == 0;
    alarm(120);
    CHECK(child >= 0 && (child == 0 || waitpid(child, &status, 0) == child) && status == 0);
    CHECK(l->keypair(new_pk[side], sk) == 0 && l->enc(ct, ss[side], pk) == 0);
    if (child == 0) _exit(0);
    CHECK(!all_equal(ss[1], SS, STALE));
    CHECK(memcmp(new_pk[0], new_pk[1], l->pk) != 0 && memcmp(ss[0], ss[1], SS) != 0);
}

// AddressSanitizer gives a thread more stack than it asks for, so this also runs without it.
static void small_threads(void) {
    pthread_t threads[THREADS];
    pthread_attr_t small;
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 128 * 1024) == 0);
    for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], &small, work, &levels[i % 3]) == 0);
#ifndef __SANITIZE_ADDRESS__
    // The sanitizer's allocator, unlike libc's, can stay locked in the child of a busy process.
    for (int i = 0; i < 9; i++) forked(&levels[i % 3]);
#endif
    for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
}

static void queries(void) {
    for (const Level *l = levels; l < levels + 3; l++) {
        CHECK(velo_public_key_bytes(l->scheme) == l->pk && velo_ciphertext_bytes(l->scheme) == l->ct);
        CHECK(velo_secret_key_bytes(l->scheme, VELO_LAYOUT_LONG) == l->sk);
        CHECK(velo_scheme_from_name(velo_scheme_name(l->scheme)) == l->scheme);
    }
    CHECK(velo_public_key_bytes(0) == 0 && velo_ciphertext_bytes(-1) == 0 && !velo_scheme_name(2));
    CHECK(velo_secret_key_bytes(2, VELO_LAYOUT_LONG) == 0 && velo_secret_key_bytes(1, 1) == 0);
    CHECK(velo_scheme_from_name("BIKE-L3") == VELO_BIKE_L3 && velo_scheme_from_name("bikel5\r\n") == VELO_BIKE_L5);
    CHECK(velo_scheme_from_name("bike-l1\xff") == VELO_ERROR_SCHEME && velo_scheme_from_name("") == VELO_ERROR_SCHEME);
    CHECK(velo_scheme_from_name("bike-l3-sha3-fy") == VELO_BIKE_L3 && velo_scheme_from_name("BIKE L1") == VELO_BIKE_L1);
    CHECK(velo_scheme_from_name(NULL) == VELO_ERROR_NULL_POINTER);
    CHECK(velo_select_backend(NULL) == VELO_ERROR_NULL_POINTER && velo_select_backend("\xff") == VELO_ERROR_BACKEND);
    for (int status = VELO_ERROR_DECODER; status <= VELO_OK; status++)
        CHECK(strcmp(velo_strerror(status), velo_strerror(1)) != 0);
    velo_wipe(NULL, SS);
}

int main(int count, char **arguments) {
    CHECK(count == 1 || velo_select_backend(arguments[1]) == VELO_OK);
    // First, so that the threads race to make the library's first call.
    small_threads();
    for (const Level *l = levels; l < levels + 3; l++) {
        bad_arguments(l);
        forked(l);
    }
    queries();
    printf("libvelokem %s keeps its contract on %s\n", velo_version(), velo_backend());
    return 0;
}
