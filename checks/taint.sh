# No branch or address depends on a secret, on any back end.
# Arguments pick among the set-ups: valgrind, valgrind-arm, msan, msan-arm, and msan-bochs,
# which is not run by default. `full` plants the leak on every back end, and adds optimisation level s.

# commands RUNNER REPORT BACKEND...: a script in which each back end must run clean, and the
# planted leak must then be reported on the last of them.
commands() {
    for backend in "${@:3}"; do
        echo "$1 $backend ${scope:-}"
        is_full || [ "$backend" = "${*: -1}" ] || continue
        echo "if $1 $backend leak >leak.log 2>&1; then echo 'the planted leak was missed'; exit 1; fi"
        echo "grep -q '$2' leak.log || { cat leak.log; exit 1; }"
        echo "echo 'taint: planted leak caught on $backend'"
    done
}

here() { (cd "$TEMPORARY" && sh -e -c "$1"); }

memcheck_report='depends on uninitialised value'
msan_report='use-of-uninitialized-value'

valgrind_x86() {
    need_debian valgrind
    for level in $(is_full && echo 3 s || echo 3); do
        harness=$(build_taint $HOST $level)
        here "$(commands "valgrind -q --error-exitcode=1 $harness" "$memcheck_report" portable pclmul avx2)"
        valgrind -q --error-exitcode=1 "$harness" avx2 schemes
    done
}

valgrind_arm() {
    need_cross $ARM64
    need_unpacked arm64 valgrind libc6 libc6-dbg libgcc-s1
    local root=$TOOLS/arm64
    local memcheck="env VALGRIND_LAUNCHER=$root/usr/bin/valgrind.bin VALGRIND_LIB=$root/usr/libexec/valgrind"
    memcheck+=" qemu-aarch64 -cpu cortex-a53 -L $root $root/usr/libexec/valgrind/memcheck-arm64-linux"
    memcheck+=" -q --error-exitcode=1 --extra-debuginfo-path=$root"
    for level in 3 s; do
        harness=$(build_taint $ARM64 $level)
        here "$(commands "$memcheck $harness" "$memcheck_report" neon)"
    done
}

# msan TARGET BACKEND...: sets `script` and `harnesses` for a guest.
msan() {
    script="export MSAN_OPTIONS=symbolize=0" harnesses=()
    for level in ${levels:-3 s}; do
        harness=$(build_taint "$1" $level msan)
        harnesses+=("$harness")
        script+=$'\n'$(commands "$harness" "$msan_report" "${@:2}")
    done
}

[ $# -gt 0 ] || set -- valgrind valgrind-arm msan msan-arm
for setup; do
    echo "taint set-up: $setup"
    case $setup in
        valgrind) valgrind_x86 ;;
        valgrind-arm) valgrind_arm ;;
        msan | msan-bochs)
            if [ "$setup" = msan ] && has_every_back_end; then
                levels=$(is_full && echo 3 s || echo 3) msan $HOST avx2-vpclmul avx512 avx512-vpclmul avx512-gfni
                here "$script"
                continue
            fi
            extent= bochs_levels="3 s"
            if [ "$setup" = msan ]; then
                echo "This CPU lacks the back ends. In Bochs, Levels 3 and 5 run only their kernels."
                extent=brief
                is_full || bochs_levels=3
            fi
            scope=$extent levels=$bochs_levels more_flags=$FOR_BOCHS \
                msan $HOST avx2-vpclmul avx512 avx512-vpclmul avx512-gfni
            in_bochs corei7_icelake_u "$script" "${harnesses[@]}"
            ;;
        msan-arm)
            need_cross $ARM64
            msan $ARM64 neon-sha3
            in_arm_machine "$script" "${harnesses[@]}"
            ;;
        *) fail "no set-up $setup" ;;
    esac
done
