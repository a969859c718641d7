/* gomp-run: runs a program with the chosen offload runtime.  It only edits the
   environment and then becomes the program.  */

#include "tools/environment.h"
#include "tools/failure.h"
#include "tools/program.h"
#include "tools/ranks.h"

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

constexpr int max_emulated_gpus = 16;
constexpr char target_library[] = "libgomp-target.so.1";

constexpr char help[] = R"(Usage: gomp-run [OPTION...] PROGRAM [ARGUMENT...]
   or: gomp-run [OPTION...] --env[=sh|module] [PROGRAM]
   or: gomp-run [OPTION...] --info [PROGRAM]
Run a program built by gcc -fopenmp or -fopenacc with the chosen offload runtime.

  --runtime=full     use our plugins and our device runtime
  --runtime=plugins  use our plugins beneath the system's libgomp
  --runtime=stock    use neither
                     (the default is the most that is installed)
  --emulate[=N]      run amdgcn code on N software GPUs (default: 1)
  --gpu-per-rank     choose the default GPU by the local rank that Open MPI,
                     MPICH or Slurm gives
  --env[=sh|module]  run nothing; print the settings for a job script, or for a
                     module file
  --info             run nothing; list the libraries, the devices and the
                     program's images, and why a device would not be used
  --trace            print a line for each map, copy, launch and reverse call
  --profile          print where the time went, at exit
  --profile=FILE     write a timeline for Perfetto to FILE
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
  bool gpu_per_rank = false;
  std::optional<syntax> print_as;
  bool info = false, trace = false, summary = false;
  const char *timeline = nullptr;
  /* Empty only with --env or --info.  */
  char **command = nullptr;
};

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

syntax
parse_syntax (const std::string &name)
{
  if (name == "sh")
    return syntax::shell;
  if (name == "module")
    return syntax::module;
  fail ("--env takes sh or module, not '" + name + "'");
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
          { "gpu-per-rank", no_argument, nullptr, 'g' },
          { "env", optional_argument, nullptr, 'E' },
          { "info", no_argument, nullptr, 'i' },
          { "trace", no_argument, nullptr, 't' },
          { "profile", optional_argument, nullptr, 'p' },
          /* This stood for --emulate before there was --env.  */
          { "e", optional_argument, nullptr, 'e' },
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
      case 'g':
        result.gpu_per_rank = true;
        break;
      case 'E':
        result.print_as = parse_syntax (optarg ? optarg : "sh");
        break;
      case 'i':
        result.info = true;
        break;
      case 't':
        result.trace = true;
        break;
      case 'p':
        if (optarg)
          result.timeline = optarg;
        else
          result.summary = true;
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
  if (result.print_as && result.gpu_per_rank)
    fail ("--env cannot print --gpu-per-rank, which differs between ranks; "
          "start each rank with 'gomp-run --gpu-per-rank'");
  if (result.info && (result.print_as || argc - optind > 1))
    fail ("--info takes one program at most, after the options, and no --env");
  if (result.chosen == runtime::stock
      && (result.trace || result.summary || result.timeline))
    fail ("the stock runtime cannot trace or profile; use --runtime=plugins");
  if (optind == argc && !result.print_as && !result.info)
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

  prepend_to_list ("LD_LIBRARY_PATH", folder);
  if (chosen != runtime::plugins && exists (target))
    {
      /* LD_PRELOAD cannot hold a space, but the loader finds the bare name.
         Ours goes last, as a sanitizer's library must be first.  */
      append_to_list ("LD_PRELOAD", target.find (' ') == std::string::npos
                                        ? target
                                        : target_library);
    }
}

/* Sets the environment for running PROGRAM, if known, on COUNT emulated GPUs.
 */
void
use_emulator (int count, const char *program)
{
  const std::string folder = library_folder () + "/emulator";
  if (!exists (folder))
    fail ("--emulate needs the emulator, and " + folder + " does not exist");
  remove_from_list ("LD_LIBRARY_PATH", ":;", "/" PACKAGE_NAME "/emulator");
  prepend_to_list ("LD_LIBRARY_PATH", folder);
  set_variable ("GOMP_EMULATOR_GPUS", std::to_string (count));

  /* libgomp numbers NVIDIA GPUs first, so one would be the default device.  */
  set_default ("CUDA_VISIBLE_DEVICES", "");

  if (!program || std::getenv ("GOMP_EMULATOR_ISA"))
    return;
  if (const std::optional<amdgcn_isa> isa = find_amdgcn_isa (program))
    {
      if (!isa->emulated)
        fail (std::string (program) + " was built for " + isa->name
              + ", which is not emulated; build it with "
                "-foffload-options=amdgcn-amdhsa=-march=gfx900, gfx906, "
                "gfx908 or gfx90a");
      set_variable ("GOMP_EMULATOR_ISA", isa->name);
    }
}

/* Asks for the timeline in FILE, wherever the program goes from here.  Its
   folder is checked now, since the program may run long before it offloads.  */
void
use_timeline (const std::string &file)
{
  const size_t name = file.rfind ('/') + 1;
  if (name == file.size () || exists (file + "/"))
    fail ("--profile= needs the name of a file, not '" + file + "'");
  char folder[PATH_MAX];
  if (!realpath (name ? file.substr (0, name).c_str () : ".", folder)
      || access (exists (file) ? file.c_str () : folder, W_OK) != 0)
    fail ("cannot write the profile to " + file + ": " + std::strerror (errno));
  set_variable ("GOMP_OFFLOAD_PROFILE_FILE",
                folder + ("/" + file.substr (name)));
}

[[noreturn]] void
show_info (const char *program)
{
  const std::string path = library_folder () + "/gomp-info";
  execl (path.c_str (), path.c_str (), program, nullptr);
  fail ("--info cannot run " + path + ": " + std::strerror (errno));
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
  if (given.gpu_per_rank)
    {
      const unsigned rank = local_rank (program);
      choose_gpu (rank
                  % (given.emulated_gpus ? given.emulated_gpus
                                         : count_gpus (library_folder ())));
    }
  if (given.trace)
    set_variable ("GOMP_OFFLOAD_TRACE", "on");
  if (given.summary)
    set_variable ("GOMP_OFFLOAD_PROFILE", "on");
  if (given.timeline)
    use_timeline (given.timeline);
  if (given.info)
    show_info (program);
  if (given.print_as)
    {
      if (std::fputs (describe_edits (*given.print_as).c_str (), stdout) == EOF
          || std::fflush (stdout) != 0)
        fail (std::string ("cannot print the settings: ")
              + std::strerror (errno));
      return EXIT_SUCCESS;
    }

  execvp (program, given.command);
  const int error = errno;
  fail (std::string ("cannot run ") + program + ": " + std::strerror (error),
        error == ENOENT ? not_found : cannot_run);
}
