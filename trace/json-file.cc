#include "trace/json-file.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace gomp::trace
{

static constexpr std::string_view json_ending = "\n]}\n";

/* The length of the UTF-8 character that TEXT starts with, or zero.  */
static size_t
character_length (std::string_view text)
{
  const unsigned char lead = text[0];
  if (lead < 0x80)
    return 1;
  const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc0 || lead >= 0xf8 || text.size () < length)
    return 0;

  char32_t code = lead & (0x7f >> length);
  for (unsigned char next : text.substr (1, length - 1))
    {
      if ((next & 0xc0) != 0x80)
        return 0;
      code = code << 6 | (next & 0x3f);
    }
  constexpr char32_t least[] = { 0x80, 0x800, 0x10000 };
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least[length - 2] && code <= 0x10ffff && !surrogate ? length
                                                                     : 0;
}

std::string
json_string (std::string_view text)
{
  std::string quoted = "\"";
  while (!text.empty ())
    {
      const size_t length = character_length (text);
      if (length == 0)
        quoted += "\\ufffd";
      else if (text[0] == '"' || text[0] == '\\')
        quoted += { '\\', text[0] };
      else if (length == 1 && text[0] < ' ')
        quoted += format ("\\u%04x", text[0]);
      else
        quoted += text.substr (0, length);
      text.remove_prefix (length ? length : 1);
    }
  return quoted + '"';
}

std::string
numbered_path (const std::string &path, long number)
{
  const size_t name = path.rfind ('/') + 1, dot = path.rfind ('.');
  return std::string (path).insert (
      dot != path.npos && dot > name ? dot : path.size (),
      "." + std::to_string (number));
}

json_file::~json_file ()
{
  flush ();
  if (m_file >= 0)
    close (m_file);
}

/* Without O_NONBLOCK, a pipe would keep us waiting for a reader.  If a standard
   stream is closed, its number must stay so, or the program would print into
   the file.  */
static int
open_profile (const std::string &path)
{
  const int file
      = open (path.c_str (), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  if (file < 0 || file > STDERR_FILENO)
    return file;
  const int moved = fcntl (file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close (file);
  return moved;
}

/* Whether another process is writing FILE, or has just moved it from PATH.  */
static bool
is_taken (int file, const std::string &path)
{
  struct stat opened, named;
  return flock (file, LOCK_EX | LOCK_NB) != 0
             ? errno == EWOULDBLOCK
             : fstat (file, &opened) != 0 || stat (path.c_str (), &named) != 0
                   || opened.st_ino != named.st_ino;
}

/* If FILE, at PATH, has a process's events, this renames it after that process.
   Containers give the same numbers to many.  */
static bool
move_aside (int file, const std::string &path)
{
  char start[128] = "";
  const char *field = pread (file, start, sizeof start - 1, 0) > 0
                          ? strstr (start, "\"pid\":")
                          : nullptr;
  if (!field)
    return false;
  long number = strtol (strchr (field, ':') + 1, nullptr, 10);
  while (access (numbered_path (path, number).c_str (), F_OK) == 0)
    number++;
  return rename (path.c_str (), numbered_path (path, number).c_str ()) == 0;
}

status
json_file::open (const std::string &path)
{
  m_file = open_profile (m_path = path);
  while (m_file >= 0)
    {
      if (m_path == path && is_taken (m_file, path))
        m_path = numbered_path (path, getpid ());
      else if (!move_aside (m_file, m_path))
        break;
      close (m_file);
      m_file = open_profile (m_path);
    }

  const bool is_ordinary = m_file >= 0 && ftruncate (m_file, 0) == 0;
  if (m_file >= 0 && !write_with_ending ("{\"traceEvents\":[")
      && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
    give_up ();
  else if (!is_ordinary || m_end == 0)
    return failure ("cannot write the profile to %s: %s", m_path.c_str (),
                    m_file >= 0 && !is_ordinary ? "it must be an ordinary file"
                                                : strerror (errno));
  return {};
}

bool
json_file::write_with_ending (std::string text)
{
  text += json_ending;
  /* A write beyond the limit would raise SIGXFSZ.  */
  if (rlimit most; getrlimit (RLIMIT_FSIZE, &most) == 0
                   && m_end + text.size () > most.rlim_cur)
    {
      errno = EFBIG;
      return false;
    }
  for (size_t done = 0; done < text.size ();)
    {
      ssize_t written = pwrite (m_file, text.data () + done,
                                text.size () - done, m_end + done);
      if (written <= 0 && errno != EINTR)
        return false;
      done += std::max<ssize_t> (written, 0);
    }
  m_end += text.size () - json_ending.size ();
  return true;
}

void
json_file::add (const std::string &object)
{
  constexpr size_t most_pending = 16 << 10;
  m_pending += std::exchange (m_empty, false) ? "\n" : ",\n";
  m_pending += object;
  if (m_pending.size () > most_pending)
    flush ();
}

void
json_file::flush ()
{
  const std::string text = std::exchange (m_pending, {});
  if (!text.empty () && m_file >= 0 && !write_with_ending (text))
    give_up ();
}

void
json_file::give_up ()
{
  /* The ending goes back where it was, which takes no new room.  */
  fprintf (stderr, "\nlibgomp: the profile in %s ends here: %s\n",
           m_path.c_str (), strerror (errno));
  if (m_end > 0 && ftruncate (m_file, m_end + json_ending.size ()) == 0)
    write_with_ending ("");
  close (std::exchange (m_file, -1));
}

} // namespace gomp::trace
