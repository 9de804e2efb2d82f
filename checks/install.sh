# The README's exchange, and `cargo install` from the path and from a git URL (the last commit).
cargo run -q --locked --release -- exchange
export CARGO_TARGET_DIR=$BUILD
cargo install -q --locked --root "$TEMPORARY/path" --path crates/velo-cli
cargo install -q --locked --root "$TEMPORARY/git" --git "file://$ROOT" velo-cli
"$TEMPORARY/path/bin/velo" exchange --scheme bike-l3
"$TEMPORARY/git/bin/velo" exchange --scheme bike-l5
