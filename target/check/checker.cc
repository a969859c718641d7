/* The checker's rules: what each event means for the replicas and the watches.

   Comparing memory takes far longer than a short kernel.  So a call is checked
   thoroughly only the first few times from each place, and after that while it
   takes no more than its share of the time.  Kernels are always checked.  */

#include "target/check/checker.h"

#include "base/backoff.h"
#include "base/loaded-object.h"
#include "base/stack.h"
#include "target/check/ledger.h"
#include "target/device/runtime.h"
#include "target/errors.h"
#include "target/program-call.h"
#include "target/stock.h"
#include "target/tasks/scheduling.h"
#include "target/transfer/copy-list.h"

#include <cstring>

namespace gomp::target
{

namespace
{

/* The checker's share of the time is one part in this many.  */
constexpr int time_share = 4;

constexpr std::chrono::seconds most_patience (5);

/* What the calling thread's outermost call has done so far.  */
struct checked_call
{
  unsigned depth;
  bool is_openacc, is_thorough, is_first;
  /* The program does not wait for it.  */
  bool is_async = false;
  /* It is OpenACC's "parallel", "kernels" or "serial".  */
  bool is_compute = false;
};
constinit thread_local checked_call this_call = {};

/* A mapping of a local variable, and the frames of the thread that has it.  */
struct local_mapping
{
  ledger *home;
  range host;
  uintptr_t stack_end;
};

/* M_LOCK guards all members, and is not held while a kernel runs.  */
class checker final : public observer
{
public:
  void begin_call (const char *name, const void *frame) override;
  void end_call () override;
  void
  begin_construct (device &, construct_kind, bool nowait) override
  {
    /* A final task's children have ended when it goes on.  */
    this_call.is_async = nowait && !stock ().omp_in_final ();
  }
  void map (device &, const map_event &) override;
  void begin_copy (device &, const copy_event &) override;
  void end_copy (device &, const copy_event &) override;
  void begin_launch (device &, const launch_event &) override;
  void end_launch (device &, const launch_event &) override;
  void
  wait () override
  {
    check_library->end_waits ();
  }
  void fault (device &) override;

  bool attend (const std::function<bool ()> &has_ended);
  bool
  is_behind () const
  {
    return m_is_behind;
  }

private:
  /* Holds the lock, and charges the time to M_CREDIT.  */
  class working
  {
  public:
    explicit working (checker &owner) : m_owner (owner), m_guard (owner.m_lock)
    {
    }
    ~working () { m_owner.m_credit -= time_share * (trace::now () - m_start); }

  private:
    checker &m_owner;
    const std::lock_guard<std::recursive_mutex> m_guard;
    const trace::instant m_start = trace::now ();
  };

  ledger &
  ledger_of (device &dev)
  {
    return m_ledgers.try_emplace (&dev, dev.env).first->second;
  }
  bool
  is_thorough () const
  {
    return this_call.is_thorough && !m_is_behind;
  }
  void add_replica (ledger &, const map_event &);
  void fall_behind ();
  void try_to_catch_up ();

