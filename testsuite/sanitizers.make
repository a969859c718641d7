# Builds programs and libraries again under the sanitizers: in asan/ with
# AddressSanitizer and UBSan, and in tsan/ with ThreadSanitizer.  Each folder
# mirrors the build tree, so a test finds its libraries in the same way there.
#
# To have FILE built so, and run by "make check" if it is a doctest program:
#
#   sanitized += FILE
#   FILE_parts = VARIABLE...
#
# where FILE is spelt in the second line as for FILE_SOURCES, and each VARIABLE
# lists sources.  A part is compiled as one unit, which is several times faster,
# so its files must not define the same static name.  FILE_LDFLAGS and
# FILE_LDADD apply as usual.  SANITIZERS= turns all this off.
#
# GNU make reads this file itself, without Automake.

SANITIZERS ?= asan tsan
asan_flags = -fsanitize=address,undefined -fno-sanitize=vptr \
  -fno-sanitize-recover=all
tsan_flags = -fsanitize=thread

canonical = $(subst /,_,$(subst -,_,$(subst .,_,$(1))))

# $(1) is the sanitizer and $(2) a part.
define sanitized_part
$(1)/$(2).o: $(filter %.cc,$($(2)))
	@$$(MKDIR_P) $(1)
	$$(AM_V_CXX)$$(CXX) $$(DEFS) $$(DEFAULT_INCLUDES) $$(AM_CPPFLAGS) \
	  $$(CPPFLAGS) $$(AM_CXXFLAGS) -w -O0 -g1 $$($(1)_flags) -MMD -MP -c -o $$@ \
	  $$(addprefix -include ,$$(filter %.cc,$$($(2)))) -x c++ /dev/null
-include $(1)/$(2).d
endef

# $(1) is the sanitizer, $(2) a file and $(3) its canonical name.  The C++
# library is linked dynamically, since the sanitizers must see calls to it.
define sanitized_file
$(1)_$(3)_inputs = $($(3)_parts:%=$(1)/%.o) \
  $(foreach name,$($(3)_LDADD),$(if $(filter $(name),$(sanitized)),$(1)/)$(name))
$(1)/$(2): $$(filter-out -%,$$($(1)_$(3)_inputs))
	@$$(MKDIR_P) $$(@D)
	$$(AM_V_CXXLD)$$(CXX) -pthread $$($(1)_flags) \
	  $$(filter-out -static-%,$$($(3)_LDFLAGS)) $$(LDFLAGS) -o $$@ \
	  $$($(1)_$(3)_inputs)
endef

sanitized_parts := \
  $(sort $(foreach file,$(sanitized),$($(call canonical,$(file))_parts)))
$(foreach sanitizer,$(SANITIZERS), \
  $(foreach part,$(sanitized_parts), \
    $(eval $(call sanitized_part,$(sanitizer),$(part)))) \
  $(foreach file,$(sanitized), \
    $(eval $(call sanitized_file,$(sanitizer),$(file),$(call canonical,$(file))))))

in_sanitizers = $(foreach sanitizer,$(SANITIZERS),$(addprefix $(sanitizer)/,$(1)))
doctest_programs := $(doctest_programs) \
  $(call in_sanitizers,$(filter $(sanitized),$(doctest_programs)))
test-programs: $(call in_sanitizers,$(sanitized))

clean-local: clean-sanitized
clean-sanitized:
	rm -rf asan tsan
.PHONY: clean-sanitized
