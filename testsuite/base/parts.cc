/* Settings, failures, launch arguments and polling.  */

#include "base/backoff.h"
#include "base/launch-args.h"
#include "base/settings.h"
#include "testsuite/host/testing.h"

#include <cstdlib>

using namespace gomp;
using namespace std::chrono_literals;

TEST_CASE ("sizes take a unit, and nothing else")
{
  auto size = size_form::parse;
  CHECK (size ("0") == 0u);
  CHECK (size ("off") == 0u);
  CHECK (size ("4096b") == 4096u);
  CHECK (size ("64k") == 64u << 10);
  CHECK (size ("3 mb") == 3u << 20);
  CHECK (size ("1.5g") == 1536u << 20);
  CHECK (size ("0.25 ki") == 256u);
  CHECK (size ("0x10 bytes") == 16u);
  CHECK (size ("2 gib") == size_t{ 2 } << 30);
  CHECK (size ("16777215t") == size_t{ 16777215 } << 40);
  for (const char *bad :
       { "", "k", "-1", "+1", "1.5", "1,5g", "1.024m", "0x", "1kk", "1p", "1 2",
         "16777216t", "18446744073709551616" })
    CHECK_MESSAGE (!size (bad), bad);
}

TEST_CASE ("the last optimisation level counts, and all must be valid")
{
  CHECK (level_form::parse ("-o0") == 0u);
  CHECK (level_form::parse ("-o1  -o4") == 4u);
  for (const char *bad : { "-o", "-o5", "-o22", "o2", "2", "-o1 x" })
    CHECK_MESSAGE (!level_form::parse (bad), bad);
}

TEST_CASE ("settings ignore case and spaces, and an empty one is unset")
{
  for (const char *on : { "ON", " True ", "yes", "1", "" })
    {
      setenv ("GOMP_OFFLOAD_SPIN", on, 1);
      CHECK (read_settings ("nvptx")->spin);
    }
  for (const char *off : { "Off", "false\n", "NO", "0" })
    {
      setenv ("GOMP_OFFLOAD_SPIN", off, 1);
      result<settings> read = read_settings ("nvptx");
      CHECK ((read.ok () && !read->spin && read->staging));
    }
}

TEST_CASE ("a bad setting says what is allowed, to the plugin that reads it")
{
  setenv ("GOMP_NVPTX_JIT", "Fast", 1);
  CHECK (read_settings ("gcn").ok ());
  CHECK (read_settings ("nvptx").message ()
         == "GOMP_NVPTX_JIT is 'Fast', but must be -O0, -O1, -O2, -O3 or -O4"s);
}

TEST_CASE ("a failure keeps its cause, and a message of any length")
{
  std::string long_text (5000, 'x');
  status failed = status (cause::out_of_memory, "short")
                      .adding (format (" %s", long_text.c_str ()));
  CHECK (failed.is (cause::out_of_memory));
  CHECK (failed.message () == "short " + long_text);

  auto doubled = [] (const result<int> &input) -> result<int> {
    return 2 * GOMP_TRY (input);
  };
  CHECK (*doubled (21) == 42);
  CHECK (doubled (failed).is (cause::out_of_memory));
}

/* What the nvptx plugin reads from WORDS, as 1000 * teams + threads.  */
static long
parsed_args (std::vector<intptr_t> words)
{
  words.push_back (0);
  launch_args args
      = parse_launch_args (reinterpret_cast<void **> (words.data ()),
                           OFFLOAD_TARGET_TYPE_NVIDIA_PTX);
  return 1000L * args.teams + args.threads;
}

TEST_CASE ("launch arguments come in either order and either form")
{
  constexpr intptr_t teams = 0x100, threads = 0x200, in_next_word = 0x80,
                     one = 1 << 16;
  CHECK (parse_launch_args (nullptr, OFFLOAD_TARGET_TYPE_GCN).teams == 0);
  CHECK (parsed_args ({}) == 0);
  CHECK (parsed_args ({ 3 * one | teams, 5 * one | threads }) == 3005);
  CHECK (parsed_args ({ 5 * one | threads, -one | teams }) == -1000 + 5);

  /* A value of zero does not end the list.  */
  CHECK (parsed_args ({ teams | in_next_word, 0, threads | in_next_word, 7 })
         == 7);
  CHECK (parsed_args ({ teams | in_next_word, intptr_t{ 1 } << 40 })
         == 1000L * INT_MAX);

  /* Words for other devices, and unknown ones, are skipped with their values.
   */
  CHECK (parsed_args ({ teams | in_next_word | OFFLOAD_TARGET_TYPE_GCN,
                        one | teams, 0x7f00 | in_next_word, one | teams,
                        2 * one | threads | OFFLOAD_TARGET_TYPE_NVIDIA_PTX })
         == 2);
}

TEST_CASE (
    "backoff sleeps only after a quiet spell, and for a small part of it")
{
  backoff spinning (true), sleeping (false);
  CHECK (spinning.nap (100us).count () == 0);
  CHECK (sleeping.nap (0us).count () > 0);

  backoff::clock::duration previous{};
  for (backoff::clock::duration quiet = 2ms; quiet < 10h; quiet *= 2)
    {
      backoff::clock::duration nap = spinning.nap (quiet);
      CHECK ((nap > 0s && nap >= previous && nap <= quiet / 20 && nap <= 5ms));
      previous = nap;
    }
}

TEST_CASE ("polling ends at the first success or failure")
{
  int polls = 0;
  CHECK (poll_until (true, [&] { return result<bool> (++polls == 5); }).ok ());
  CHECK (polls == 5);
  CHECK (poll_until (false, [] { return result<bool> (failure ("no")); })
             .message ()
         == "no"s);
}
