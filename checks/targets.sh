# Cortex-M without an allocator, a known answer as WebAssembly, and type checks for Windows and macOS.
desktops=(x86_64-pc-windows-msvc aarch64-apple-darwin)
need_rust_targets thumbv7em-none-eabihf wasm32-unknown-unknown "${desktops[@]}"
command -v node >/dev/null || need_debian nodejs

# A static library is refused if anything in it needs an allocator and none is given.
cargo rustc -q --locked --release -p velo-bare --target thumbv7em-none-eabihf --crate-type staticlib
cargo rustc -q --locked --release -p velo-bare --target wasm32-unknown-unknown --crate-type cdylib
node checks/lib/known_answer.mjs "$BUILD/wasm32-unknown-unknown/release/velo_bare.wasm"

for target in "${desktops[@]}"; do
    cargo check -q --locked -p velo-cli --target "$target"
done
