# The C library: header, install, the examples of docs/c.md, and its contract under sanitizers. `full` adds musl and Go.
need_debian gcc g++ libc6-dev make cmake pkg-config binutils
source checks/lib/manual.sh
crate=$ROOT/crates/velo-c
export CARGO_TARGET_DIR=$BUILD

# Debian 12's package `cbindgen` is too old for Rust 2024.
need_unpacked amd64 cbindgen-web
PATH=$TOOLS/amd64/usr/bin:$PATH make -s -C "$crate" header HEADER="$TEMPORARY/velo.h"
diff "$crate/include/velo.h" "$TEMPORARY/velo.h" || fail "velo.h is stale: run make -C crates/velo-c header"

# The manual installs under $HOME.
export CARGO_HOME=${CARGO_HOME:-$HOME/.cargo} RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup} HOME=$TEMPORARY
run_example c Install >/dev/null
prefix=$HOME/.local
cd "$TEMPORARY"

library=$prefix/lib/libvelokem.so
expect "soname: [libvelokem.so.0]" readelf -d "$library"
# exports_the_header NM_OPTION LIBRARY
exports_the_header() {
    diff <(nm --defined-only -j "$@" | sort) <(grep -oP '^\w.*\K\bvelo_\w+(?=\()' velo.h | sort) ||
        fail "the symbols of $2 are not the header's functions"
}
exports_the_header -D "$library"
exports_the_header -g "$prefix/lib/libvelokem.a"

example c Example c | tee exchange.c | diff - "$crate/examples/exchange.c"
example c CMake cmake >CMakeLists.txt
expect "secrets match" run_example c pkg-config 1
expect "secrets match" run_example c pkg-config 2
[[ $(readelf -d exchange) != *velokem* ]] || fail "the static example loads the shared library"
expect "secrets match" run_example c pkg-config 3
[[ $(nm -u "$prefix/lib/libvelokem.a") != *getaddrinfo* ]] || fail "libvelokem.a imports what it does not use"
expect "no dynamic section" readelf -d exchange
expect "secrets match" run_example c CMake

# Another Rust library has its own copy of the standard library, in either order on the command line.
rustc --edition 2024 --crate-type staticlib -Clto "$crate/tests/neighbour/neighbour.rs"
for libraries in "$prefix/lib/libvelokem.a libneighbour.a" "libneighbour.a $prefix/lib/libvelokem.a"; do
    gcc -I"$prefix/include" "$crate/tests/neighbour/both.c" $libraries -o both
    expect "the neighbour caught its panic" ./both 2>/dev/null
done

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib
read -ra velo < <(pkg-config --cflags --libs velokem)
strict=(-Wall -Wextra -Wconversion -pedantic -Werror)
sanitized=(-g -fsanitize=address,undefined -fno-sanitize-recover=all)
g++ -std=c++11 "${strict[@]}" -x c++ exchange.c "${velo[@]}" -o from-c++
gcc -std=c99 "${strict[@]}" "${sanitized[@]}" exchange.c "${velo[@]}" -o sanitized-example
gcc -std=c99 "${strict[@]}" "${sanitized[@]}" -pthread "$crate/tests/contract.c" "${velo[@]}" -o sanitized
gcc -std=c99 "${strict[@]}" -pthread "$crate/tests/contract.c" "${velo[@]}" -o plain
expect "secrets match" ./from-c++
expect "secrets match" ./sanitized-example
./sanitized
./plain
./plain portable
unset PKG_CONFIG_PATH LD_LIBRARY_PATH

if is_full; then
    need_debian musl-tools
    need_rust_targets x86_64-unknown-linux-musl
    (cd "$ROOT" && run_example c Install 2 >/dev/null)
    exports_the_header -g "$HOME/musl/lib/libvelokem.a"
    read -ra velo < <(PKG_CONFIG_PATH=$HOME/musl/lib/pkgconfig pkg-config --static --cflags --libs velokem)
    musl-gcc -static exchange.c "${velo[@]}" -o on-musl
    musl-gcc -static -std=c99 -pthread "$crate/tests/contract.c" "${velo[@]}" -o contract-on-musl
    expect "secrets match" ./on-musl
    ./contract-on-musl

    command -v go >/dev/null || need_debian golang-go
    mkdir recipe
    example go Go go >recipe/main.go
    (cd recipe && run_example go Go) | diff - <(example go Go text)
fi

# A packager's install: staged, without cargo, with a prefix that needs quoting. CMake uses it in place.
staged=(-s -C "$crate" DESTDIR="$TEMPORARY/stage" PREFIX="/opt/R&D tools" CARGO=false)
make "${staged[@]}" install
expect '-I/opt/R\&D\ tools/include' env PKG_CONFIG_PATH="stage/opt/R&D tools/lib/pkgconfig" pkg-config --cflags velokem
sed -i s/velokem::velokem/velokem::static/ CMakeLists.txt
rm -r "$prefix"
cmake -B staged -DCMAKE_PREFIX_PATH="$TEMPORARY/stage/opt/R&D tools" >/dev/null
cmake --build staged >/dev/null
expect "secrets match" staged/exchange
make "${staged[@]}" uninstall
[ -z "$(find stage ! -type d)" ] || fail "uninstall left files behind"
