/* doctest, and the means to test threads and processes with it.  */

#ifndef GOMP_TESTSUITE_HOST_TESTING_H
#define GOMP_TESTSUITE_HOST_TESTING_H

#define DOCTEST_CONFIG_SUPER_FAST_ASSERTS
#include <doctest/doctest.h>

#include <atomic>
#include <functional>
#include <pthread.h>
#include <string>

using namespace std::string_literals;

namespace test
{

/* Whether an assertion of this process has failed.  */
extern std::atomic<bool> has_failed;

/* Tells whether CONDITION comes true, however loaded the machine is.  */
bool eventually (const std::function<bool ()> &condition);

/* Tells whether CONDITION stays false for a moment.  A slow machine can make
   this miss a fault, but never invent one.  */
bool stays_false (const std::function<bool ()> &condition);

/* A thread that is joined at the end of its scope.  */
class background
{
public:
  explicit background (std::function<void ()> work);
  background (const background &) = delete;
  ~background ();

  /* Whether the work ends, and whether it is still under way a moment on.  */
  bool finishes ();
  bool is_blocked ();

private:
  bool done ();

  std::function<void ()> m_work;
  pthread_t m_thread;
  bool m_joined = false;
};

/* Runs WORK (0) to WORK (COUNT - 1) at once, and waits for all.  */
void in_threads (int count, const std::function<void (int)> &work);

struct outcome
{
  /* The exit status, or minus the signal.  A hang gives -SIGALRM.  */
  int status;
  /* What went to standard output and standard error.  */
  std::string output;
};

/* Runs WORK in a child process, which then calls exit: with 0, or with 99 if an
   assertion has failed.  */
outcome in_child (const std::function<void ()> &work);

/* The path of FILE in the build tree that holds this program, which must be in
   a folder of testsuite/.  */
std::string build_path (const std::string &file);

/* Makes CHECK (TEXT == containing (PART)) show both when it fails.  */
struct containing
{
  std::string part;
};
bool operator== (const std::string &text, const containing &);
doctest::String toString (const containing &);

} // namespace test

/* Shows strings in messages, without <ostream>.  */
template <> struct doctest::StringMaker<std::string>
{
  static String
  convert (const std::string &text)
  {
    return text.c_str ();
  }
};

#endif
