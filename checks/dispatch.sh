# One x86-64 binary picks a working back end on five generations of CPU. `full` adds one with AVX-512.
need_debian qemu-user
velo=$(velo_command)
expected_answers=$("$velo" kat --scheme bike-l1 --count 2 --backend portable | sha256sum)

# Reads the output of `velo backends --json`, and then the digest of the known answers.
expect() {
    local selected answers
    { read -r selected && read -r answers; } < <(python3 -c '
import json, sys
*report, digest = sys.stdin.read().splitlines()
print(*(backend["name"] for backend in json.loads("".join(report)) if backend["selected"]))
print(digest)')
    [ "$selected" = "$2" ] || fail "$1 selected $selected, expected $2"
    [ "$answers" = "$expected_answers" ] || fail "$1 gave wrong answers"
    echo "$1: $selected"
}

for pair in qemu64:portable Nehalem:portable Westmere:pclmul SandyBridge:pclmul Haswell:avx2; do
    emulate=(qemu-x86_64 -cpu "${pair%:*},check=off" "$velo")
    { "${emulate[@]}" backends --json && "${emulate[@]}" kat --scheme bike-l1 --count 2 | sha256sum; } |
        expect "${pair%:*}" "${pair#*:}"
done

if is_full; then
    in_bochs corei7_skylake_x "$velo backends --json; $velo kat --scheme bike-l1 --count 2 | sha256sum" "$velo" >/dev/null
    sed '/^guest exit/,$d' "$TEMPORARY/output" | expect Skylake-X avx512
fi
