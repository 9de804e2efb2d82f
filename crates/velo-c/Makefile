# Builds and installs libvelokem on ELF systems such as Linux. Needs GNU Make 4.2. See docs/c.md.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
CARGO ?= cargo
RUSTC ?= rustc
OBJCOPY ?= objcopy
# Rust's name for another system, such as x86_64-unknown-linux-musl.
RUST_TARGET ?=
FOR_TARGET := $(if $(RUST_TARGET),--target $(RUST_TARGET))

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../../Cargo.toml)
SONAME := libvelokem.so.$(firstword $(subst ., ,$(VERSION)))

# Named to cargo, so that its configuration cannot put the libraries anywhere else.
CARGO_TARGET_DIR ?= ../../target
BUILT := $(CARGO_TARGET_DIR)$(if $(RUST_TARGET),/$(RUST_TARGET))/release
# A copy of the libraries, which a later `cargo build` does not replace.
KEPT := $(BUILT)/velo-c
SOURCES := Makefile Cargo.toml ../../Cargo.toml ../../Cargo.lock \
    $(shell find src $(patsubst %,../velo-%/src,schemes hybrid kem ring cpu) -name '*.rs')

.PHONY: all install uninstall header
all: $(KEPT)/system-libs

# The soname is set only here: what plain `cargo build` makes must load without a link of that name.
BUILD = $(CARGO) rustc --locked --release --target-dir $(CARGO_TARGET_DIR) $(FOR_TARGET) -p velo-c --lib \
    --color never -- -C link-arg=-Wl,-soname,$(SONAME) --print native-static-libs

# The functions that the header declares.
FUNCTIONS = $(filter velo_%,$(shell grep -E '^[a-z]' include/velo.h | tr -c 'a-z0-9_' ' '))
# Rust brings its own unwinder for musl, which a C toolchain need not have.
UNWINDER = $(wildcard $(shell $(RUSTC) --print target-libdir $(FOR_TARGET))/self-contained/libunwind.a)

# After `make`, this is up to date, so `sudo make install` does not need cargo.
#
# Cargo's static library holds all of Rust's standard library, whose symbols clash with another Rust
# library's. So what the functions need is linked into one object, and every other symbol is made
# local. Section groups must be dissolved, or the final link would drop ours for the other library's.
# The dropped code's imports must go too, or they would turn the other library's weak ones strong.
#
# The second build compiles nothing, and repeats the note that lists the system's libraries. The C
# compiler adds an unwinder itself, and `cc -static` fails if it is given the shared one.
$(KEPT)/system-libs: $(SOURCES) include/velo.h
	$(BUILD)
	@rm -rf $(KEPT) && mkdir -p $(KEPT)
	@$(LD) -r --gc-sections --force-group-allocation --strip-debug $(FUNCTIONS:%=--require-defined=%) \
	    $(BUILT)/libvelokem.a $(UNWINDER) -o $(KEPT)/velokem.o
	@$(OBJCOPY) $(FUNCTIONS:%=--keep-global-symbol=%) --strip-unneeded -R .llvmbc -R .llvmcmd $(KEPT)/velokem.o
	@$(AR) crsD $(KEPT)/libvelokem.a $(KEPT)/velokem.o
	@# Cargo makes no shared library for a target that links its C library statically.
	@if [ -f $(BUILT)/libvelokem.so ]; then \
	    cp $(BUILT)/libvelokem.so $(KEPT) && ln -sf libvelokem.so $(BUILT)/$(SONAME); fi
	@$(BUILD) 2>&1 | sed -nE 's/ -l(gcc_s|unwind)\b//g; s/^note: native-static-libs: *//p' >$@

# $(call fill,TEMPLATE,FUNCTION) passes each path through FUNCTION.
fill = $(subst @PREFIX@,$(call $2,$(PREFIX)),$(subst @LIBDIR@,$(call $2,$(LIBDIR)),$(subst \
    @INCLUDEDIR@,$(call $2,$(INCLUDEDIR)),$(subst @VERSION@,$(VERSION),$(subst @SONAME@,$(SONAME),$(subst \
    @SYSTEM_LIBS@,$(file <$(KEPT)/system-libs),$(file <packaging/$1.in)))))))
space := $() $()
as_is = $1
for_pkg_config = $(subst $(space),\$(space),$1)

# Paths and texts reach the shell as variables, so that no character in them needs quoting.
export PREFIX LIBDIR INCLUDEDIR
install uninstall: export lib = $(DESTDIR)$(LIBDIR)
install uninstall: export include = $(DESTDIR)$(INCLUDEDIR)
install: export pc = $(call fill,velokem.pc,for_pkg_config)
install: export config = $(call fill,velokem-config.cmake,as_is)
install: export config_version = $(call fill,velokem-config-version.cmake,as_is)

install: all
	@for path in "$$PREFIX/" "$$LIBDIR" "$$INCLUDEDIR"; do case $$path in /*) ;; *) \
	    echo "error: PREFIX, LIBDIR and INCLUDEDIR must be absolute, found $$path" >&2; exit 1;; esac; done
	@umask 022 && mkdir -p "$$include" "$$lib/pkgconfig" "$$lib/cmake/velokem"
	@install -m 644 include/velo.h "$$include"
	@install -m 644 $(KEPT)/libvelokem.a "$$lib"
	@if [ -f $(KEPT)/libvelokem.so ]; then \
	    install -m 755 $(KEPT)/libvelokem.so "$$lib/libvelokem.so.$(VERSION)" && \
	    ln -sf libvelokem.so.$(VERSION) "$$lib/$(SONAME)" && ln -sf $(SONAME) "$$lib/libvelokem.so"; fi
	@umask 022 && printf '%s\n' "$$pc" >"$$lib/pkgconfig/velokem.pc"
	@umask 022 && printf '%s\n' "$$config" >"$$lib/cmake/velokem/velokem-config.cmake"
	@umask 022 && printf '%s\n' "$$config_version" >"$$lib/cmake/velokem/velokem-config-version.cmake"
	@echo "installed libvelokem $(VERSION) in $$lib, and velo.h in $$include"

uninstall:
	@rm -f "$$include/velo.h" "$$lib/pkgconfig/velokem.pc" "$$lib/libvelokem.a" \
	    "$$lib/libvelokem.so" "$$lib/$(SONAME)" "$$lib/libvelokem.so.$(VERSION)"
	@rm -rf "$$lib/cmake/velokem"
	@echo "removed libvelokem from $$lib, and velo.h from $$include"

HEADER ?= include/velo.h
header:
	cbindgen --quiet --config cbindgen.toml --output "$(HEADER)" src/lib.rs
