/* A watched page is protected, so that an access to it faults.  If the access
   was no mistake, the page is opened for that one instruction.

   A guard is lasting if its page holds nothing else: it is in a block of
   allocator.cc, or within one static array.  Any other page may be named in a
   system call, which would fail.  Its guard is brief: it stands only while the
   thread is stepped through its first instructions after a construct, up to a
   system call or a call of libgomp.

   Whenever there is doubt, or watching gets slow, a watch is dropped.  That can
   miss a mistake, but never invents one.  */

#include "check/guards.h"

#include "base/host-pages.h"
#include "base/launchers.h"
#include "base/loaded-object.h"
#include "base/stack.h"
#include "base/support-libraries.h"
#include "check/allocator.h"
#include "check/stepping.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <map>
#include <ranges>
#include <span>
#include <sys/mman.h>
#include <utility>

namespace gomp::check
{

namespace
{

/* The most instructions, and harmless faults, after one call.  */
constexpr int most_steps = 2000, most_faults = 4000;

struct stepper
{
  /* Brief guards go up when the thread gets to START.  */
  uintptr_t start = 0;
  int steps_left = 0;
  bool has_started = false;
  unsigned long blocked_before = 0;
  /* The pages that the present instruction has opened.  */
  range opened = {};
  uint64_t retried_at = 0;
};
GOMP_EARLY_TLS stepper this_stepper;

/* The part of a watch that is in one page.  */
struct piece
{
  range bytes;
  watch whole;
  /* The thread for which the guard is brief, or null.  */
  const stepper *owner;
  bool is_on_stack;
  /* The bytes of the watch's map that have those of the piece.  */
  std::array<unsigned char, smallest_page / 8 + 1> unreadable = {};
  /* Shows a write while the guard was down.  */
  size_t hash = hash_now ();

  size_t
  hash_now () const
  {
    return std::hash<std::string_view> () (
        { static_cast<char *> (as_pointer (bytes.start)), bytes.size () });
  }

  /* The bit of UNREADABLE that stands for the first byte.  */
  size_t
  first_bit () const
  {
    return (bytes.start - whole.start) % 8;
  }

  /* A structure of ints may be aligned as a double is.  */
  range
  element_at (uintptr_t address) const
  {
    const size_t size = std::min (whole.alignment, sizeof (int));
    return range::of (address & -size, size);
  }

  /* The page must be readable.  */
  bool
  forbids (range access, bool is_write) const
  {
    if (!bytes.overlaps (access))
      return false;
    if (is_write)
      return whole.forbids_writes;
    const range part = access.clipped_to (bytes);
    for (uintptr_t byte = part.start; byte < part.end; byte++)
      if (const size_t bit = byte - bytes.start + first_bit ();
          unreadable[bit / 8] >> bit % 8 & 1)
        return hash == hash_now ();
    return false;
  }
};

constexpr range all_memory = { 0, UINTPTR_MAX };

range
pages_of (range bytes)
{
  return bytes == all_memory ? bytes
                             : range{ bytes.start & -smallest_page,
                                      align_up (bytes.end, smallest_page) };
}

/* All of this is under the lock.  */
struct guard_table
{
  /* By their pages.  */
  std::multimap<uintptr_t, piece> pieces;
  unsigned pauses = 0;
  int faults_left = 0;
  /* The thread whose brief guards are up.  */
  const stepper *stepping = nullptr;
  /* Rises whenever a page is opened.  */
  uint64_t openings = 0;
  std::vector<loaded_object> runtimes;

  auto
  in (range bytes)
  {
    const range pages = pages_of (bytes);
    return std::ranges::subrange (pieces.lower_bound (pages.start),
                                  pieces.lower_bound (pages.end))
           | std::views::values;
  }

  bool
  is_up (const piece &each) const
  {
    return !pauses && (!each.owner || each.owner == stepping);
  }

