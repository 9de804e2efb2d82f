# Fuzzes each parser: [SECONDS [TARGET...]]. By default, 5 seconds each of an unoptimised build.
need_debian g++
seconds=${1:-5}
# Optimising would take longer than a short run.
[ $# -gt 0 ] && level=3 || level=0
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || mapfile -t targets < <(basename -s .rs fuzz/fuzz_targets/*.rs)

# What `cargo fuzz` would pass, less AddressSanitizer, which needs nightly and has no unsafe code
# to watch in a parser.
flags="-Copt-level=$level -Cdebug-assertions -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3"
for feature in inline-8bit-counters pc-table trace-compares; do
    flags+=" -Cllvm-args=-sanitizer-coverage-$feature"
done
RUSTFLAGS=$flags CARGO_TARGET_DIR=$BUILD/fuzz-$level \
    cargo build -q --locked --release --target $HOST --manifest-path fuzz/Cargo.toml "${targets[@]/#/--bin=}"

velo=$(executables build -q --release -p velo-cli)
keys=$TEMPORARY/keys
mkdir "$keys"
cp crates/velo-cli/tests/data/* "$keys"
cp fuzz/seeds/key_files/* "$keys"
"$velo" keygen --layout oqs-provider --oid 1.3.9999.1 --format der \
    --public-key "$keys/foreign.public" --secret-key "$keys/foreign.secret"
"$velo" keygen --scheme mlkem768-x25519-bike-l1 --public-key "$keys/hybrid.public" --secret-key "$keys/hybrid.secret"
"$velo" encaps --public-key "$keys/hybrid.public" --ciphertext "$keys/hybrid.ciphertext" >/dev/null
for format in raw der hex; do
    for layout in seed compact long; do
        "$velo" keygen --format $format --layout $layout \
            --public-key "$keys/$format-$layout.public" --secret-key "$keys/$format-$layout.secret" 2>/dev/null
    done
done

for target in "${targets[@]}"; do
    case $target in
        key_import | cli_input) seeds=$keys ;;
        lab_results | lab_certificate) seeds=crates/velo-lab/tests/data ;;
        schedule) seeds=crates/velo-ring/tests/data ;;
        *) seeds=fuzz/seeds/$target ;;
    esac
    mkdir -p "fuzz/corpus/$target" "fuzz/artifacts/$target"
    "$BUILD/fuzz-$level/$HOST/release/$target" -max_total_time="$seconds" -timeout=60 \
        -artifact_prefix="fuzz/artifacts/$target/" "fuzz/corpus/$target" "$seeds" >"$TEMPORARY/log" 2>&1 ||
        { tail -n 40 "$TEMPORARY/log"; fail "$target found a fault"; }
    echo "$target: $(tail -n 1 "$TEMPORARY/log")"
done
