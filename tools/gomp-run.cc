/* gomp-run: runs a program with the chosen offload runtime.  It only edits the
   environment and then becomes the program.  */

#include "tools/program.h"

#include <cerrno>
#include <charconv>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <getopt.h>
#include <optional>
#include <string>
#include <string_view>
#include <unistd.h>

namespace gomp_run
{
namespace
{

/* The exit statuses of our own failures, as env and timeout have them.  */
constexpr int misuse = 125, cannot_run = 126, not_found = 127;

constexpr int max_emulated_gpus = 16;
constexpr char target_library[] = "libgomp-target.so.1";

constexpr char help[] = R"(Usage: gomp-run [OPTION...] PROGRAM [ARGUMENT...]
Run a program built by gcc -fopenmp or -fopenacc with the chosen offload runtime.

  --runtime=full     use our plugins and our device runtime
  --runtime=plugins  use our plugins beneath the system's libgomp
  --runtime=stock    use neither
                     (the default is the most that is installed)
  --emulate[=N]      run amdgcn code on N software GPUs (default: 1)
  --help             print this help
  --version          print the version

The exit status is the program's; or 125 if gomp-run itself fails, 126 if the
program cannot be run, and 127 if it is not found.
)";

enum class runtime
{
  stock,
  plugins,
  full
};

struct options
{
  std::optional<runtime> chosen;
  int emulated_gpus = 0;
  char **command = nullptr;
};

[[noreturn]] void
fail (const std::string &message, int status = misuse)
{
  std::fprintf (stderr, "gomp-run: %s\n", message.c_str ());
  std::exit (status);
}

runtime
parse_runtime (const std::string &name)
{
  if (name == "stock")
    return runtime::stock;
  if (name == "plugins")
    return runtime::plugins;
  if (name == "full")
    return runtime::full;
  fail ("unknown runtime '" + name + "'; choose full, plugins or stock");
}

int
parse_gpus (const std::string &text)
{
  int count = 0;
  const char *end = text.data () + text.size ();
  if (std::from_chars (text.data (), end, count).ptr != end || count < 1
      || count > max_emulated_gpus)
    fail ("--emulate takes a number of GPUs from 1 to "
          + std::to_string (max_emulated_gpus) + ", not '" + text + "'");
  return count;
}

options
parse_options (int argc, char **argv)
{
  static constexpr option known[]
      = { { "runtime", required_argument, nullptr, 'r' },
          { "emulate", optional_argument, nullptr, 'e' },
          { "help", no_argument, nullptr, 'h' },
          { "version", no_argument, nullptr, 'v' },
          {} };
  options result;
  for (int key; (key = getopt_long (argc, argv, "+", known, nullptr)) != -1;)
    switch (key)
      {
      case 'r':
        result.chosen = parse_runtime (optarg);
        break;
      case 'e':
        result.emulated_gpus = optarg ? parse_gpus (optarg) : 1;
        break;
      case 'h':
        std::fputs (help, stdout);
        std::exit (EXIT_SUCCESS);
      case 'v':
        std::puts ("gomp-run (" PACKAGE_NAME ") " PACKAGE_VERSION);
        std::exit (EXIT_SUCCESS);
      default:
        fail ("try 'gomp-run --help'");
      }
  if (optind == argc)
    fail ("no program to run; try 'gomp-run --help'");
  result.command = argv + optind;
  return result;
}

bool
exists (const std::string &path)
{
  return access (path.c_str (), F_OK) == 0;
}

/* Returns the folder of our libraries: where they were installed, seen from
   this program, or else where a build tree has them.  */
std::string
library_folder ()
{
  char path[PATH_MAX];
  if (!realpath ("/proc/self/exe", path))
    fail (std::string ("cannot read /proc/self/exe: ") + std::strerror (errno));
  const std::string bin (path, std::strrchr (path, '/') + 1);
  for (const char *relative : { INSTALLED_LIBRARIES, "../lib/" PACKAGE_NAME })
    if (realpath ((bin + relative).c_str (), path))
      {
        if (std::strpbrk (path, ":;"))
          fail (std::string ("the loader cannot search '") + path
                + "'; move it to a path without ':' or ';'");
        return path;
      }
  fail ("cannot find the libraries, which should be in " + bin
        + INSTALLED_LIBRARIES);
}

/* Takes out of the list in the environment variable NAME, whose items are
   parted by any of SEPARATORS, the items that end with SUFFIX.  */
void
remove_from_list (const char *name, const char *separators,
                  std::string_view suffix)
{
  const char *list = std::getenv (name);
  if (!list)
    return;
  std::string kept;
  for (std::string_view item : split (list, separators))
    if (!item.substr (0, item.find_last_not_of ('/') + 1).ends_with (suffix))
      kept.append (item).append (":");
  if (kept.empty ())
    unsetenv (name);
  else
    setenv (name, kept.substr (0, kept.size () - 1).c_str (), 1);
}

/* Returns FIRST and SECOND as one list.  An empty item would stand for the
   current folder, so none is added.  */
std::string
join (const char *first, const char *second)
{
  const std::string head = first ? first : "", tail = second ? second : "";
  return head.empty () || tail.empty () ? head + tail : head + ":" + tail;
}

void
search_first (const std::string &folder)
{
  setenv ("LD_LIBRARY_PATH",
          join (folder.c_str (), std::getenv ("LD_LIBRARY_PATH")).c_str (), 1);
}

/* Sets the environment for the runtime CHOSEN, or for the most that exists,
   undoing whatever an outer gomp-run chose.  */
void
use_runtime (std::optional<runtime> chosen)
{
  remove_from_list ("LD_LIBRARY_PATH", ":;", "/" PACKAGE_NAME);
  remove_from_list ("LD_PRELOAD", ": ", target_library);
  if (chosen == runtime::stock)
    return;

  const std::string folder = library_folder ();
  const std::string target = folder + "/" + target_library;
  const bool have_plugins = exists (folder + "/libgomp-plugin-nvptx.so.1")
                            || exists (folder + "/libgomp-plugin-gcn.so.1");
  if (chosen == runtime::full && !exists (target))
    fail ("--runtime=full needs " + target
          + ", which does not exist; try --runtime=plugins");
  if (chosen == runtime::plugins && !have_plugins)
    fail ("--runtime=plugins needs a plugin, and " + folder + " has none");

  search_first (folder);
  if (chosen != runtime::plugins && exists (target))
    {
      /* LD_PRELOAD cannot hold a space, but the loader finds the bare name.
         Ours goes last, as a sanitizer's library must be first.  */
      const char *item = target.find (' ') == std::string::npos
                             ? target.c_str ()
                             : target_library;
      setenv ("LD_PRELOAD", join (std::getenv ("LD_PRELOAD"), item).c_str (),
              1);
    }
}

/* Sets the environment for running PROGRAM on COUNT emulated GPUs.  */
void
use_emulator (int count, const char *program)
{
  const std::string folder = library_folder () + "/emulator";
  if (!exists (folder))
    fail ("--emulate needs the emulator, and " + folder + " does not exist");
  remove_from_list ("LD_LIBRARY_PATH", ":;", "/" PACKAGE_NAME "/emulator");
  search_first (folder);
  setenv ("GOMP_EMULATOR_GPUS", std::to_string (count).c_str (), 1);

  /* libgomp numbers NVIDIA GPUs first, so one would be the default device.  */
  setenv ("CUDA_VISIBLE_DEVICES", "", 0);

  if (std::getenv ("GOMP_EMULATOR_ISA"))
    return;
  if (const std::optional<amdgcn_isa> isa = find_amdgcn_isa (program))
    {
      if (!isa->emulated)
        fail (std::string (program) + " was built for " + isa->name
              + ", which is not emulated; build it with "
                "-foffload-options=amdgcn-amdhsa=-march=gfx900, gfx906, "
                "gfx908 or gfx90a");
      setenv ("GOMP_EMULATOR_ISA", isa->name, 1);
    }
}

} // namespace
} // namespace gomp_run

int
main (int argc, char **argv)
{
  using namespace gomp_run;
  const options given = parse_options (argc, argv);
  const char *program = given.command[0];
  use_runtime (given.chosen);
  if (given.emulated_gpus)
    use_emulator (given.emulated_gpus, program);

  execvp (program, given.command);
  const int error = errno;
  fail (std::string ("cannot run ") + program + ": " + std::strerror (error),
        error == ENOENT ? not_found : cannot_run);
}
