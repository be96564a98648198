# The virtual Mac (docs/virtual-mac.md). To build its libraries for another machine:
#   make virtual-mac-libraries VIRTUAL_MAC_CC=aarch64-linux-gnu-gcc VIRTUAL_MAC_LIBRARIES=DIR \
#        VIRTUAL_MAC_CFLAGS='-O2 -I..' VIRTUAL_MAC_LDFLAGS='-L..'

VIRTUAL_MAC           := $(BUILD)/bin/virtual-mac
VIRTUAL_MAC_LIBRARIES ?= $(BUILD)/lib/virtual-mac
VIRTUAL_MAC_CC        ?= gcc
VIRTUAL_MAC_CFLAGS    ?= -O2 -g $(if $(filter address,$(SANITIZE)),$(SANITIZER_FLAGS))
VIRTUAL_MAC_LDFLAGS   ?=
VIRTUAL_MAC_OBJC_LIBS ?= -lgnustep-base -lobjc
VIRTUAL_MAC_CORE_LIBS ?= -lcjson -lsodium -lm

VM          := tests/virtual-mac
VM_SHARE    := $(BUILD)/share/virtual-mac
VM_OBJECTS  := $(VIRTUAL_MAC_LIBRARIES)/obj
VM_FEATURES := -std=gnu11 -D_GNU_SOURCE -I. -isystem /usr/include/libxml2
# A stand-in has Apple's parameters whether it needs them or not, and only dlsym calls it.
VM_OBJC     := -fobjc-exceptions -fconstant-string-class=NSConstantString \
               -isystem /usr/include/GNUstep -Wall -Wextra -Wshadow -Wno-unused-parameter -Werror
VM_COMPILE   = $(VIRTUAL_MAC_CC) $(VM_FEATURES) $(VIRTUAL_MAC_CFLAGS) -fPIC -fexceptions -MMD -MP
# From Apple's paths in the sysroot, the shared libraries are here or in /usr/lib.
VM_LINK      = $(VIRTUAL_MAC_CC) $(VIRTUAL_MAC_CFLAGS) $(VIRTUAL_MAC_LDFLAGS) -shared \
               -Wl,-Bsymbolic,-z,nodelete,-rpath,'$$ORIGIN:$$ORIGIN/../../../../usr/lib'

VM_STAND_INS := libSystem libobjc CoreFoundation Foundation IOKit IOSurface AppleNeuralEngine \
                ANECompiler CoreML CoreVideo
VM_CORE      := $(VIRTUAL_MAC_LIBRARIES)/libvirtual-core.so
VM_BRIDGE    := $(VIRTUAL_MAC_LIBRARIES)/libvirtual-bridge.so
VM_DESKTOP   := $(addprefix $(VM_SHARE)/usr/bin/,open osascript pbcopy)
VM_PROGRAMS  := $(VIRTUAL_MAC) $(VM_SHARE)/bin/launchctl $(VM_DESKTOP)
VM_DATA      := $(patsubst $(VM)/data/%,$(VM_SHARE)/%,$(call files,$(VM)/data,*)) \
                $(patsubst $(VM)/programs/%.sh,$(VM_SHARE)/bin/%,$(wildcard $(VM)/programs/*.sh)) \
                $(VM_SHARE)/doctor.schema.json

# $(call vm_objects,FOLDERS) for the libraries, $(call vm_host_objects,FOLDERS) for the programs
vm_objects      = $(patsubst $(VM)/%,$(VM_OBJECTS)/%.o,$(wildcard $(1:%=$(VM)/%/*.[cmS])))
vm_host_objects = $(patsubst $(VM)/%,$(BUILD)/obj/virtual-mac/%.o,$(wildcard $(1:%=$(VM)/%/*.c)))

.PHONY: virtual-mac virtual-mac-libraries

virtual-mac: $(VM_PROGRAMS) virtual-mac-libraries $(VM_DATA) ## build the virtual Mac
virtual-mac-libraries: $(VM_STAND_INS:%=$(VIRTUAL_MAC_LIBRARIES)/%.so)

$(VIRTUAL_MAC): $(call vm_host_objects,launcher recording base)
$(VM_SHARE)/bin/launchctl: $(call vm_host_objects,programs base)
$(VM_SHARE)/bin/launchctl: VM_HOST_LIBS := -lxml2
$(VM_DESKTOP): $(VM_SHARE)/usr/bin/%: $(BUILD)/obj/virtual-mac/programs/desktop/%.c.o \
    $(BUILD)/obj/virtual-mac/programs/desktop/desktop.c.o $(call vm_host_objects,base)
$(VM_PROGRAMS):
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(VM_HOST_LIBS) -lcjson -lm -o $@

$(BUILD)/obj/virtual-mac/%.c.o: $(VM)/%.c
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(VM_FEATURES) $(CFLAGS) $(WARNINGS) -MMD -MP -c $< -o $@

$(VM_CORE): $(call vm_objects,base core mil package engine coreml)
	@$(VM_LINK) -Wl,-soname,$(@F) $^ $(VIRTUAL_MAC_CORE_LIBS) -o $@

$(VM_BRIDGE): $(call vm_objects,bridge) $(VM_CORE)
	@$(VM_LINK) -Wl,-soname,$(@F) $^ $(VIRTUAL_MAC_OBJC_LIBS) $(VIRTUAL_MAC_CORE_LIBS) -o $@

define vm_stand_in
$(VIRTUAL_MAC_LIBRARIES)/$(1).so: $(call vm_objects,standins standins/$(1)) $(VM_CORE) $(2)
	@$$(VM_LINK) $$^ $(if $(2),$(VIRTUAL_MAC_OBJC_LIBS)) $(VIRTUAL_MAC_CORE_LIBS) -o $$@
endef
$(foreach name,$(VM_STAND_INS),\
    $(eval $(call vm_stand_in,$(name),$(if $(filter-out libSystem,$(name)),$(VM_BRIDGE)))))

$(VM_OBJECTS)/%.c.o: $(VM)/%.c
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(VM_COMPILE) $(WARNINGS) $(VM_SPEED) -c $< -o $@
$(VM_OBJECTS)/mil/sums.c.o: VM_SPEED := -O3 -fno-sanitize=all

$(VM_OBJECTS)/%.m.o: $(VM)/%.m
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(VM_COMPILE) $(VM_OBJC) -c $< -o $@

$(VM_OBJECTS)/%.S.o: $(VM)/%.S
	@mkdir -p $(@D)
	@$(VM_COMPILE) -c $< -o $@

$(VM_SHARE)/doctor.schema.json: schemas/doctor.schema.json
	@install -D -m 644 $< $@
$(VM_SHARE)/bin/%: $(VM)/programs/%.sh
	@install -D $< $@
$(VM_SHARE)/%: $(VM)/data/%
	@install -D -m 644 $< $@

-include $(call files,$(VM_OBJECTS),*.d)

tidy/$(VM)/%: TIDY_FLAGS = $(VM_FEATURES)
