#include "plugin/gcn/isa.h"

#include <algorithm>

namespace gomp::plugin::gcn
{

/* Vega 10 is known to misbehave with more than four threads to a team.  */
static constexpr processor processors[] = {
  { "gfx803", "fiji", 0x2a, 256 },      { "gfx900", "gfx900", 0x2c, 256, 4 },
  { "gfx906", "gfx906", 0x2f, 256 },    { "gfx908", "gfx908", 0x30, 256 },
  { "gfx90a", "gfx90a", 0x3f, 512 },    { "gfx90c", "gfx90c", 0x32, 256 },
  { "gfx1030", "gfx1030", 0x36, 512 },  { "gfx1036", "gfx1036", 0x45, 512 },
  { "gfx1100", "gfx1100", 0x41, 1536 }, { "gfx1103", "gfx1103", 0x44, 1536 },
};

static constexpr unsigned machine_mask = 0xff;

/* From code object version 4, the flags have two bits for each of these.  */
struct feature
{
  const char *name, *in_target, *option;
  unsigned shift;
  /* What switches it on the GPU, if a user can.  */
  const char *variable;
};
static constexpr feature features[] = {
  { "XNACK", ":xnack", "-mxnack", 8, "HSA_XNACK" },
  { "SRAM ECC", ":sramecc", "-msram-ecc", 10, nullptr },
};
static constexpr unsigned feature_off = 2, feature_on = 3;
static constexpr unsigned first_abi_with_features = 2;

static constexpr const char *option_prefix = "-foffload-options=amdgcn-amdhsa=";

const processor *
find_processor (std::string_view name)
{
  const processor *found
      = std::ranges::find (processors, name, &processor::name);
  return found == std::end (processors) ? nullptr : found;
}

static status
check_feature (const feature &which, unsigned flags, std::string_view target)
{
  unsigned mode = (flags >> which.shift) & 3;
  if (mode != feature_off && mode != feature_on)
    return {};

  bool wanted = mode == feature_on;
  if (target.find (std::string (which.in_target) + (wanted ? '-' : '+'))
      == std::string_view::npos)
    return {};

  const char *code = wanted ? "on" : "off", *gpu = wanted ? "off" : "on";
  status mismatch
      = failure ("the program's GCN code needs %s %s, but the GPU "
                 "has it %s; compile with %s%s=%s",
                 which.name, code, gpu, option_prefix, which.option, gpu);
  if (!which.variable)
    return mismatch;
  return mismatch.adding (
      format (", or run with %s=%d", which.variable, wanted));
}

status
check_compatible (const Elf64_Ehdr &code, const processor &gpu,
                  std::string_view target)
{
  if (unsigned machine = code.e_flags & machine_mask; machine != gpu.machine)
    {
      const processor *meant
          = std::ranges::find (processors, machine, &processor::machine);
      std::string name = meant == std::end (processors)
                             ? format ("processor %#x", machine)
                             : meant->name;
      return failure ("the program's GCN code is for %s, but the GPU is a %s; "
                      "compile with %s-march=%s",
                      name.c_str (), gpu.name, option_prefix, gpu.gcc_name);
    }

  if (code.e_ident[EI_ABIVERSION] >= first_abi_with_features)
    for (const feature &each : features)
      GOMP_CHECK (check_feature (each, code.e_flags, target));
  return {};
}

} // namespace gomp::plugin::gcn
