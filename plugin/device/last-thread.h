/* The end of a program whose main thread calls pthread_exit.

   The process is to exit when the program's last thread has ended.  But the C
   library counts our threads and the drivers' too, which never end.  */

#ifndef GOMP_PLUGIN_DEVICE_LAST_THREAD_H
#define GOMP_PLUGIN_DEVICE_LAST_THREAD_H

namespace gomp::plugin
{

/* Sees to it that those threads do not keep the process alive.  Call it once.
 */
void exit_with_last_thread ();

} // namespace gomp::plugin

#endif
