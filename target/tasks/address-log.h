/* The addresses that a thread's tasks have depended on.

   libgomp's wait for all memory uses its table of dependences after freeing it,
   once that has grown and is sparse.  A wait for each of these addresses is the
   same wait without that fault.  */

#ifndef GOMP_TARGET_TASKS_ADDRESS_LOG_H
#define GOMP_TARGET_TASKS_ADDRESS_LOG_H

#include "target/tasks/dependences.h"

namespace gomp::target
{

class address_log
{
public:
  void add (void **depend);

  /* Some tasks have not been added.  */
  void
  note_gap ()
  {
    m_addresses = {};
    m_has_gap = true;
  }

  void
  clear ()
  {
    m_addresses.clear ();
    m_distinct = 0;
    m_has_gap = m_has_all_memory = false;
  }

  bool
  is_empty () const
  {
    return m_addresses.empty () && !m_has_gap && !m_has_all_memory;
  }
  bool
  has_all_memory () const
  {
    return m_has_all_memory;
  }

  /* A list that writes them all and the log's own.  A gap makes it empty.  */
  std::vector<void *> as_writes ();

private:
  void remove_duplicates ();

  std::vector<uintptr_t> m_addresses;
  size_t m_distinct = 0;
  bool m_has_gap = false, m_has_all_memory = false;
};

} // namespace gomp::target

#endif
