# The core tests on emulated AVX-512 and VPCLMULQDQ. `full [BACKENDS]` adds all of the peers' vectors.
backends=${1:-avx2-vpclmul,avx512,avx512-vpclmul,avx512-gfni}
script="export VELO_EMULATED_BACKENDS=$backends"
files=()
export RUSTFLAGS=$FOR_BOCHS CARGO_TARGET_DIR=$BUILD/bochs

if is_full; then
    shared=$(realpath "${VELO_SHARED:-../shared}")
    files=("$shared"/vectors/decaps "$shared"/vectors/kat/{*.tsv,*-sha3-fy.rsp})
    script+=" CI=true VELO_SHARED=$shared"
    programs=$(executables test -q --no-run "${CORE_TESTS[@]}" --test peer_vectors)

    velo=$(executables build -q --release -p velo-cli)
    files+=("$velo")
    while read -r file digest; do
        layout=$([[ $file == *compact* ]] && echo compact || echo long)
        for backend in ${backends//,/ }; do
            script+=$'\n'"$velo kat --backend $backend --scheme ${file:0:7} --layout $layout | sha256sum | grep $digest"
        done
    done < <(awk '$1 ~ /sha3-fy(-compact)?\.rsp/ {print $1, $5}' "$shared/vectors/kat/digests.tsv")
else
    programs=$(executables test -q --no-run "${CORE_TESTS[@]}")
fi

for program in $programs; do
    files+=("$program")
    script+=$'\n'"$program --quiet --color never"
done
in_bochs corei7_icelake_u "$script" "${files[@]}"
grep -q "back ends under test: $backends" "$TEMPORARY/output" || fail "no test ran on $backends"
