# Every crate that ships builds with the oldest Rust that Cargo.toml allows.
need_debian gcc libc6-dev python3 libssl-dev pkg-config
oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
exclusively rustup -q toolchain install "$oldest" --profile minimal --no-self-update
export RUSTUP_TOOLCHAIN=$oldest CARGO_TARGET_DIR=$BUILD/msrv
rustc --version

# Unoptimised is cheapest, and still generates the code of every kernel.
unoptimised=(--config=profile.dev.package.velo-{cpu,ring,kem,variants,lab,model}.opt-level=0)
packages=(crates/*)
cargo build -q --locked --all-features "${packages[@]/#crates\//--package=}" "${unoptimised[@]}"
source checks/lib/manual.sh
expect "secrets match" "$CARGO_TARGET_DIR/debug/velo" exchange

need_rust_targets $ARM64
cargo check -q --locked -p velo-kem --target $ARM64
