// The provider's keys, through the EVP_PKEY calls. Build it with -fsanitize=address.
//
// With arguments, it prints the secret of a ciphertext instead: keys KEY.pem CIPHERTEXT.

#include <openssl/core_names.h>
#include <openssl/encoder.h>
#include <openssl/pem.h>

#include "common.h"

struct bytes {
    unsigned char data[20000];
    size_t length;
};

static OSSL_LIB_CTX *library;

static bool equal(const struct bytes *a, const struct bytes *b) {
    return a->length == b->length && !memcmp(a->data, b->data, a->length);
}

static EVP_PKEY *generate(const char *name) {
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(library, name, NULL);
    CHECK(context && EVP_PKEY_keygen_init(context) > 0);
    CHECK(EVP_PKEY_CTX_set_group_name(context, "P-256") <= 0 && provider_reported("invalid argument"));
    EVP_PKEY_generate(context, &key);
    EVP_PKEY_CTX_free(context);
    return key;
}

static bool get(const EVP_PKEY *key, const char *name, struct bytes *value) {
    return EVP_PKEY_get_octet_string_param(key, name, value->data, sizeof value->data, &value->length);
}

static EVP_PKEY *import(int selection, OSSL_PARAM *params) {
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(library, subject, NULL);
    CHECK(context && EVP_PKEY_fromdata_init(context) > 0);
    bool imported = EVP_PKEY_fromdata(context, &key, selection, params) > 0;
    EVP_PKEY_CTX_free(context);
    return imported ? key : NULL;
}

static bool decapsulate(EVP_PKEY *key, const struct bytes *ciphertext, struct bytes *secret) {
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(library, key, NULL);
    bool done = EVP_PKEY_decapsulate_init(context, NULL) > 0 &&
                EVP_PKEY_decapsulate(context, NULL, &secret->length, ciphertext->data, ciphertext->length) > 0 &&
                EVP_PKEY_decapsulate(context, secret->data, &secret->length, ciphertext->data, ciphertext->length) > 0;
    EVP_PKEY_CTX_free(context);
    return done;
}

static void encapsulate(const struct group *group, EVP_PKEY *key, struct bytes *ciphertext, struct bytes *secret) {
    EVP_PKEY_CTX *first = EVP_PKEY_CTX_new_from_pkey(library, key, NULL);
    CHECK(EVP_PKEY_encapsulate_init(first, NULL) > 0);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_dup(first);
    EVP_PKEY_CTX_free(first);
    CHECK(EVP_PKEY_encapsulate(context, NULL, &ciphertext->length, NULL, &secret->length) > 0);
    CHECK(ciphertext->length == group->ciphertext && secret->length == group->secret);

    size_t less = ciphertext->length - 1;
    CHECK(EVP_PKEY_encapsulate(context, ciphertext->data, &less, secret->data, &secret->length) <= 0);
    CHECK(provider_reported("invalid argument"));
    less = secret->length - 1;
    CHECK(EVP_PKEY_encapsulate(context, ciphertext->data, &ciphertext->length, secret->data, &less) <= 0);
    CHECK(provider_reported("invalid argument"));

    ciphertext->length = secret->length = sizeof secret->data;
    CHECK(EVP_PKEY_encapsulate(context, ciphertext->data, &ciphertext->length, secret->data, &secret->length) > 0);
    CHECK(ciphertext->length == group->ciphertext && secret->length == group->secret);
    EVP_PKEY_CTX_free(context);
}

// Frees `copy`, which must be `key` with its private half.
static void check_copy(EVP_PKEY *copy, EVP_PKEY *key, const struct bytes *ciphertext, const struct bytes *sent) {
    struct bytes received;
    CHECK(copy && EVP_PKEY_eq(copy, key) == 1);
    CHECK(decapsulate(copy, ciphertext, &received) && equal(&received, sent));
    EVP_PKEY_free(copy);
}

static void test_private_half(EVP_PKEY *key, EVP_PKEY *other, const struct bytes *ciphertext, const struct bytes *sent) {
    struct bytes raw = {.length = sizeof raw.data}, asked, public_key;
    CHECK(EVP_PKEY_get_raw_private_key(key, raw.data, &raw.length));
    CHECK(get(key, OSSL_PKEY_PARAM_PRIV_KEY, &asked) && equal(&asked, &raw));
    check_copy(EVP_PKEY_new_raw_private_key_ex(library, subject, NULL, raw.data, raw.length), key, ciphertext, sent);

    // A key that is to be encrypted is never written in the clear, even if the cipher's name has no size.
    // Only plain BIKE keys have files.
    for (int encrypts = 0; encrypts < 2 && strncmp(subject, "bike", 4) == 0; encrypts++) {
        OSSL_PARAM cipher[] = {OSSL_PARAM_utf8_string("cipher", encrypts ? "AES-256-CBC" : NULL, 0), OSSL_PARAM_END};
        OSSL_ENCODER_CTX *encoder = OSSL_ENCODER_CTX_new_for_pkey(key, EVP_PKEY_KEYPAIR, "DER", "PrivateKeyInfo", NULL);
        BIO *file = BIO_new(BIO_s_mem());
        CHECK(OSSL_ENCODER_CTX_set_params(encoder, cipher) && (OSSL_ENCODER_to_bio(encoder, file) > 0) == !encrypts);
        CHECK(!encrypts || provider_reported("not supported"));
        BIO_free(file);
        OSSL_ENCODER_CTX_free(encoder);
    }

    OSSL_PARAM *params = NULL;
    CHECK(EVP_PKEY_todata(key, EVP_PKEY_KEYPAIR, &params));
    check_copy(import(EVP_PKEY_KEYPAIR, params), key, ciphertext, sent);
    EVP_PKEY *public_half = import(EVP_PKEY_PUBLIC_KEY, params);
    CHECK(public_half && !get(public_half, OSSL_PKEY_PARAM_PRIV_KEY, &asked));
    EVP_PKEY_free(public_half);

    CHECK(get(other, OSSL_PKEY_PARAM_PUB_KEY, &public_key));
    memcpy(OSSL_PARAM_locate(params, OSSL_PKEY_PARAM_PUB_KEY)->data, public_key.data, public_key.length);
    CHECK(!import(EVP_PKEY_KEYPAIR, params) && provider_reported("invalid private key"));
    OSSL_PARAM_free(params);
    CHECK(!EVP_PKEY_new_raw_private_key_ex(library, subject, NULL, raw.data, raw.length - 1));
    CHECK(provider_reported("invalid private key"));
}

