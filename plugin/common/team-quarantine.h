/* A guard against a defect of libgomp's that "nowait" exposes.

   For a "nowait" region outside any parallel one, libgomp gives the thread a
   team of one, for good.  gomp_team_end then takes each later parallel region
   for a nested one and frees its team at once, but does not wait for the other
   threads to leave that team's barrier.  If the memory is reused before one of
   them wakes, the program hangs.  The same program is safe under a plugin that
   ignores "nowait", so it is up to us to keep it safe.  */

#ifndef GOMP_PLUGIN_TEAM_QUARANTINE_H
#define GOMP_PLUGIN_TEAM_QUARANTINE_H

namespace gomp::plugin
{

/* If the calling thread has such a team, redirects libgomp's calls of free, so
   that a thread's last few teams are freed late.  That is late enough: its
   next parallel region starts by waiting for all threads of the last.  */
void quarantine_teams_if_needed ();

} // namespace gomp::plugin

#endif
