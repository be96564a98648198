# Tests of a release, down to running its Mach-O under qemu (docs/release.md). They need Debian 12.

RIG         := build/release-test
ARM64_CC    := aarch64-linux-gnu-gcc
ARM64_LIBS  := $(RIG)/root/usr/lib/aarch64-linux-gnu
MACOS_CC     = "$$(tools/release/zig.sh)" cc -target aarch64-macos.13.0

LOADER_SOURCES := $(wildcard tests/release/loader/*.c)
RIG_PROGRAMS   := $(foreach name,probe lost_ellipsis foreign_imports,\
                    $(RIG)/$(name).macos $(RIG)/$(name).linux)

.PHONY: test-release release-rig arm64-root arm64-virtual-mac

test-release: ## build a release and run its macOS agent under qemu
	@tools/setup.sh build test release test-release
	@tools/release/zig.sh > /dev/null
	@$(MAKE) --no-print-directory -j$(JOBS) release-rig
	@$(MAKE) --no-print-directory release URL=https://anefleet.invalid KEY=$(RIG)/key \
	    DIST=$(RIG)/dist WORK=$(RIG)/work
	ANEFLEET_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -n $(JOBS) tests/release $(if $(K),-k '$(K)')

release-rig: e2e-programs arm64-virtual-mac $(RIG_PROGRAMS) \
             $(RIG)/loader $(RIG)/run-macho $(RIG)/darwin_check.o $(RIG)/key

arm64-root:
	@mkdir -p $(RIG)
	@root=$$(tests/release/arm64-root.sh) && ln -sfn "$$root" $(RIG)/root

arm64-virtual-mac: arm64-root
	@$(MAKE) --no-print-directory --silent virtual-mac-libraries VIRTUAL_MAC_CC=$(ARM64_CC) \
	    VIRTUAL_MAC_LIBRARIES=$(RIG)/virtual-mac VIRTUAL_MAC_CFLAGS=-O2 \
	    VIRTUAL_MAC_LDFLAGS='-L$(RIG)/root/usr/lib -L$(ARM64_LIBS)' \
	    VIRTUAL_MAC_OBJC_LIBS='-l:libgnustep-base.so.1.28 -lobjc' \
	    VIRTUAL_MAC_CORE_LIBS='-l:libcjson.so.1 -l:libsodium.so.23 -lm'

# An adapter declares registers that it never reads. libm is there for dlsym to find.
$(RIG)/loader: $(LOADER_SOURCES) $(wildcard tests/release/loader/*.h)
	@mkdir -p $(@D)
	@echo "cc $@"
	@$(ARM64_CC) -std=gnu11 -D_GNU_SOURCE -I. -O2 -g -Wall -Wextra -Wshadow -Wconversion -Werror \
	    -Wno-unused-parameter $(LOADER_SOURCES) -Wl,--no-as-needed -lm -o $@

$(RIG)/run-macho: tests/release/run-macho.sh
	@install -D $< $@

$(RIG)/darwin_check.o: tests/release/programs/darwin_check.c tests/release/loader/darwin.h
	@mkdir -p $(@D)
	@$(MACOS_CC) $(FEATURES) -I. -c $< -o $@

$(RIG)/%.macos: tests/release/programs/%.c
	@mkdir -p $(@D)
	@$(MACOS_CC) $(FEATURES) -O2 -fstack-protector-strong $< -o $@

$(RIG)/%.linux: tests/release/programs/%.c
	@mkdir -p $(@D)
	@$(CC) $(FEATURES) -O2 $< -o $@

$(RIG)/key:
	@mkdir -p $(@D)
	@ssh-keygen -q -t ed25519 -N '' -C 'for tests' -f $@

tidy/tests/release/loader/%: TIDY_FLAGS += -D_GNU_SOURCE
