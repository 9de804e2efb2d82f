# The OpenSSL provider with s_client, s_server, nginx, curl and Python. `full` adds newer OpenSSLs and a long leak test.
need_debian gcc libc6-dev make pkg-config binutils libssl-dev openssl curl python3 libpcre2-8-0
# Installed, the package would start a server of its own.
need_unpacked amd64 nginx
source checks/lib/manual.sh
crate=$ROOT/crates/velo-openssl
groups=({x25519,p256}_bikel1 {p384,x448}_bikel3 p521_bikel5 bikel{1,3,5} mlkem768-x25519-bike-l{1,3})

test_rustls --no-run
export CARGO_TARGET_DIR=$BUILD
mkdir "$TEMPORARY/bin"
cp "$(velo_command)" "$TEMPORARY/bin"
PATH=$TEMPORARY/bin:$PATH
cd "$TEMPORARY"
run_example openssl "Try it" 1 2>/dev/null
example openssl "Switch it on for a program" ini >velo.cnf
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$TEMPORARY"' EXIT

# serve COMMAND...: starts a server that prints its address, and sets `port`. s_server sends its input.
serve() {
    : >server.log
    "$@" >server.log 2>&1 <<<"hello from OpenSSL" &
    for _ in {1..300}; do
        port=$(sed -nE 's/^(listening on|ACCEPT) 127.0.0.1://p' server.log)
        [ -z "$port" ] || return 0
        sleep 0.1
    done
    fail "$* did not start: $(cat server.log)"
}

stop() {
    kill $! 2>/dev/null || true
    wait $! || true
}

# refused TEXT COMMAND...: runs a command that must fail and say TEXT.
refused() {
    ! "${@:2}" >refusal 2>&1 </dev/null || fail "${*:2} succeeded"
    grep -qF -- "$1" refusal || fail "${*:2} printed \"$(cat refusal)\", expected \"$1\""
}

# Runs the manual's command, but stages the module.
install_module() {
    local command
    command=$(example openssl Install sh)
    (cd "$ROOT" && eval "${command/sudo /} -s DESTDIR='$TEMPORARY/stage' CARGOFLAGS=-q")
    export OPENSSL_MODULES=$TEMPORARY/stage$(openssl version -m | cut -d'"' -f2)
    [ "$(nm -D --defined-only -j "$OPENSSL_MODULES/velo.so")" = OSSL_provider_init ] ||
        fail "the module must export only OSSL_provider_init"
}

try_manual() {
    local server client
    server=$(example openssl "Try it" sh 2) client=$(example openssl "Try it" sh 3)
    serve bash -c "exec ${server/:4433/:0}"
    expect "Verification: OK" bash -c "${client/:4433/:$port} 2>&1"
    stop
}

try_rustls() {
    local group with_velo=(-provider velo -provider default)
    s_client() {
        openssl s_client "${with_velo[@]}" -quiet -verify_quiet -verify_return_error -CAfile cert.pem \
            -servername localhost -connect "127.0.0.1:$port" -groups "$1" </dev/null
    }
    serve "$RUSTLS_EXAMPLES/server" 127.0.0.1:0 cert.pem key.pem "${groups[@]}"
    for group in "${groups[@]}"; do expect "hello over $group" s_client "$group"; done
    expect "hello over bikel1 after a HelloRetryRequest" s_client X25519:bikel1
    expect "hello over bikel3" s_client bike-l3
    expect "hello over mlkem768-x25519-bike-l1" s_client mlkem768_x25519_bikel1
    stop

    # s_server_with GROUP CLIENTS_GROUP...
    s_server_with() {
        serve openssl s_server "${with_velo[@]}" -cert cert.pem -key key.pem -accept 127.0.0.1:0 -groups "$1"
        expect "the server says: hello from OpenSSL" "$RUSTLS_EXAMPLES/client" "localhost:$port" cert.pem "${@:2}"
        stop
    }
    for group in "${groups[@]}"; do
        s_server_with "$group" "$group"
        grep -qx "agreed on $group" printed || fail "$group: $(cat printed)"
    done
    s_server_with p256_bikel1 bikel3 p256_bikel1
    grep -q HelloRetryRequest printed || fail "no retry: $(cat printed)"
}

