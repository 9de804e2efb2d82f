# TLS 1.3 handshakes for each group, and the example client and server as docs/tls.md runs them.
need_debian gcc libc6-dev openssl
source checks/lib/manual.sh

test_rustls

cd "$TEMPORARY"
run_example tls "Try it" 1 2>/dev/null

# The manual's commands, on a free port, with the programs that were just built.
cargo() { exec "$RUSTLS_EXAMPLES/$5" "${@:7}"; }
server=$(example tls "Try it" sh 2)
clients=$(example tls "Try it" sh 3)
eval "${server/:4433/:0}" >server.log 2>&1 &
trap "kill $!; rm -rf '$TEMPORARY'" EXIT
for _ in {1..100}; do
    port=$(sed -n 's/^listening on .*://p' server.log)
    [ -z "$port" ] || break
    sleep 0.1
done
[ -n "$port" ] || fail "the server did not start: $(cat server.log)"

while read -r command; do
    (eval "${command/:4433/:$port}") </dev/null
done <<<"$clients" | diff - <(example tls "Try it" text)

client() { "$RUSTLS_EXAMPLES/client" "localhost:$port" cert.pem "$@"; }
for group in {x25519,p256}_bikel1 {p384,x448}_bikel3 p521_bikel5 bikel{1,3,5} mlkem768-x25519-bike-l{1,3}; do
    expect "the server says: hello over $group" client "$group"
done
# A peer from another library, which has no BIKE.
expect "hello over X25519 (not BIKE)" openssl s_client -quiet -verify_quiet -verify_return_error \
    -groups X25519 -servername localhost -CAfile cert.pem -connect "127.0.0.1:$port" </dev/null
