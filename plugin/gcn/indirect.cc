#include "plugin/gcn/indirect.h"

namespace gomp::plugin::gcn
{

static bool
is_prime (uint64_t number)
{
  for (uint64_t divisor = 2; divisor * divisor <= number; divisor++)
    if (number % divisor == 0)
      return false;
  return true;
}

/* The device knows a table's size by its rank among the largest primes below
   8, 16, 32 and so on.  */
static uint64_t
size_of_rank (uint64_t rank)
{
  uint64_t size = (uint64_t{ 8 } << rank) - 1;
  while (!is_prime (size))
    size--;
  return size;
}

/* Four words give the size, the entries, those deleted and the rank.  Then each
   slot is null or points to a pair, and collisions are doubly hashed.  */
std::vector<uint64_t>
make_indirect_table (std::span<const uint64_t> list, uint64_t list_address)
{
  uint64_t count = list.size () / 2, rank = 0;
  while (size_of_rank (rank) < 2 * count)
    rank++;
  uint64_t size = size_of_rank (rank);

  std::vector<uint64_t> table = { size, count, 0, rank };
  table.resize (table.size () + size);
  std::span slots = std::span (table).last (size);
  for (uint64_t i = 0; i < count; i++)
    {
      uint64_t host = list[2 * i];
      auto hash = static_cast<uint32_t> (host ^ host >> 32);
      uint64_t slot = hash % size;
      while (slots[slot])
        slot = (slot + 1 + hash % (size - 2)) % size;
      slots[slot] = list_address + 2 * i * sizeof (uint64_t);
    }
  return table;
}

} // namespace gomp::plugin::gcn
