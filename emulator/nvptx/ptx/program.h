/* Linked PTX: each name in each piece leads to one symbol.  */

#pragma once

#include "emulator/nvptx/ptx/declarations.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace emulator::nvptx
{

/* A generic address in one of these ranges is an address in shared, local or
   parameter memory.  No host address, and no sum of two of these, is in one. */
inline constexpr u64 shared_window = u64 (1) << 48;
inline constexpr u64 local_window = u64 (4) << 48;
inline constexpr u64 param_window = u64 (16) << 48;
inline constexpr u64 window_size = u64 (1) << 32;

/* What turns an address in WHERE into a generic one.  */
constexpr u64
window_of (space where)
{
  return where == space::shared  ? shared_window
         : where == space::local ? local_window
         : where == space::param ? param_window
                                 : 0;
}

/* The window that a generic ADDRESS is in, or zero.  */
constexpr u64
window_holding (u64 address)
{
  const u64 start = address & ~(window_size - 1);
  return start == shared_window || start == local_window
                 || start == param_window
             ? start
             : 0;
}

/* Shared variables lie this far apart, so that an overrun reaches no other.
   The first place stays empty, and the second is the dynamic memory.  */
inline constexpr u64 shared_stride = 1 << 18;
inline constexpr u64 dynamic_shared_place = 1;

/* The most that a kernel's shared variables may take together.  */
inline constexpr u64 static_shared_limit = 48 << 10;

struct function;
class program;

struct linked_symbol
{
  const declaration *source = nullptr;
  program *home = nullptr;
  size_t piece_number = 0;
  /* In its own state space.  A function's is that of this record.  The loader
     sets those of global and constant variables.  */
  u64 address = 0;

  /* For a kernel: the size of the shared variables that its code can reach, and
     the most dynamic shared memory that a launch may add.  */
  u64 static_shared_bytes = 0, dynamic_shared_limit = 0;

  /* A function is decoded when it is first called.  */
  std::atomic<bool> decoded = false;
  std::shared_ptr<const function> code;

  bool
  is_data () const
  {
    return source->kind == declaration::data;
  }

  bool
  needs_storage () const
  {
    return is_data () && source->shape.where != space::shared;
  }
};

class program : public std::enable_shared_from_this<program>
{
public:
  /* Links the pieces of TEXT.  Throws syntax_error.  */
  explicit program (std::string text);
  program (const program &) = delete;

  const std::vector<piece> &
  pieces () const
  {
    return m_pieces;
  }

  std::vector<linked_symbol> symbols;
  std::mutex decoding_lock;
  /* From the options of the link or the load.  Zero if not given.  */
  u64 max_registers = 0;

  /* What NAME means in a piece: a symbol, or null for a weak import that
     nothing defines.  Throws syntax_error if it is not declared there.  */
  linked_symbol *find (size_t piece_number, string_view name) const;

  /* Likewise, but null for a NAME that is not declared.  */
  linked_symbol *look_up (size_t piece_number, string_view name) const;

  /* What NAME means to the host, or null.  */
  linked_symbol *find (string_view name) const;

  /* The function at ADDRESS, or null.  */
  linked_symbol *function_at (u64 address);

  /* Gives a shared variable its address.  Any thread may call these.  */
  u64 place_shared (u64 size);
  /* Zero for a place that holds nothing.  */
  u64 shared_size (u64 place);

  /* Writes the initial value of VARIABLE to BYTES, which are zero, once all
     have addresses.  Throws syntax_error.  */
  void initialize (const linked_symbol &variable, char *bytes) const;

  /* The line of the user's source for the code AT in FUNCTION, if known.  */
  std::string source_line (const linked_symbol &function, const char *at) const;

private:
  using name_table = std::unordered_map<string_view, linked_symbol *>;

  void define_all ();
  void resolve_imports (size_t piece_number);

  std::string m_text;
  std::vector<piece> m_pieces;
  std::vector<name_table> m_names;
  name_table m_exports;

  std::mutex m_shared_lock;
  std::vector<u64> m_shared_sizes = { 0, 0 };
};

/* In shared-sizes.cc.  Works out the shared memory of each kernel of CODE, and
   throws syntax_error if one has too much.  */
void size_shared_memory (program &code);

} // namespace emulator::nvptx
