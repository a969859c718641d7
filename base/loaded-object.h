/* The dynamic section of a program or library that is loaded.  Unlike dlsym and
   dladdr, nothing here takes the lock that the loader holds while constructors
   run, one of which may be waiting for the caller.  */

#ifndef GOMP_BASE_LOADED_OBJECT_H
#define GOMP_BASE_LOADED_OBJECT_H

#include "base/range.h"

#include <functional>
#include <link.h>
#include <optional>
#include <string_view>
#include <vector>

namespace gomp
{

class loaded_object
{
public:
  /* The first, in the order of loading, that is WANTED.  No object is unloaded
     meanwhile, and other threads that search must wait.  */
  static std::optional<loaded_object>
  first (const std::function<bool (const loaded_object &)> &wanted);

  static std::optional<loaded_object> holding (const void *address);

  /* Those that export SYMBOL, in the order of loading.  */
  static std::vector<loaded_object> defining (const char *symbol);

  /* This one may be asked even after the object has been unloaded.  */
  bool
  holds (const void *address) const
  {
    return m_extent.contains (range::of (as_address (address), 1));
  }

  /* One that it holds.  */
  const void *
  address () const
  {
    return m_dynamic;
  }

  /* The file that it came from, and the name by which others link with it.  */
  const char *
  path () const
  {
    return m_path;
  }
  std::string_view name () const;

  /* The address of the SYMBOL that it exports, or null.  */
  void *find (std::string_view symbol) const;

  /* The value of the entry TAG of its dynamic section, or zero.  */
  uintptr_t value_of (int64_t tag) const;

  size_t count_exported_functions () const;

  /* Whether the name of any of its dynamic symbols contains TEXT.  */
  bool mentions (std::string_view text) const;

  /* Whether the loader has bound any of its references to OTHER.  */
  bool refers_to (const loaded_object &other) const;

  /* Calls VISIT with each word that the loader sets to the address of a symbol,
     and with the name of that.  */
  void for_each_reference (
      const std::function<void (void *&, std::string_view)> &visit) const;

  /* Runs CHANGE, which may write those words.  None of its code may be running.
   */
  void with_writable_references (const std::function<void ()> &change) const;

  /* The first that is WANTED in its local scope: the libraries that came with
     the call of dlopen that loaded it, in the order of the loader's search.  */
  std::optional<loaded_object> first_in_scope (
      const std::function<bool (const loaded_object &)> &wanted) const;

  /* Whether it is linked with a library whose name starts with PREFIX.  */
  bool needs (std::string_view prefix) const;

  /* The symbol versions that it needs of such libraries.  */
  std::vector<std::string_view> needed_versions (std::string_view prefix) const;

  bool operator== (const loaded_object &) const = default;

private:
  explicit loaded_object (const dl_phdr_info &);

  template <typename Entry> const Entry *table (int64_t tag) const;
  std::vector<std::string_view> needed_libraries () const;
  bool is_called (std::string_view name) const;

  const char *m_path;
  /* What the loader has added to the file's addresses.  */
  uintptr_t m_bias;
  range m_extent = { UINTPTR_MAX, 0 };
  /* The pages that the loader has made read-only after relocating them.  */
  range m_protected;
  const Elf64_Dyn *m_dynamic = nullptr;
};

/* Rises whenever an object is loaded.  */
uint64_t objects_loaded ();

} // namespace gomp

#endif
