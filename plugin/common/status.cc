#include "plugin/common/status.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>

namespace gomp::plugin
{

status::status (cause why, std::string message)
    : m_failure (
          std::make_shared<const detail> (detail{ why, std::move (message) }))
{
}

const char *
status::message () const
{
  return m_failure ? m_failure->message.c_str () : "success";
}

status
status::adding (const std::string &text) const
{
  return ok () ? *this : status (m_failure->why, m_failure->message + text);
}

static std::string
format_list (const char *pattern, va_list arguments)
{
  va_list again;
  va_copy (again, arguments);
  std::string text (std::max (vsnprintf (nullptr, 0, pattern, again), 0), '\0');
  va_end (again);
  vsnprintf (text.data (), text.size () + 1, pattern, arguments);
  return text;
}

std::string
format (const char *pattern, ...)
{
  va_list arguments;
  va_start (arguments, pattern);
  std::string text = format_list (pattern, arguments);
  va_end (arguments);
  return text;
}

status
failure (const char *pattern, ...)
{
  va_list arguments;
  va_start (arguments, pattern);
  std::string text = format_list (pattern, arguments);
  va_end (arguments);
  return { cause::other, std::move (text) };
}

} // namespace gomp::plugin
