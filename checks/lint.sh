# Formatting and lints, with warnings denied. `full` adds the API documentation.
need_debian cmake libclang-dev g++ python3-venv libntl-dev libssl-dev pkg-config
exclusively rustup -q component add clippy rustfmt
[ -x "$TOOLS/python/bin/mypy" ] || {
    python3 -m venv "$TOOLS/python"
    "$TOOLS/python/bin/pip" -q --disable-pip-version-check install ruff mypy
}

cargo fmt --all --check
cargo fmt --manifest-path fuzz/Cargo.toml --check
# The release profile shares its build of liboqs with the other checks.
cargo clippy -q --locked --release --workspace --all-targets --all-features -- -D warnings
cargo clippy -q --locked -p velo-kem --no-default-features -- -D warnings
need_rust_targets $ARM64
cargo clippy -q --locked -p velo-kem --target $ARM64 -- -D warnings
CARGO_TARGET_DIR=$BUILD cargo clippy -q --locked --release --manifest-path fuzz/Cargo.toml --all-targets -- -D warnings
if is_full; then
    RUSTDOCFLAGS=-Dwarnings cargo doc -q --locked --release --no-deps \
        -p velo-hybrid -p velo-kem -p velo-lab -p velo-ring -p velo-variants -p velo-rustls
fi

"$TOOLS/python/bin/ruff" check --no-cache .
"$TOOLS/python/bin/ruff" format --no-cache --check .
"$TOOLS/python/bin/mypy" --strict --cache-dir=/dev/null checks/lib/*.py
