# Installing tools, and building with them.

ROOT=$PWD
BUILD=${CARGO_TARGET_DIR:-$ROOT/target}
TOOLS=$BUILD/tools
HOST=x86_64-unknown-linux-gnu
ARM64=aarch64-unknown-linux-gnu
mkdir -p "$TOOLS"
TEMPORARY=$(mktemp -d)
trap 'rm -rf "$TEMPORARY"' EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

is_full() { [ -n "$FULL" ]; }

# Checks may run side by side, and the package managers may not.
exclusively() (
    flock 9
    "$@"
) 9>"$TOOLS/lock"

install_debian() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

need_debian() { exclusively install_debian "$@"; }

need_rust_targets() { exclusively rustup -q target add "$@"; }

# need_cross TARGET: a linker, a C library and qemu for a Linux target.
need_cross() {
    local gnu debian qemu
    case $1 in
        aarch64-*) gnu=aarch64-linux-gnu debian=arm64 qemu=aarch64 ;;
        armv7-*) gnu=arm-linux-gnueabihf debian=armhf qemu=arm ;;
        i686-*) gnu=i686-linux-gnu debian=i386 qemu=i386 ;;
        s390x-*) gnu=s390x-linux-gnu debian=s390x qemu=s390x ;;
    esac
    need_debian qemu-user "gcc-$gnu" "libc6-dev-$debian-cross"
    need_rust_targets "$1"
    local prefix=CARGO_TARGET_$(tr 'a-z-' 'A-Z_' <<<"$1")
    export "${prefix}_LINKER=$gnu-gcc" "${prefix}_RUNNER=qemu-$qemu -L /usr/$gnu"
}

# unpack_debian ARCHITECTURE PACKAGE...: unpacks into $TOOLS/ARCHITECTURE without installing.
# The package `kernel` stands for the current cloud kernel.
unpack_debian() {
    local root=$TOOLS/$1 apt=$TOOLS/apt-$1 package
    local options=(-qq -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o APT::Sandbox::User=root
        -o "Dir::State::lists=$apt/lists" -o "Dir::Cache=$apt" -o Dir::State::status=/dev/null)
    for package in "${@:2}"; do
        [ -e "$root/.has-$package" ] && continue
        mkdir -p "$root" "$apt/lists/partial"
        apt-get "${options[@]}" update
        local name=$package
        if [ "$package" = kernel ]; then
            name=$(apt-cache "${options[@]:1}" depends "linux-image-cloud-$1" | awk '/Depends/ && !seen++ {print $2}')
        fi
        (cd "$apt" && apt-get "${options[@]}" download "$name" && dpkg-deb -x ./*.deb "$root" && rm ./*.deb)
        touch "$root/.has-$package"
    done
}

need_unpacked() { exclusively unpack_debian "$@"; }

# The executables that a cargo command builds, one to a line.
executables() {
    cargo "$@" --locked --message-format=json-render-diagnostics | sed -n 's/.*"executable":"\([^"]*\)".*/\1/p'
}

# The path of the command. Only `full` spends minutes on a release build; the rest share that of the tests.
velo_command() {
    if is_full; then
        executables build -q --release -p velo-cli
    else
        executables test -q --no-run --test cli | grep '/velo$'
    fi
}

# test_rustls [ARGUMENT...]: `cargo test` for velo-rustls, which also builds its examples.
# rustls turns on features of `zeroize`, so no other build can be reused. Unoptimised is cheapest.
test_rustls() {
    CARGO_TARGET_DIR=$BUILD/tls cargo test -q --locked -p velo-rustls \
        --config=profile.dev.package.{velo-cpu,velo-ring,velo-kem}.opt-level=0 "$@"
}
RUSTLS_EXAMPLES=$BUILD/tls/debug/examples

# This undoes a fault in Bochs's GFNI, so on a real CPU such a build gives wrong answers.
FOR_BOCHS="--cfg velo_bochs"

# build_taint TARGET OPT_LEVEL [msan]: prints the path of the taint harness.
build_taint() {
    local flags="--cfg velo_taint -Csymbol-mangling-version=v0 ${more_flags:-}" features=()
    if [ "${3:-}" = msan ]; then
        flags+=" -Zsanitizer=memory -Cunsafe-allow-abi-mismatch=sanitizer -Cllvm-args=-msan-eager-checks=0"
        # Vectorised, the sanitizer's own loads become gathers of a form that Bochs rejects.
        flags+=" -Cno-vectorize-loops -Cno-vectorize-slp"
        features=(--features msan)
        local -x RUSTC_BOOTSTRAP=1
    elif [ "$1" = $HOST ]; then
        features=(--features schemes)
    fi
    RUSTFLAGS=$flags CARGO_PROFILE_RELEASE_OPT_LEVEL=$2 CARGO_TARGET_DIR=$BUILD/taint-$2${3:+-$3}${more_flags:+-bochs} \
        executables build -q --release --target "$1" -p velo-assurance --bin taint "${features[@]}"
}

# The test programs that emulators run: known answers, hard cases and property tests.
CORE_TESTS=(--release -p velo-ring -p velo-kem --lib --test kernels --test known_answers --test against_model)
