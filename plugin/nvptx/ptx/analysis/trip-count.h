/* The number of iterations of a flat kernel, as the host can compute it from a
   launch's arguments.  A short loop then starts only the blocks that have work.

   The lanes share out all iterations, however many blocks there are.  So only
   the speed of a launch depends on this number.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_TRIP_COUNT_H
#define GOMP_PLUGIN_NVPTX_PTX_TRIP_COUNT_H

#include "libgomp-plugin-extension.h"
#include "plugin/nvptx/ptx/ir/instruction.h"

#include <optional>
#include <span>

namespace gomp::plugin::nvptx::ptx
{

struct function;

class trip_count
{
public:
  /* Nothing is known of this one.  */
  trip_count () = default;

  /* F is in SSA form.  Its last parameters are those ENTRIES of the array.  */
  trip_count (function &f, std::span<const uint8_t> entries);

  /* The most iterations that a launch with WORDS can have, if that is known.
     WORDS may be null if there were no entries.  */
  std::optional<uint64_t> bound (const gomp_offload_words *words) const;

private:
  class reader;

  static constexpr size_t most_steps = 64;

  /* An instruction whose registers are the numbers of earlier steps.  For a
     parameter or a load, its operand is the number of the entry instead.  */
  std::vector<instruction> m_steps;
  /* The count is one of these; branches that the host does not follow choose
     which.  */
  std::vector<operand> m_results;
  type m_type;
};

} // namespace gomp::plugin::nvptx::ptx

#endif
