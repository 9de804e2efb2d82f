# Each crate that ships packages with its licences and a README, and builds from its package alone.
need_debian gcc libc6-dev python3 libssl-dev pkg-config
source checks/lib/manual.sh
export CARGO_TARGET_DIR=$BUILD/packages
crates=(crates/*)
crates=("${crates[@]#crates/}")
rm -rf "$CARGO_TARGET_DIR/package"
cargo package -q --locked --allow-dirty --no-verify "${crates[@]/#/--package=}"

# Cargo would verify them one by one, and compile the core again for each set of features.
cd "$TEMPORARY"
printf '[workspace]\nresolver = "3"\nmembers = ["velo-*"]\n\n[patch.crates-io]\n' >Cargo.toml
for crate in "${crates[@]}"; do
    mkdir "$crate"
    # With fresh times, so that no earlier build is taken for this one.
    tar -xmf "$CARGO_TARGET_DIR/package/$crate"-[0-9]*.crate -C "$crate" --strip-components 1
    for licence in LICENSE-MIT LICENSE-APACHE; do
        cmp "$crate/$licence" "$ROOT/$licence" || fail "$crate lacks $licence"
    done
    grep -qx "# $crate" "$crate/README.md" || fail "$crate lacks its README"
    echo "$crate.path = \"$crate\"" >>Cargo.toml
done
cp "$ROOT/Cargo.lock" .
cargo build -q --workspace --all-features --config=profile.dev.{debug=false,incremental=false}
expect "secrets match" "$CARGO_TARGET_DIR/debug/velo" exchange
