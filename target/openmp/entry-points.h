/* The functions that we take over from libgomp.  Their names and signatures are
   libgomp's; exports.map gives them its version nodes.  */

#ifndef GOMP_TARGET_OPENMP_ENTRY_POINTS_H
#define GOMP_TARGET_OPENMP_ENTRY_POINTS_H

#include "libgomp-plugin.h"

/* The omp_depend_t of <omp.h>.  */
struct gomp_depend_object
{
  void *words[2];
};

extern "C"
{
  void GOMP_offload_register_ver (unsigned version, const void *host_table,
                                  int type, const void *data);
  void GOMP_offload_unregister_ver (unsigned version, const void *host_table,
                                    int type, const void *data);

  void GOMP_target_ext (int device, void (*fn) (void *), size_t count,
                        void **addresses, const size_t *sizes,
                        const unsigned short *kinds, unsigned flags,
                        void **depend, void **args);
  void GOMP_target_data_ext (int device, size_t count, void **addresses,
                             const size_t *sizes, const unsigned short *kinds);
  void GOMP_target_end_data ();
  void GOMP_target_update_ext (int device, size_t count, void **addresses,
                               const size_t *sizes, const unsigned short *kinds,
                               unsigned flags, void **depend);
  void GOMP_target_enter_exit_data (int device, size_t count, void **addresses,
                                    const size_t *sizes,
                                    const unsigned short *kinds, unsigned flags,
                                    void **depend);

  void GOMP_task (void (*fn) (void *), void *data,
                  void (*copy) (void *, void *), long size, long alignment,
                  bool deferrable, unsigned flags, void **depend, int priority,
                  void *detach);
  void GOMP_taskloop (void (*fn) (void *), void *data,
                      void (*copy) (void *, void *), long size, long alignment,
                      unsigned flags, unsigned long tasks, int priority,
                      long start, long end, long step);
  void GOMP_taskloop_ull (void (*fn) (void *), void *data,
                          void (*copy) (void *, void *), long size,
                          long alignment, unsigned flags, unsigned long tasks,
                          int priority, unsigned long long start,
                          unsigned long long end, unsigned long long step);
  void omp_fulfill_event_ (uintptr_t);
  void omp_fulfill_event (uintptr_t event);
  void GOMP_taskwait ();
  void GOMP_taskwait_depend (void **depend);
  void GOMP_taskwait_depend_nowait (void **depend);
  void GOMP_taskgroup_start ();
  void GOMP_taskgroup_end ();
  void GOMP_teams_reg (void (*fn) (void *), void *data, unsigned teams,
                       unsigned thread_limit, unsigned flags);
  void GOMP_barrier ();
  void GOMP_loop_end ();
  void GOMP_sections_end ();
  bool GOMP_barrier_cancel ();
  void GOMP_barrier_ext (int kind);
  bool GOMP_barrier_cancel_ext (int kind);
  bool GOMP_loop_end_cancel ();
  bool GOMP_sections_end_cancel ();

  int omp_get_num_devices ();
  int omp_get_default_device ();
  void omp_set_default_device (int number);
  int omp_pause_resource (int kind, int device);

  void *omp_target_alloc (size_t size, int device);
  void omp_target_free (void *block, int device);
  int omp_target_is_present (const void *host, int device);
  int omp_target_is_accessible (const void *host, size_t size, int device);
  void *omp_get_mapped_ptr (const void *host, int device);
  int omp_target_associate_ptr (const void *host, const void *on_device,
                                size_t size, size_t offset, int device);
  int omp_target_disassociate_ptr (const void *host, int device);

  int omp_target_memcpy (void *dst, const void *src, size_t size,
                         size_t dst_offset, size_t src_offset, int dst_device,
                         int src_device);
  int omp_target_memcpy_async (void *dst, const void *src, size_t size,
                               size_t dst_offset, size_t src_offset,
                               int dst_device, int src_device, int depend_count,
                               gomp_depend_object *depend_list);
  int omp_target_memcpy_rect (void *dst, const void *src, size_t element_size,
                              int rank, const size_t *volume,
                              const size_t *dst_offsets,
                              const size_t *src_offsets, const size_t *dst_dims,
                              const size_t *src_dims, int dst_device,
                              int src_device);
  int omp_target_memcpy_rect_async (
      void *dst, const void *src, size_t element_size, int rank,
      const size_t *volume, const size_t *dst_offsets,
      const size_t *src_offsets, const size_t *dst_dims, const size_t *src_dims,
      int dst_device, int src_device, int depend_count,
      gomp_depend_object *depend_list);
}

namespace gomp::target
{

/* Device numbers with a meaning of their own.  Constructs use the first two,
   where routines use the third.  */
inline constexpr int default_device_clause = -1, host_device_clause = -2;
inline constexpr int initial_device = -1, invalid_device = -4;

/* From GCC 15, both may use this.  */
inline constexpr int any_default_device = -5;

/* The flags of a construct.  */
inline constexpr unsigned flag_nowait = 1, flag_exit_data = 2;

/* The flags of GOMP_task and GOMP_taskloop.  */
inline constexpr unsigned task_has_dependences = 1 << 3,
                          taskloop_has_no_group = 1 << 11,
                          task_is_detached = 1 << 13;

} // namespace gomp::target

#endif
