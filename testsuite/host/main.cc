/* The main of the doctest programs.  A plugin cannot be unloaded, so each case
   gets a process of its own, unless --first chooses the cases.  */

#define DOCTEST_CONFIG_IMPLEMENT
#include "testsuite/host/testing.h"

#include <csignal>
#include <string_view>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace
{

/* How many cases pass the filters, in memory that the children share.  */
unsigned *case_count;

struct observer : doctest::IReporter
{
  explicit observer (const doctest::ContextOptions &) {}

  void
  log_assert (const doctest::AssertData &assertion) override
  {
    if (assertion.m_failed)
      test::has_failed = true;
  }
  void
  test_run_end (const doctest::TestRunStats &totals) override
  {
    *case_count = totals.numTestCasesPassingFilters;
  }
  void
  report_query (const doctest::QueryData &) override
  {
  }
  void
  test_run_start () override
  {
  }
  void
  test_case_start (const doctest::TestCaseData &) override
  {
  }
  void
  test_case_reenter (const doctest::TestCaseData &) override
  {
  }
  void
  test_case_end (const doctest::CurrentTestCaseStats &) override
  {
  }
  void
  test_case_exception (const doctest::TestCaseException &) override
  {
  }
  void
  subcase_start (const doctest::SubcaseSignature &) override
  {
  }
  void
  subcase_end () override
  {
  }
  void
  log_message (const doctest::MessageData &) override
  {
  }
  void
  test_case_skipped (const doctest::TestCaseData &) override
  {
  }
};

REGISTER_LISTENER ("observer", 1, observer);

/* Runs case NUMBER in a child, and tells whether it passed.  */
bool
run_apart (doctest::Context &context, int number)
{
  pid_t child = fork ();
  if (child == 0)
    {
      prctl (PR_SET_PDEATHSIG, SIGKILL);
      alarm (60);
      context.setOption ("first", number);
      context.setOption ("last", number);
      context.setOption ("minimal", true);
      exit (context.run ());
    }
  int status = -1;
  waitpid (child, &status, 0);
  if (status)
    fprintf (stderr, "FAILED with wait status %d: --first=%d --last=%d\n",
             status, number, number);
  return status == 0;
}

} // namespace

/* A process that ends while a kernel runs leaves threads unjoined, and a test
   may fork while it has threads.  */
extern "C" const char *
__tsan_default_options ()
{
  return "report_thread_leaks=0:die_after_fork=0:atexit_sleep_ms=0";
}

int
main (int argc, char **argv)
{
  case_count = static_cast<unsigned *> (
      mmap (nullptr, sizeof *case_count, PROT_READ | PROT_WRITE,
            MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  doctest::Context context (argc, argv);
  for (std::string_view argument : std::vector<char *> (argv, argv + argc))
    if (argument.starts_with ("--first") || context.shouldExit ())
      return context.run ();

  /* An empty range runs nothing, but counts.  */
  run_apart (context, INT_MAX);
  unsigned total = *case_count, failures = 0;
  for (unsigned number = 1; number <= total; number++)
    failures += !run_apart (context, number);
  printf ("%u of %u cases passed\n", total - failures, total);
  return failures || !total;
}
