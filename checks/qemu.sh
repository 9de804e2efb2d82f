# Known answers, hard cases and property tests on AArch64, 32-bit Arm and big-endian s390x.

# run_tests TARGET BACKENDS: the tests fail unless the emulated CPU has those back ends.
run_tests() {
    need_cross "$1"
    VELO_EMULATED_BACKENDS=$2 cargo test -q --locked --target "$1" "${CORE_TESTS[@]}" --test peer_vectors
}

# The Cortex-A53 has PMULL and no SHA3, so it also shows that `neon` uses none.
QEMU_CPU=cortex-a53 run_tests $ARM64 portable,neon
QEMU_CPU=max,sve=off,pauth=off run_tests $ARM64 neon-sha3
run_tests armv7-unknown-linux-gnueabihf portable
run_tests s390x-unknown-linux-gnu portable
