/* What the device layer adds to a trace, and to the report of a failure.  */

#ifndef GOMP_TARGET_DIAGNOSIS_H
#define GOMP_TARGET_DIAGNOSIS_H

#include "target/map/data-environment.h"
#include "target/map/kinds.h"

#include <atomic>
#include <sys/auxv.h>

namespace gomp::target
{

/* ITEM has taken a reference to FOUND, or dropped one.  Test trace::on first.
 */
void trace_map (const data_environment &, const map_item &item,
                const mapping &found, bool is_new);
void trace_unmap (const data_environment &, const map_item &item,
                  const mapping &found, bool is_last);

/* The program has made the association FOUND, or is about to undo it.  */
void trace_association (const data_environment &, const mapping &found,
                        bool made);

/* A line for a message, which says where the present call names BYTES.  */
std::string asked_for (range bytes);

/* Adds to FAILURE where the present call, which names ASKED, and the mapping
   FOUND were made.  */
status conflict (const status &failure, range asked, const mapping &found);

/* MESSAGE, with the places and variables in it as the source has them, and with
   that of the present call if it has none.  Hold no lock.  */
std::string with_sources (std::string_view message);

/* The pointers that the latest regions were given without a mapping, and so as
   the host has them.  Any thread may call these.  */
class stray_pointers
{
public:
  /* GCC passes some pointers as it does numbers.  Such a word is marked with
     this bit, and is reported only if it turns out to point to the host's
     memory.  */
  static constexpr uintptr_t unsure = uintptr_t{ 1 } << 63;

  /* This one marks a word that points to mapped data all the same.  */
  static constexpr uintptr_t present = uintptr_t{ 1 } << 62;

  /* Only a program that is not position-independent has data below 4 GiB.  */
  static bool
  may_be_pointer (uintptr_t word)
  {
    static const uintptr_t lowest
        = std::min (getauxval (AT_PHDR), uintptr_t{ 1 } << 32);
    return word >= lowest && !(word >> 47);
  }

  /* A region is about to run with the device's array ARGUMENTS.  */
  static void
  note (const void *arguments, std::span<const uintptr_t> strays)
  {
    if (!strays.empty () || s_any.load (std::memory_order_relaxed))
      remember (arguments, strays);
  }

  /* A line for the report of that region's fault, or nothing.  */
  static std::string describe (const void *arguments);

private:
  static void remember (const void *arguments, std::span<const uintptr_t>);

  static inline constinit std::atomic<bool> s_any;
};

/* As in gomp_offload_client.  */
void describe_launch (int type, int ord, const void *kernel,
                      const void *arguments, char *text, size_t size);

} // namespace gomp::target

#endif
