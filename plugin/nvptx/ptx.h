/* The text of an image, as GCC writes it: many pieces of PTX, one for each
   object file, with a comment before each declaration and definition.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_H
#define GOMP_PLUGIN_NVPTX_PTX_H

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gomp::plugin::nvptx
{

class ptx_program
{
public:
  /* A NUL must follow each of PIECES, and they must outlive this.  */
  explicit ptx_program (std::vector<std::string_view> pieces)
      : m_pieces (std::move (pieces))
  {
  }
  ptx_program (const ptx_program &) = delete;

  const std::vector<std::string_view> &
  pieces () const
  {
    return m_pieces;
  }

  /* The index of the only piece that defines the global FUNCTION.  */
  std::optional<size_t> definer (std::string_view function) const;

  /* The indices of those that declare it.  */
  std::vector<size_t> declarers (std::string_view function) const;

  void replace (size_t index, std::string text);
  void append (std::string text);

private:
  std::vector<size_t> containing (const std::string &line) const;

  std::vector<std::string_view> m_pieces;
  std::deque<std::string> m_own_text;
};

/* How many functions and variables PIECE defines.  */
size_t count_definitions (std::string_view piece);

/* PIECE, with every use of the identifier FROM changed to TO.  */
std::string renamed (std::string_view piece, std::string_view from,
                     std::string_view to);

} // namespace gomp::plugin::nvptx

#endif