static void test(const struct group *group) {
    subject = group->name;
    struct bytes public_key, ciphertext, sent, received;
    EVP_PKEY *key = generate(subject), *other = generate(subject);
    CHECK(key && other && EVP_PKEY_eq(key, other) == 0);
    CHECK(EVP_PKEY_get_security_bits(key) == group->security_bits);
    CHECK(EVP_PKEY_get_size(key) == (int)group->ciphertext);
    CHECK(get(key, OSSL_PKEY_PARAM_PUB_KEY, &public_key) && public_key.length == group->public_key);

    EVP_PKEY *peer = EVP_PKEY_new_raw_public_key_ex(library, subject, NULL, public_key.data, public_key.length);
    CHECK(peer && EVP_PKEY_eq(peer, key) == 1);
    encapsulate(group, peer, &ciphertext, &sent);
    check_copy(EVP_PKEY_dup(key), key, &ciphertext, &sent);
    CHECK(decapsulate(other, &ciphertext, &received) && !equal(&received, &sent));
    CHECK(!decapsulate(peer, &ciphertext, &received) && provider_reported("missing key"));

    EVP_PKEY_CTX *of_key = EVP_PKEY_CTX_new_from_pkey(library, key, NULL);
    EVP_PKEY_CTX *of_peer = EVP_PKEY_CTX_new_from_pkey(library, peer, NULL);
    CHECK(EVP_PKEY_pairwise_check(of_key) == 1 && EVP_PKEY_public_check(of_peer) == 1);
    CHECK(EVP_PKEY_private_check(of_peer) == 0 && provider_reported("missing key"));
    EVP_PKEY_CTX_free(of_key);
    EVP_PKEY_CTX_free(of_peer);

    OSSL_PARAM nothing[] = {OSSL_PARAM_END};
    OSSL_PARAM mistyped[] = {OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_PUB_KEY, "key", 3), OSSL_PARAM_END};
    CHECK(!import(EVP_PKEY_KEYPAIR, nothing) && provider_reported("missing key"));
    CHECK(!import(EVP_PKEY_KEYPAIR, mistyped) && provider_reported("invalid argument"));

    if (group->point == 0) {
        test_private_half(key, other, &ciphertext, &sent);
    } else {
        CHECK(!get(key, OSSL_PKEY_PARAM_PRIV_KEY, &received) && provider_reported("not supported"));
    }

    // A refused public key changes nothing, and an accepted one takes the private half away.
    CHECK(EVP_PKEY_set1_encoded_public_key(key, public_key.data, 0) <= 0 && provider_reported("invalid public key"));
    CHECK(decapsulate(key, &ciphertext, &received) && equal(&received, &sent));
    CHECK(EVP_PKEY_set1_encoded_public_key(other, public_key.data, public_key.length) > 0);
    CHECK(EVP_PKEY_eq(other, key) == 1);
    CHECK(!decapsulate(other, &ciphertext, &received) && provider_reported("missing key"));
    EVP_PKEY_free(key);
    EVP_PKEY_free(other);
    EVP_PKEY_free(peer);
}

// The curves come from the program's own library context, so one without them has no hybrids.
static void test_without_curves(void) {
    subject = "no default provider";
    OSSL_PROVIDER *velo = OSSL_PROVIDER_load(library, "velo");
    EVP_PKEY *plain = generate("BIKE-L1");
    CHECK(plain && !generate("x25519_bikel1") && provider_reported("the curve failed"));
    EVP_PKEY_free(plain);
    CHECK(OSSL_PROVIDER_unload(velo));
}

static void print_secret(const char *key_path, const char *ciphertext_path) {
    BIO *key_file = BIO_new_file(key_path, "r"), *ciphertext_file = BIO_new_file(ciphertext_path, "rb");
    EVP_PKEY *key = PEM_read_bio_PrivateKey_ex(key_file, NULL, NULL, NULL, library, NULL);
    struct bytes ciphertext, secret;
    CHECK(key && BIO_read_ex(ciphertext_file, ciphertext.data, sizeof ciphertext.data, &ciphertext.length));
    CHECK(decapsulate(key, &ciphertext, &secret));
    for (size_t i = 0; i < secret.length; i++) printf("%02x", secret.data[i]);
    printf("\n");
    EVP_PKEY_free(key);
    BIO_free(key_file);
    BIO_free(ciphertext_file);
}

int main(int count, char **arguments) {
    library = OSSL_LIB_CTX_new();
    test_without_curves();
    OSSL_LIB_CTX_free(library);

    library = OSSL_LIB_CTX_new();
    struct providers providers = load_providers(library);
    if (count == 3) {
        print_secret(arguments[1], arguments[2]);
    } else {
        for (size_t i = 0; i < COUNT(GROUPS); i++) test(&GROUPS[i]);
    }
    unload_providers(providers);
    OSSL_LIB_CTX_free(library);
}