  std::recursive_mutex m_lock;
  std::map<device *, ledger> m_ledgers;
  std::map<std::pair<const void *, uint32_t>, origin> m_origins;
  std::map<const void *, unsigned> m_visits;
  std::vector<local_mapping> m_locals;
  /* The time that thorough checks may still take, as of M_CREDITED.  */
  trace::instant m_credit = 0, m_credited = 0;
  /* The program can wait for a queue behind our back.  */
  bool m_shares_streams = false;
  /* The threads that are in a call.  */
  unsigned m_calls = 0;
  /* These two may be read without the lock.  */
  std::atomic<bool> m_is_behind = false;
  std::atomic<backoff::clock::duration> m_patience = { most_patience };
};

constinit checker *the_checker = nullptr;

/* What a download is about to overwrite, if that is asynchronous.  */
thread_local byte_string before_download;

void
checker::begin_call (const char *name, const void *frame)
{
  constexpr unsigned first_visits = 3;
  constexpr trace::instant most_credit = 100'000'000;
  check_library->pause ();
  if (this_call.depth++ > 0)
    return;

  std::lock_guard guard (m_lock);
  const trace::instant now = trace::now ();
  m_credit = std::min (m_credit + now - std::exchange (m_credited, now),
                       most_credit);
  unsigned &visits = m_visits[program_call::caller ()];
  visits += visits <= first_visits;
  this_call
      = { 1, strcasestr (name, "acc") && !std::strstr (name, "omp_"),
          visits <= first_visits || m_credit > 0, visits <= first_visits };
  this_call.is_compute = std::strcmp (name, "acc compute") == 0;
  m_shares_streams |= std::strstr (name, "cuda") != nullptr;
  if (m_calls++ == 0 && m_is_behind)
    try_to_catch_up ();

  std::erase_if (
      m_locals, [&, frames = callers_frames ()] (const local_mapping &each) {
        const auto found = each.home->replicas.find (each.host);
        if (found == each.home->replicas.end () || found->first != each.host)
          return true;
        return found->second.is_popped = each.stack_end == frames.end
                                         && each.host.end <= as_address (frame);
      });
}

void
checker::end_call ()
{
  if (--this_call.depth == 0 && !dying () && !in_forked_child ())
    {
      const working guard (*this);
      m_calls--;
      if (!this_call.is_async)
        check_library->end_waits ();
      if (!is_thorough ())
        check_library->cancel_watches (0, UINTPTR_MAX);
      else
        for (auto &[dev, books] : m_ledgers)
          if (dev->running () && !exiting ())
            {
              books.follow_table (this_call.is_openacc);
              for (auto &[host, data] : books.replicas)
                data.watch_results (mistake_kind::unfetched);
            }
    }
  check_library->resume (this_call.is_first ? program_call::caller ()
                                            : nullptr);
}

bool
checker::attend (const std::function<bool ()> &has_ended)
{
  for (const backoff pace (true); !m_is_behind; pace.pause ())
    if (has_ended ())
      return true;
    else if (pace.quiet () > m_patience.load ())
      fall_behind ();
  return false;
}

/* A program that has waited for itself once may do so thousands of times.  */
void
checker::fall_behind ()
{
  constexpr backoff::clock::duration least = std::chrono::milliseconds (1);
  std::lock_guard guard (m_lock);
  if (m_is_behind.exchange (true))
    return;
  if (m_patience.load () == most_patience && devices ()[0]->env.settings.warn)
    warn (format ("check: the asynchronous work at %s is taking long, so the "
                  "program goes on, and little is checked until that has ended",
                  trace::locate_call (program_call::caller ()).c_str ())
              .c_str ());
  m_patience = std::max (m_patience.load () / 2, least);
  check_library->cancel_watches (0, UINTPTR_MAX);
  for (auto &[dev, books] : m_ledgers)
    if (dev->running ())
      books.fall_behind ();
}

void
checker::try_to_catch_up ()
{
  if (unattended_work || exiting () || dying () || in_forked_child ()
      || std::ranges::any_of (
          devices (), [] (device *dev) { return dev->unfinished_jobs > 0; }))
    return;
  m_is_behind = false;
  for (auto &[dev, books] : m_ledgers)
    if (dev->running ())
      books.catch_up (this_call.is_openacc);
}

void
checker::add_replica (ledger &books, const map_event &made)
{
  const void *const caller = program_call::caller ();
  const check::heap_block block = check_library->block_at (made.host.start);
  range object = { block.start, block.end };
  auto [place, is_new] = m_origins.try_emplace (
      { caller, made.index }, origin{ caller, this_call.is_openacc, {} });
  if (is_new)
    {
      trace::identity found
          = trace::identify (as_pointer (made.host.start), made.host.size ());
      if (!*found.name && block.serial)
        found = trace::identify (as_pointer (block.start), object.size ());
      place->second.name = found.name;
      place->second.is_pointee = found.what == trace::identity::pointee;
      if (!block.serial)
        object = { found.start, found.end };
    }
  if (!object.empty () && made.host.end > object.end)
    mistake{ mistake_kind::beyond_object, &place->second, caller }.report (
        format ("the section has %zu bytes, but the object ends after %zu",
                made.host.size (), object.end - made.host.start));

  replica &added = books.add (made, place->second);
  if (!(made.flags & map_to) && !m_is_behind)
    added.fill ();
  if (const range frames = callers_frames (); frames.contains (made.host))
    m_locals.push_back ({ &books, made.host, frames.end });
}

void
checker::map (device &dev, const map_event &event)
{
  const working guard (*this);
  ledger &books = ledger_of (dev);
  replica *const data = books.find (event.host);
  if (event.what == map_event::made && event.is_data && !event.host.empty ())
    add_replica (books, event);
  else if (data && event.what == map_event::found)
    {
      if (event.is_data
          && (data->is_reused ()
              || (data->is_popped && (event.flags & map_to))))
        mistake{ mistake_kind::outlived, &data->source,
                 program_call::caller () }
            .report ("");
    }
  else if (data)
    {
      if (event.what == map_event::erased && is_thorough ())
        data->watch_results (mistake_kind::dropped);
      books.erase (event.host);
    }
}

void
checker::begin_copy (device &dev, const copy_event &copy)
{
  const working guard (*this);
  this_call.is_async |= copy.is_async;
  before_download.clear ();
  if (copy.is_upload)
    return;
  if (const replica *data = ledger_of (dev).find (copy.host);
      data && data->is_reused ())
    mistake{ mistake_kind::outlived, &data->source, program_call::caller () }
        .report ("");
  if (this_call.is_async && is_thorough ())
    before_download = bytes_at (copy.host);
  check_library->cancel_watches (copy.host.start, copy.host.end);
}

/* A thread's deferred work ends with it, and before the exit handlers run.  */
struct wait_at_thread_end
{
  ~wait_at_thread_end () { check_library->end_waits (); }
};

/* COPY has been made, but the program must act as if it were still to come.
   That holds only if the program has asked for it.  GCC passes "firstprivate"
   in OpenACC just as it does "copyin".  It also maps scalars by itself, such as
   the index of a loop, some by way of a temporary that it reads at once.  */
void
watch_until_wait (const replica &data, const copy_event &copy)
{
  constexpr size_t largest_scalar = 16;
  const bool is_scalar = copy.host.size () <= largest_scalar;
  const mistake feared
      = { mistake_kind::in_use, &data.source, program_call::caller () };
  if (feared.is_reported ()
      || (copy.is_upload && this_call.is_compute
          && copy.host.size () <= small_copy)
      || (is_scalar && data.source.name.empty ()
          && callers_frames ().contains (copy.host)))
    return;

  static thread_local const wait_at_thread_end waiter;
  const byte_string news
      = changes_since (before_download, copy.host, data.alignment);
  check::watch wanted = feared.watch (copy.host.start, copy.host.end);
  wanted.unreadable = news.empty () ? nullptr : news.data ();
  wanted.alignment = data.alignment;
  wanted.forbids_writes = !is_scalar;
  wanted.until_wait = true;
  /* libgomp waits by itself in a team, and at the end of a taskloop.  */
  wanted.briefly = !this_call.is_openacc
                   && (in_team () || stock ().omp_in_explicit_task ());
  check_library->add_watch (wanted);
}

void
checker::end_copy (device &dev, const copy_event &copy)
{
  const working guard (*this);
  const range there = range::of (copy.device, copy.host.size ());
  ledger_of (dev).for_each_on (there, [&] (replica &data) {
    if (m_is_behind || !data.on_device ().overlaps (there))
      return;
    data.note_copy (copy);
    if (this_call.is_async && is_thorough () && !m_shares_streams
        && !copy.is_temporary && data.host.contains (copy.host))
      watch_until_wait (data, copy);
  });
}

void
checker::begin_launch (device &dev, const launch_event &launch)
{
  const working guard (*this);
  this_call.is_async |= launch.is_async;
  ledger &books = ledger_of (dev);
  books.follow_table (this_call.is_openacc);
  for (auto &[host, data] : books.replicas)
    {
      if (is_thorough ())
        data.find_host_changes ();
      data.last_launch = program_call::caller ();
    }
  books.begin_launch (!m_is_behind);
}

void
checker::end_launch (device &dev, const launch_event &)
{
  const working guard (*this);
  if (!m_is_behind)
    ledger_of (dev).collect_findings (program_call::caller (), is_thorough ());
  ledger_of (dev).end_launch ();
}

void
checker::fault (device &dev)
{
  if (const std::unique_lock guard (m_lock, std::try_to_lock);
      guard && !m_is_behind)
    ledger_of (dev).collect_findings (program_call::caller ());
}

} // namespace

bool
start_checker ()
{
  if (result<settings> config = read_settings ("");
      !config.ok () || !config->check)
    return false;
  const std::vector<loaded_object> found
      = loaded_object::defining (check::host_half_symbol);
  if (found.empty ())
    {
      warn ("GOMP_OFFLOAD_CHECK needs libgomp-check; use 'gomp-run --check'");
      std::_Exit (EXIT_FAILURE);
    }
  check_library = static_cast<const check::host_half *> (
      found[0].find (check::host_half_symbol));
  the_checker = new checker;
  add_observer (*the_checker);
  return true;
}

bool
attend (const std::function<bool ()> &has_ended)
{
  return checker_attends () && the_checker->attend (has_ended);
}

bool
checker_attends ()
{
  return observed () && the_checker && !the_checker->is_behind ();
}

} // namespace gomp::target
