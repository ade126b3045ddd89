# Builds this module's program with w6c and w6l alone, the library's packages
# included. The result has the same bytes as that of `ww build`.
#
#   make -j                     writes out/areas
#   make W6CFLAGS=-O0 OUT=debug

MODULE := areas
OUT    := out
WWLIB  := $(shell ww env WWLIB)

# Each of these takes an import path.
is_ours   = $(filter $(MODULE) $(MODULE).%,$1)
directory = $(if $(is_ours),.$(subst .,/,$(1:$(MODULE)%=%)),$(WWLIB)/$(subst .,/,$1))
sources   = $(filter-out %_test.ww %_test.s,$(wildcard $(directory)/*.ww $(directory)/*.s))
package   = -p $1 $(if $(is_ours),,--std) $(sources)

# A depth-first walk lists the packages in the order of their initialisation:
# the runtime first, and each package after its imports.
define visit
$(if $(filter $1,$(SEEN)),,
	$(eval SEEN += $1)
	$(foreach import,$(shell w6c --imports $(sources)),$(call visit,$(import)))
	$(eval PACKAGES += $1))
endef
SEEN     :=
PACKAGES :=
$(strip $(call visit,rt) $(call visit,$(MODULE)))

OBJECTS    := $(PACKAGES:%=$(OUT)/%.o)
INTERFACES := $(PACKAGES:%=$(OUT)/%.wwi)

$(OUT)/$(MODULE): $(OBJECTS)
	w6l $(W6LFLAGS) -o $@ $^ $(LDLIBS)

$(OUT):
	mkdir -p $@

.SECONDEXPANSION:

# An interface needs only its own package's sources, so these all come first.
$(INTERFACES): $(OUT)/%.wwi: $$(call sources,$$*) | $(OUT)
	w6c -i $@ $(call package,$*)

# Then the objects can be compiled in any order. Each .d file lists the interfaces that one has read.
$(OBJECTS): $(OUT)/%.o: $$(call sources,$$*) | $(INTERFACES)
	w6c $(W6CFLAGS) -I $(OUT) -o $@ -M $(@:.o=.d) $(call package,$*)

-include $(OBJECTS:.o=.d)
