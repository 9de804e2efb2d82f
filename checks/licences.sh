# The licences and sources of all dependencies, by cargo-deny.
export PATH=$PATH:$TOOLS/deny/bin
if ! command -v cargo-deny >/dev/null; then
    if command -v micromamba >/dev/null; then
        micromamba create -q -y -p "$TOOLS/deny" -c conda-forge cargo-deny
    else
        cargo install -q --locked --root "$TOOLS/deny" cargo-deny
    fi
fi
cargo deny --workspace --all-features --locked check licenses sources
