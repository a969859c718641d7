/* A warp, whose lanes may be at different places in the code.

   Lanes at one place form a path, and run in lockstep.  Of the paths that are
   ready, the one in the deepest call and with the lowest rank runs, until it
   catches up with another and joins it.  A path that seems to spin yields to
   the others, so a lock among lanes is passed on, as it is from sm_70 on.  */

#pragma once

#include "emulator/nvptx/ptx/registers.h"

namespace emulator::nvptx
{

/* Thrown when a kernel cannot go on.  */
struct kernel_fault
{
  enum cause
  {
    bad_address,
    misaligned_address,
    bad_address_space,
    bad_call,
    stack_overflow,
    illegal_instruction,
    deadlock,
    failed_assertion,
    trap,
    /* Another kernel has lost the context.  */
    cancelled
  };

  cause why;
  std::string message = {};
  /* The lane at fault, if it is not the first active one.  */
  int lane = -1;
};

class block;
class grid;

class warp
{
public:
  warp (block &owner, unsigned number, lane_mask lanes);
  warp (const warp &) = delete;
  ~warp ();

  enum class outcome
  {
    blocked,
    spinning,
    busy
  };

  /* Runs at most BUDGET instructions.  */
  outcome run (int budget);

  /* What instructions use.  The first few describe the running path.  */

  register_file registers;
  lane_mask active = 0;
  /* Whether all the frame's live lanes are active, so that a uniform value may
     be written.  */
  bool whole = false;
  const instruction *pc = nullptr;

  block &home;
  grid &launch;
  const unsigned index;
  /* The lanes that have not exited.  */
  lane_mask alive;

  /* The x, y and z of each lane's %tid, and whether the lanes differ in it.  */
  u64 thread_index[3][warp_size];
  bool thread_index_varies[3] = {};

  /* What each lane has brought to a shuffle, vote or barrier, and the lanes
     that are taking part in the one that is being completed.  */
  u64 offered[warp_size] = {};
  lane_mask met = 0;

  /* Each lane's local memory, as far as it has been used.  */
  std::vector<char> local_memory[warp_size];

  u64 *
  write (reg r) const
  {
    return registers.write (r, whole);
  }

  /* Makes R, which has just been written, uniform if its lanes agree.  */
  void collapse (reg r) const;

  /* Notes that the path has looked for a change that another must make, or that
     it has made one.  */
  void
  polled ()
  {
    m_polled = true;
  }
  void
  progressed ()
  {
    m_idle_iterations = 0;
  }
  void end_iteration ();

  /* These take LANES, or all the active ones, out of the running path.  */
  void call (const instruction &, linked_symbol &callee, lane_mask lanes);
  void return_to_caller ();
  void exit ();

  /* LANES wait until all of MEMBERS that are alive have come with the same KEY
     and MEMBERS.  Then each does the inner part of its instruction.  */
  void meet (const instruction &, lane_mask lanes, lane_mask members, u32 key);

  /* Likewise for the whole warp, which then arrives at BARRIER.  If that is
     ALIGNED, all the lanes must come by the same instruction.  */
  void meet_at_barrier (const instruction &, unsigned barrier, unsigned count,
                        bool wait, bool aligned);

  /* Lets go those that wait at BARRIER.  They do the inner part of their
     instruction, if it has one.  */
  void leave_barrier (unsigned barrier);

  /* Whether some lanes are behind only because they have yielded.  */
  bool has_yielded () const;

  /* Tells which thread was running what, or where the lanes wait.  */
  std::string describe_running (int lane) const;
  std::string describe_waiting () const;

private:
  struct path
  {
    enum state_type : u8
    {
      ready,
      yielded,
      meeting,
      meeting_for_barrier,
      at_barrier
    };

    frame *in;
    const instruction *pc;
    lane_mask lanes;
    state_type state = ready;
    bool waits = true;
    lane_mask members = 0;
    u32 key = 0, count = 0;
    bool aligned = false;
  };

  void take_out (const path &);
  void load (const path &);
  bool choose_path ();
  void execute (int &budget);
  bool complete_meeting ();
  void resume (path &);
  std::string describe (const frame *, const instruction *) const;

  /* All but the running one.  */
  std::vector<path> m_paths;

  frame *m_frame = nullptr;
  const instruction *m_current = nullptr;
  /* The running path stops at an instruction of this rank or more.  */
  u32 m_limit = 0;

  bool m_polled = false;
  unsigned m_idle_iterations = 0, m_divergent_iterations = 0;
};

} // namespace emulator::nvptx