try_key_files() (
    export OPENSSL_CONF=$PWD/velo.cnf
    rm -f alice.* message.ct
    secret=$(run_example openssl "Keys outside TLS")
    expect "$secret" velo decaps --secret-key alice.key --ciphertext message.ct
    expect "$secret" ./keys alice.key message.ct
    # BGF rejects this honest ciphertext, and the default decoder does not.
    local weak=$ROOT/crates/velo-cli/tests/data/gathered
    expect "$(<"$weak-secret.hex")" ./keys "$weak.pem" "$weak-ciphertext.bin"

    for level in 1 3 5; do
        velo keygen --force --scheme bike-l$level --public-key bob.pub --secret-key bob.key 2>/dev/null
        openssl pkey -in bob.key | cmp - bob.key
        openssl pkey -in bob.key -pubout | cmp - bob.pub
        openssl pkey -pubin -in bob.pub -outform DER | openssl pkey -pubin -inform DER | cmp - bob.pub
    done
    for layout in long seed; do
        velo keygen --force --scheme bike-l5 --layout $layout --format der --public-key bob.pub --secret-key bob.key 2>/dev/null
        openssl pkey -inform DER -in bob.key -pubout -outform DER | cmp - bob.pub
    done

    refused "openssl pkcs8 -topk8" openssl pkey -in alice.key -aes256 -passout pass:secret
    openssl pkcs8 -topk8 -in alice.key -passout pass:secret | openssl pkey -passin pass:secret | cmp - alice.key
    WORDS=secret velo convert alice.key - --new-passphrase-env WORDS | openssl pkcs8 -passin pass:secret | cmp - alice.key
    openssl pkcs8 -topk8 -scrypt -in alice.key -passout pass:secret | WORDS=secret velo convert - - --passphrase-env WORDS | cmp - alice.key
    VELO_PHRASE=secret velo convert --force alice.key locked.key --new-passphrase-env VELO_PHRASE 2>/dev/null
    openssl pkcs8 -in locked.key -passin pass:secret | cmp - alice.key
    # The last byte of a public key holds its padding.
    openssl pkey -pubin -in alice.pub -outform DER >whole.der
    openssl pkey -pubin -inform DER -in whole.der | cmp - alice.pub
    { head -c -1 whole.der; printf '\xff'; } >padded.der
    refused "Could not" openssl pkey -pubin -inform DER -in padded.der
    # Other algorithms' files pass through the provider's decoders too.
    openssl pkey -in key.pem | cmp - key.pem

    if [[ $(openssl version) != "OpenSSL 3.0."* ]]; then
        openssl pkeyutl -decap -inkey alice.key -in message.ct -secret secret.bin
        [ "$(od -An -v -tx1 secret.bin | tr -d ' \n')" = "$secret" ] || fail "pkeyutl -decap gave another secret"
        openssl pkeyutl -encap -pubin -inkey alice.pub -out message.ct -secret secret.bin
        expect "$(od -An -v -tx1 secret.bin | tr -d ' \n')" velo decaps --secret-key alice.key --ciphertext message.ct
    fi
)

# try_openssl HANDSHAKES: everything above, with the OpenSSL that PATH and pkg-config find.
try_openssl() {
    openssl version
    install_module
    local program flags
    read -ra flags < <(pkg-config --cflags --libs openssl)
    for program in keys handshakes; do
        gcc -g -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all -pthread \
            "$crate/tests/$program.c" "${flags[@]}" -Wl,-rpath,"$(pkg-config --variable=libdir libcrypto)" -o $program
    done
    ./keys
    ./handshakes "$1"
    try_manual
    try_rustls
    try_key_files
}

try_nginx() {
    local -x OPENSSL_CONF=$PWD/velo.cnf
    local port url group
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    url=https://localhost:$port/
    cat >nginx.conf <<END
daemon off;
pid nginx.pid;
events {}
http {
    access_log off;
    $(printf '%s_temp_path nginx; ' client_body proxy fastcgi uwsgi scgi)
    server {
        listen 127.0.0.1:$port ssl;
        ssl_certificate cert.pem;
        ssl_certificate_key key.pem;
        ssl_protocols TLSv1.2 TLSv1.3;
        ssl_ecdh_curve $(printf '%s:' "${groups[@]}")X25519;
        return 200 "over \$ssl_curve.";
    }
}
END
    "$TOOLS/amd64/usr/sbin/nginx" -p "$PWD" -c nginx.conf -e stderr &
    fetch() { curl -sS --noproxy '*' --ipv4 --cacert cert.pem "$@" "$url"; }
    expect "over 0xfe14." fetch --retry 10 --retry-delay 1 --retry-connrefused 2>/dev/null
    for group in "${groups[@]}"; do
        expect "$(printf 'over 0x%x.' "$(grep -oP "^\| \`$group\` \| \K\d+" "$ROOT/docs/tls.md")")" fetch --curves "$group"
    done
    expect "over X25519." fetch --tls-max 1.2
    OPENSSL_CONF=/dev/null expect "over X25519." fetch

    expect "over 0xfe14." /usr/bin/python3 - "$port" <<'END'
import http.client, ssl, sys
context = ssl.create_default_context(cafile="cert.pem")
connection = http.client.HTTPSConnection("localhost", int(sys.argv[1]), context=context)
connection.request("GET", "/")
print(connection.getresponse().read().decode())
END
    stop

    # Python as the server, for a client that has only BIKE.
    serve /usr/bin/python3 -uc '
import socket, ssl
context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
context.load_cert_chain("cert.pem", "key.pem")
listener = context.wrap_socket(socket.create_server(("127.0.0.1", 0)), server_side=True)
print("listening on %s:%d" % listener.getsockname())
listener.accept()[0].sendall(b"hello from Python\n")'
    expect "hello from Python" "$RUSTLS_EXAMPLES/client" "localhost:$port" cert.pem x25519_bikel1
    stop
}

if is_full; then try_openssl 10000; else try_openssl 400; fi
try_nginx

if is_full; then
    command -v micromamba >/dev/null || fail "the newer versions of OpenSSL need micromamba"
    cp -r "$OPENSSL_MODULES" for-openssl-3
    for version in 3.6 4.0; do
        prefix=$TOOLS/openssl-$version
        [ -x "$prefix/bin/openssl" ] || exclusively micromamba create -q -y -p "$prefix" -c conda-forge "openssl=$version"
        PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig try_openssl 400
    done
    refused "this module is for OpenSSL 3" \
        "$prefix/bin/openssl" list -providers -provider-path for-openssl-3 -provider velo
    PKG_CONFIG_PATH=$TOOLS/openssl-3.6/lib/pkgconfig expect "| bikel5 |" \
        make -s -C "$crate" bench ROUNDS=1 CARGOFLAGS=-q
    cd "$ROOT"
    cargo test -q --locked -p velo-openssl --config=profile.dev.package.{velo-cpu,velo-ring,velo-kem}.opt-level=0
fi
