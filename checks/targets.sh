# Cortex-M and bare x86-64 without an allocator, and a known answer and the recipe for WebAssembly. `full` type-checks Windows and macOS.
need_rust_targets thumbv7em-none-eabihf x86_64-unknown-none wasm32-unknown-unknown
command -v node >/dev/null || need_debian nodejs

# A static library is refused if anything in it needs an allocator and none is given.
cargo rustc -q --locked --release -p velo-bare --target thumbv7em-none-eabihf --crate-type staticlib
# This target has no vector registers, so only the portable back end may be compiled.
cargo rustc -q --locked --release -p velo-bare --target x86_64-unknown-none --crate-type staticlib
cargo rustc -q --locked --release -p velo-bare --target wasm32-unknown-unknown --crate-type cdylib
node checks/lib/known_answer.mjs "$BUILD/wasm32-unknown-unknown/release/velo_bare.wasm"

source checks/lib/manual.sh
need_rust_targets wasm32-wasip1
run_example webassembly WebAssembly 1
cp "$BUILD/wasm32-wasip1/release/velokem.wasm" "$TEMPORARY"
example webassembly WebAssembly js >"$TEMPORARY/exchange.mjs"
(cd "$TEMPORARY" && run_example webassembly WebAssembly 2) | diff - <(example webassembly WebAssembly text)

if is_full; then
    for target in x86_64-pc-windows-msvc aarch64-apple-darwin; do
        need_rust_targets "$target"
        cargo check -q --locked -p velo-cli --target "$target"
    done
fi
