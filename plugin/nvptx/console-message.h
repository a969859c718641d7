/* One call of printf on the device, as console.h describes it.  */

#ifndef GOMP_PLUGIN_NVPTX_CONSOLE_MESSAGE_H
#define GOMP_PLUGIN_NVPTX_CONSOLE_MESSAGE_H

#include <optional>
#include <string>
#include <string_view>

namespace gomp::plugin::nvptx
{

/* A faulty kernel can send anything, so reading past the end gives zeros.  */
class console_message
{
public:
  explicit console_message (std::string_view bytes) : m_rest (bytes) {}

  /* What the host's printf would print.  */
  std::string expand ();

  /* The argument that follows SKIP characters of the format.  */
  template <typename T>
  T
  argument (size_t skip = 0)
  {
    T value = {};
    take (skip);
    take (sizeof value).copy (reinterpret_cast<char *> (&value), sizeof value);
    return value;
  }

  /* Likewise for a string, which is nothing if its address was null.  */
  std::optional<std::string> string (size_t skip = 0);

private:
  std::string_view take (size_t count);
  std::string convert ();

  std::string_view m_rest;
};

} // namespace gomp::plugin::nvptx

#endif