  /* Raises or lowers the guards on the pages of BYTES.  */
  void
  protect (range bytes, bool up)
  {
    range run;
    int access = 0;
    auto end_run = [&] {
      if (!run.empty ())
        mprotect (as_pointer (run.start), run.size (), access);
    };
    for (const piece &each : in (bytes))
      if (is_up (each))
        {
          const range page = pages_of (each.bytes);
          const int wanted = !up                     ? PROT_READ | PROT_WRITE
                             : each.whole.unreadable ? PROT_NONE
                                                     : PROT_READ;
          if (run.end == page.end && access == PROT_NONE)
            continue;
          if (run.end != page.start || access != wanted)
            {
              end_run ();
              run = page;
            }
          run.end = page.end;
          access = wanted;
        }
    end_run ();
    openings += !up;
  }

  /* Drops the pieces on the pages of BYTES that are UNWANTED.  */
  void
  drop (range bytes, const auto &unwanted)
  {
    if (std::ranges::none_of (in (bytes), unwanted))
      return;
    const range pages = pages_of (bytes);
    protect (bytes, false);
    /* A handler may have interrupted malloc, so they are freed later.  */
    for (auto next = pieces.lower_bound (pages.start);
         next != pieces.end () && next->first < pages.end;)
      if (const auto present = next++; unwanted (present->second))
        dropped.insert (pieces.extract (present));
    protect (bytes, true);
  }
  std::multimap<uintptr_t, piece> dropped;
};

/* Null until there has been a call of the runtime.  Never freed.  */
constinit std::atomic<guard_table *> the_guards;

struct sigaction programs_fault_action, programs_trap_action;

void
pass_on (const struct sigaction &action, int number, siginfo_t *info,
         void *context)
{
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
    {
      sigaction (number, &action, nullptr);
      raise (number);
    }
  else if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction (number, info, context);
  else
    action.sa_handler (number);
}

/* Tells the owner of BROKEN, with no guard up, and ends that watch.  */
void
tell (const watch &broken, bool is_write)
{
  pause_guards ();
  {
    const locked guard;
    the_guards.load ()->drop (all_memory, [&] (const piece &each) {
      return each.whole.about == broken.about;
    });
  }
  broken.caught (broken.about, is_write);
  resume_guards (nullptr);
}

constexpr unsigned long
signal_bit (int number)
{
  return 1UL << (number - 1);
}

/* Gives false if the fault is not ours.  */
bool
judge_fault (uintptr_t address, interrupted thread,
             std::optional<watch> &broken)
{
  const locked guard;
  guard_table &guards = *the_guards;
  const range byte = range::of (address, 1);
  /* Another thread may have opened the page since.  */
  if (std::ranges::none_of (guards.in (byte), [&] (const piece &each) {
        return guards.is_up (each);
      }))
    return std::exchange (this_stepper.retried_at, guards.openings)
           != guards.openings;

  const bool is_write = thread.was_writing ();
  const range access
      = is_write ? byte : range::of (address, thread.access_size ());
  guards.protect (byte, false);
  for (const piece &each : guards.in (byte))
    if (guards.is_up (each) && (!each.owner || each.owner == &this_stepper)
        && each.forbids (access.clipped_to (each.element_at (address)),
                         is_write))
      broken = each.whole;

  const bool gives_up = (thread.blocked_signals () & signal_bit (SIGTRAP))
                        || --guards.faults_left < 0;
  guards.drop (byte, [&] (const piece &each) {
    return gives_up || (each.owner && each.owner != &this_stepper)
           || (is_write && each.bytes.overlaps (byte));
  });
  guards.protect (byte, false);
  if (!gives_up && !broken)
    {
      range &opened = this_stepper.opened;
      opened = opened.empty () ? byte : opened.spanning (byte);
      thread.set_stepping (true);
    }
  return true;
}

void
on_fault (int number, siginfo_t *info, void *context)
{
  const int error = errno;
  const interrupted thread = { *static_cast<ucontext_t *> (context) };
  std::optional<watch> broken;
  if (info->si_code != SEGV_ACCERR || locked::is_held
      || !judge_fault (as_address (info->si_addr), thread, broken))
    pass_on (programs_fault_action, number, info, context);
  else if (broken)
    tell (*broken, thread.was_writing ());
  errno = error;
}

/* Tells whether the thread's brief guards are still to come, or still up.
   Until it has left the runtime it may hold the lock.  */
bool
take_step (interrupted thread)
{
  stepper &self = this_stepper;
  const bool must_stop = --self.steps_left == 0 || thread.is_at_system_call ();
  if (!self.has_started && thread.code () != self.start)
    return !must_stop;

  const locked guard;
  guard_table &guards = *the_guards;
  if (!std::exchange (self.has_started, true))
    {
      /* Linux could not put a handler's frame on a guarded stack.  */
      self.blocked_before
          = std::exchange (thread.blocked_signals (),
                           ~(signal_bit (SIGSEGV) | signal_bit (SIGTRAP)));
      guards.stepping = &self;
      guards.protect (all_memory, true);
    }
  const bool stops = must_stop || guards.stepping != &self
                     || std::ranges::any_of (
                         guards.runtimes, [&] (const loaded_object &each) {
                           return each.holds (as_pointer (thread.code ()));
                         });
  /* The variables of a function that has returned are gone.  */
  guards.drop (
      stops ? all_memory
            : range{ thread.stack () - (1 << 20), thread.stack () },
      [&] (const piece &each) {
        return each.owner == &self
               && (stops
                   || (each.is_on_stack && each.bytes.start < thread.stack ()));
      });
  if (stops)
    thread.blocked_signals () = self.blocked_before;
  return !stops;
}

void
on_trap (int number, siginfo_t *info, void *context)
{
  stepper &self = this_stepper;
  if (self.opened.empty () && !self.steps_left)
    return pass_on (programs_trap_action, number, info, context);

  const int error = errno;
  const interrupted thread = { *static_cast<ucontext_t *> (context) };
  if (!self.opened.empty ())
    {
      const locked guard;
      the_guards.load ()->protect (std::exchange (self.opened, {}), true);
    }
  if (self.steps_left && !take_step (thread))
    self.steps_left = 0;
  thread.set_stepping (self.steps_left);
  errno = error;
}

/* The program may have set a handler of its own since the last time.  */
void
take_signal (int number, void (*handler) (int, siginfo_t *, void *),
             struct sigaction &programs)
{
  struct sigaction ours = {}, before;
  ours.sa_sigaction = handler;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset (&ours.sa_mask);
  if (sigaction (number, &ours, &before) == 0 && before.sa_sigaction != handler)
    programs = before;
}

/* Gives the thread a stack for signals, which is large enough to read debug
   information on.  Tells whether the thread can be stepped.  */
bool
prepare_to_step ()
{
  static thread_local struct signal_stack : stack_t
  {
    signal_stack ()
        : stack_t{ mmap (nullptr, 1 << 20, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                   0, 1 << 20 }
    {
    }
    ~signal_stack ()
    {
      ss_flags = SS_DISABLE;
      sigaltstack (this, nullptr);
      munmap (std::exchange (ss_sp, MAP_FAILED), ss_size);
    }
  } stack;
  sigset_t blocked;
  return stack.ss_sp != MAP_FAILED && sigaltstack (&stack, nullptr) == 0
         && pthread_sigmask (SIG_BLOCK, nullptr, &blocked) == 0
         && !sigismember (&blocked, SIGTRAP)
         && !sigismember (&blocked, SIGSEGV);
}

} // namespace

void
pause_guards ()
{
  runtime_depth++;
  const locked guard;
  if (!the_guards)
    {
      the_guards = new guard_table;
      loaded_object::first ([] (const loaded_object &each) {
        if (is_runtime_library (each.name ()))
          the_guards.load ()->runtimes.push_back (each);
        return false;
      });
    }
  guard_table &guards = *the_guards;
  guards.protect (all_memory, false);
  guards.pauses++;
  guards.stepping = nullptr;
  guards.drop (all_memory, [] (const piece &each) { return each.owner; });
}

void
resume_guards (const void *caller)
{
  bool steps = false;
  {
    const locked guard;
    guard_table &guards = *the_guards;
    guards.faults_left = most_faults;
    if (--guards.pauses == 0 && !guards.pieces.empty ())
      {
        take_signal (SIGSEGV, on_fault, programs_fault_action);
        take_signal (SIGTRAP, on_trap, programs_trap_action);
        guards.protect (all_memory, true);
        steps = caller
                && std::ranges::count (guards.in (all_memory), &this_stepper,
                                       &piece::owner);
      }
  }
  steps = steps && prepare_to_step ();
  runtime_depth--;
  is_programs_thread = true;
  if (steps)
    {
      this_stepper = { as_address (caller), most_steps };
      interrupted::start_stepping ();
    }
}

/* MPI has the kernel and network cards reach its buffers, unseen by us.  A
   thread's own data, which the handlers need, lies at the top of its stack.  */
void
add_watch (const watch &wanted)
{
  static const bool has_ranks = job_rank ().has_value ();
  const range bytes = { wanted.start, wanted.end };
  const bool is_on_heap = block_at (bytes.start).end >= bytes.end,
             is_on_stack = callers_frames ().contains (bytes);
  const std::optional<loaded_object> object
      = loaded_object::holding (as_pointer (bytes.start));
  if (!interrupted::can_step || !(is_on_heap || is_on_stack || object)
      || is_read_only (bytes))
    return;

  const locked guard;
  guard_table &guards = *the_guards;
  guards.dropped.clear ();
  for (uintptr_t start = pages_of (bytes).start; start < bytes.end;
       start += smallest_page)
    {
      const range page = range::of (start, smallest_page);
      const bool lasts
          = !wanted.briefly && !has_ranks
            && (is_on_heap
                || (object && !*object->path () && bytes.contains (page)));
      piece made = { bytes.clipped_to (page), wanted,
                     lasts ? nullptr : &this_stepper, is_on_stack };
      if (wanted.unreadable)
        std::copy_n (wanted.unreadable + (made.bytes.start - bytes.start) / 8,
                     (made.first_bit () + made.bytes.size () + 7) / 8,
                     made.unreadable.begin ());
      if (std::ranges::none_of (made.unreadable, std::identity ()))
        made.whole.unreadable = nullptr;
      guards.drop (page, [&] (const piece &old) {
        const bool is_replaced = made.whole.unreadable
                                 && old.bytes == made.bytes
                                 && old.first_bit () == made.first_bit ()
                                 && old.whole.until_wait == wanted.until_wait;
        if (is_replaced && old.hash == made.hash)
          std::ranges::transform (made.unreadable, old.unreadable,
                                  made.unreadable.begin (), std::bit_or ());
        return is_replaced;
      });
      if ((made.whole.unreadable || wanted.forbids_writes)
          && !(is_on_stack
               && page.overlaps (
                   { as_address (&this_stepper) - smallest_page / 4,
                     uintptr_t (pthread_self ()) + smallest_page })))
        guards.pieces.emplace (start, made);
    }
}

void
cancel_watches (uintptr_t start, uintptr_t end)
{
  const locked guard;
  the_guards.load ()->drop ({ start, end }, [&] (const piece &each) {
    return each.bytes.overlaps ({ start, end });
  });
}

void
end_waits ()
{
  const locked guard;
  if (guard_table *guards = the_guards)
    guards->drop (all_memory,
                  [] (const piece &each) { return each.whole.until_wait; });
}

void
note_access (range bytes, bool is_write)
{
  if (!the_guards || locked::is_held || bytes.end <= bytes.start)
    return;
  std::optional<watch> broken;
  {
    const locked guard;
    guard_table &guards = *the_guards;
    guards.protect (bytes, false);
    for (const piece &each : guards.in (bytes))
      if (!each.owner && runtime_depth == 1 && each.forbids (bytes, is_write))
        broken = each.whole;
    guards.drop (bytes, [] (const piece &) { return true; });
  }
  if (broken)
    tell (*broken, is_write);
}

} // namespace gomp::check
