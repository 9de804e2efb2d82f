# Builds the provider, and installs it for the OpenSSL that pkg-config finds. See docs/openssl.md.

MODULESDIR ?= $(shell pkg-config --variable=modulesdir libcrypto)
INSTALL ?= install
CARGO ?= cargo

# Named to cargo, so that its configuration cannot put the module anywhere else.
CARGO_TARGET_DIR ?= ../../target
BUILT := $(CARGO_TARGET_DIR)/release

.PHONY: all install bench
all:
	$(CARGO) build --locked --release --target-dir "$(CARGO_TARGET_DIR)" -p velo-openssl $(CARGOFLAGS)

# Paths reach the shell as variables, so that no character in them needs quoting.
install: export modules = $(MODULESDIR)
install: export module = $(DESTDIR)$(MODULESDIR)/velo.so
install: all
	@case $$modules in /*) ;; *) \
	    echo "error: MODULESDIR must be an absolute path, found \"$$modules\"" >&2; exit 1;; esac
	@$(INSTALL) -D -m 644 "$(BUILT)/libvelo_openssl.so" "$$module"
	@echo "installed $$module"

bench: all
	@install -D "$(BUILT)/libvelo_openssl.so" "$(BUILT)/velo-openssl/velo.so"
	@$(CC) -O2 benches/handshakes.c $$(pkg-config --cflags --libs openssl) \
	    -Wl,-rpath,"$$(pkg-config --variable=libdir libcrypto)" -o "$(BUILT)/velo-openssl/handshakes"
	@OPENSSL_MODULES="$(BUILT)/velo-openssl" "$(BUILT)/velo-openssl/handshakes" $(ROUNDS)
