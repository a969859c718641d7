/* libgomp's lists of dependences.  */

#ifndef GOMP_TARGET_TASKS_DEPENDENCES_H
#define GOMP_TARGET_TASKS_DEPENDENCES_H

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace gomp::target
{

struct dependence
{
  /* Zero, if it is written, stands for all memory.  */
  uintptr_t address;
  bool written;
  /* libgomp does not order it after others of "inoutset", though we may.  */
  bool is_in_set = false;

  bool operator== (const dependence &) const = default;
};
inline constexpr dependence all_memory = { 0, true };
using dependences = std::vector<dependence>;

/* Whether DEPEND is null, or has only its first two words, as for an iterator
   without values.  */
inline bool
is_empty (void **depend)
{
  return !depend || !(depend[0] || depend[1]);
}

/* The addresses and depend objects that DEPEND names, after its counts.  */
std::span<void *> entries_of (void **depend);

/* Only reads run together, so all else counts as written.  */
void for_each_dependence (void **depend,
                          const std::function<void (dependence)> &visit);
dependences decode_dependences (void **depend);
void append_dependences (void **depend, dependences &to);

bool names_all_memory (void **depend);

/* A copy of DEPEND, which may be null, that also writes ADDRESS.  */
std::vector<void *> with_write (void **depend, uintptr_t address);

/* The list for "depend (inout: omp_all_memory)".  */
void **depend_on_all_memory ();

} // namespace gomp::target

#endif
