/* OMPT's tracing interface for one device.  Its types are laid out as OpenMP
   5.1 says.  Any thread may call any member.  */

#ifndef GOMP_TARGET_OBSERVERS_OMPT_TRACING_H
#define GOMP_TARGET_OBSERVERS_OMPT_TRACING_H

#include <cstdint>
#include <initializer_list>
#include <mutex>
#include <string_view>

namespace gomp::target::ompt
{

/* As ompt_callbacks_t.  */
enum event : int
{
  target_event = 8,
  data_op = 9,
  submit = 10,
  device_initialize = 12,
  device_finalize = 13,
  device_load = 14,
  target_emi = 33,
  data_op_emi = 34,
  submit_emi = 35,
  event_count = 38
};

/* As ompt_set_result_t.  */
inline constexpr int set_error = 0, set_never = 1, set_always = 5;

/* As ompt_record_ompt_t.  Its times are those of trace::now.  */
struct record
{
  event type;
  uint64_t time, thread_id, target_id;
  union
  {
    struct
    {
      uint64_t id;
      int type;
      void *source;
      int source_device;
      void *destination;
      int destination_device;
      size_t bytes;
      uint64_t end_time;
      const void *caller;
    } operation;
    struct
    {
      int kind, endpoint, device;
      uint64_t task_id, target_id;
      const void *caller;
    } construct;
    struct
    {
      uint64_t id;
      unsigned teams_asked, teams_used;
      uint64_t end_time;
    } kernel;
  };
};

/* A function that a tool can look up.  */
struct entry_point
{
  entry_point (std::string_view name, auto function)
      : name (name), address (reinterpret_cast<void *> (+function))
  {
  }

  std::string_view name;
  void *address;
};

void *find_entry_point (const char *name, std::initializer_list<entry_point>);

/* A tool knows it as an ompt_device_t.  */
class tracer
{
public:
  explicit tracer (int number) : m_number (number) {}

  /* As ompt_function_lookup_t.  */
  static void *look_up (const char *name);

  /* The tool may have asked for ADDED under its plain type or as EMI.  */
  void add (record added, event emi);
  void flush ();

private:
  int enable (bool on, unsigned type);

  const int m_number;

  /* This guards the rest, and is held while the tool is given a buffer.  */
  std::recursive_mutex m_lock;
  void (*m_request) (int number, void **buffer, size_t *size) = nullptr;
  void (*m_complete) (int number, void *buffer, size_t used, uint64_t first,
                      int is_owned)
      = nullptr;
  bool m_is_running = false;
  /* A bit for each event.  */
  uint64_t m_enabled = 0;
  void *m_buffer = nullptr;
  size_t m_size = 0, m_used = 0;
};

} // namespace gomp::target::ompt

#endif
