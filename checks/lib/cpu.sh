# Whether this CPU runs every x86-64 back end natively. VELO_EMULATE=1 says no.
has_every_back_end() {
    [ -z "${VELO_EMULATE:-}" ] || return
    for flag in avx512bw avx512vl avx512vbmi avx512_vbmi2 avx512_vpopcntdq vpclmulqdq gfni; do
        grep -qw $flag /proc/cpuinfo || return
    done
}
