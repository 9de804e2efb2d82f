# Whole emulated machines, for code that qemu-user cannot run.

# make_initrd ARCHITECTURE SCRIPT FILE...: a root file system that runs SCRIPT and powers off.
# Each FILE is in it at its own path.
make_initrd() {
    local root=$TEMPORARY/root
    need_debian cpio
    need_unpacked "$1" kernel busybox-static libc6 libgcc-s1
    rm -rf "$root"
    mkdir -p "$root"/{proc,bin,lib,lib64}
    cp "$TOOLS/$1/bin/busybox" "$root/bin"
    cp -L "$TOOLS/$1"/lib/*-linux-gnu/{ld-linux*,libc.so.6,libm.so.6,libgcc_s.so.1} "$root/lib"
    cp "$root"/lib/ld-linux* "$root/lib64"
    cp -rL --parents --no-preserve=mode "${@:3}" "$root"
    printf '%s\n' "$2" >"$root/script"
    cat >"$root/init" <<'END'
#!/bin/busybox sh
/bin/busybox mount -t proc proc /proc
/bin/busybox --install -s /bin
PATH=/bin sh -e /script
echo "guest exit status $?"
/bin/busybox sleep 1
/bin/busybox poweroff -f
END
    chmod -R +x "$root"
    (cd "$root" && find . | cpio --quiet -o -H newc) >"$TEMPORARY/initrd"
}

report_guest() {
    tr -d '\r' <"$TEMPORARY/console" | tee "$TEMPORARY/output"
    grep -qx 'guest exit status 0' "$TEMPORARY/output" || fail "the guest did not finish cleanly"
}

# in_bochs CPU SCRIPT FILE...: runs SCRIPT on an emulated x86-64 CPU. The output stays in
# $TEMPORARY/output.
in_bochs() {
    need_debian bochs bochsbios bochs-term vgabios isolinux syslinux-common xorriso
    make_initrd amd64 "${@:2}"
    local disc=$TEMPORARY/disc
    mkdir -p "$disc"
    mv "$TEMPORARY/initrd" "$disc"
    cp "$TOOLS"/amd64/boot/vmlinuz-* "$disc/vmlinuz"
    cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 "$disc"
    # Without `nopku` and `clearcpuid`, Linux rejects Bochs's XSAVE layout and hangs.
    echo "default vmlinuz initrd=initrd console=ttyS0,115200 loglevel=1 nokaslr mitigations=off" \
        "cryptomgr.notests nopku clearcpuid=pku,xsaves,xsavec,fsrm" >"$disc/isolinux.cfg"
    xorriso -as mkisofs -quiet -o "$TEMPORARY/disc.iso" -b isolinux.bin -no-emul-boot \
        -boot-load-size 4 -boot-info-table "$disc" 2>/dev/null
    # Nothing reads the screen's terminal, and Bochs blocks once it is full. So the speed display
    # is off, and the terminal is a VT100, whose cursor Bochs cannot blink.
    cat >"$TEMPORARY/bochsrc" <<END
cpu: model=$1, ips=200000000, reset_on_triple_fault=0
megs: 512
boot: cdrom
ata0-master: type=cdrom, path=$TEMPORARY/disc.iso, status=inserted
com1: enabled=1, mode=file, dev=$TEMPORARY/console
display_library: term, options="hideIPS"
sound: driver=dummy
speaker: enabled=0
clock: sync=none
log: $TEMPORARY/bochs.log
panic: action=fatal
END
    # Debian's Bochs starts in its debugger, and reports a power-off as a failure.
    printf 'continue\nquit\n' >"$TEMPORARY/debugger"
    : >"$TEMPORARY/console"
    TERM=vt100 timeout -s KILL 3600 bochs -f "$TEMPORARY/bochsrc" -rc "$TEMPORARY/debugger" \
        </dev/null >/dev/null 2>&1 || true
    report_guest
}

# in_arm_machine SCRIPT FILE...: the same on AArch64 with SHA3. MemorySanitizer reserves more
# address space than qemu-user can track.
in_arm_machine() {
    need_debian qemu-system-arm
    make_initrd arm64 "$@"
    timeout -s KILL 3600 qemu-system-aarch64 -machine virt -cpu max,sve=off,pauth=off -m 1G \
        -nic none -display none -monitor none -serial "file:$TEMPORARY/console" -no-reboot \
        -kernel "$TOOLS"/arm64/boot/vmlinuz-* -initrd "$TEMPORARY/initrd" \
        -append "console=ttyAMA0 loglevel=1 panic=-1 mitigations=off cryptomgr.notests"
    report_guest
}
