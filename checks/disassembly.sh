# No division or floating point is on a secret path, and kernels stay inline. `full` adds Arm and level s.
need_debian binutils python3

# scan OBJDUMP TARGET OPT_LEVEL SCAN...
scan() {
    local harness
    harness=$(build_taint "$2" "$3")
    echo "$2 at optimisation level $3:"
    "$1" --disassemble --demangle=rust --no-show-raw-insn "$harness" >"$TEMPORARY/listing"
    "$1" --dynamic-reloc "$harness" >>"$TEMPORARY/listing"
    python3 checks/lib/disassembly.py "$TEMPORARY/listing" "${@:4}"
}

scan objdump $HOST 3 divisions x86-kernels

if is_full; then
    scan objdump $HOST s divisions
    arm32=armv7-unknown-linux-gnueabihf
    need_cross $ARM64
    need_cross $arm32
    scan aarch64-linux-gnu-objdump $ARM64 3 divisions arm-kernels
    scan aarch64-linux-gnu-objdump $ARM64 s divisions
    scan arm-linux-gnueabihf-objdump $arm32 3 divisions
fi
