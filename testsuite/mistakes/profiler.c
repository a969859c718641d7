/* A tool for each interface, which prints what it is told.  PROFILER in the
   environment chooses OMPT's forms, or OpenACC.  */

#include <acc_prof.h>
#include <omp-tools.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int
is_chosen (const char *name)
{
  const char *chosen = getenv ("PROFILER");
  return chosen && strcmp (chosen, name) == 0;
}

/* NVTX and ROCTx.  */

int
roctxRangePushA (const char *name)
{
  return printf ("push %s\n", name);
}

int
roctxRangePop (void)
{
  return puts ("pop");
}

int
InitializeInjectionNvtx2 (const void *(*export_table) (unsigned))
{
  const struct
  {
    size_t size;
    int (*module) (int, void ****, unsigned *);
  } *callbacks = export_table (1);
  void ***slots;
  unsigned count;
  if (!callbacks->module (1, &slots, &count) || count < 12)
    return 0;
  *slots[9] = roctxRangePushA;
  *slots[11] = roctxRangePop;
  return 1;
}

/* OpenACC.  */

static void
on_data (acc_prof_info *info, acc_event_info *event, acc_api_info *api)
{
  printf ("event %d: %s, %zu bytes, %s:%d\n", event->event_type,
          event->data_event.var_name, event->data_event.bytes,
          strrchr (info->src_file, '/') + 1, info->line_no);
}

void
acc_register_library (acc_prof_reg add, acc_prof_reg remove,
                      acc_prof_lookup_func lookup)
{
  const acc_event_t events[]
      = { acc_ev_create, acc_ev_delete, acc_ev_enqueue_upload_end,
          acc_ev_enqueue_download_start };
  for (int i = 0; i < 4 && is_chosen ("openacc"); i++)
    add (events[i], on_data, acc_reg);
}

/* OMPT.  */

static ompt_function_lookup_t device_lookup;
static ompt_device_t *the_device;
static double started;
#define ON_DEVICE(NAME) ((NAME##_t)device_lookup (#NAME))

static void
give_buffer (int device, ompt_buffer_t **buffer, size_t *size)
{
  *buffer = malloc (*size = 3 * sizeof (ompt_record_ompt_t));
}

static void
take_buffer (int device, ompt_buffer_t *buffer, size_t size,
             ompt_buffer_cursor_t at, int is_owned)
{
  do
    {
      const ompt_record_ompt_t *record
          = ON_DEVICE (ompt_get_record_ompt) (buffer, at);
      const double start
          = ON_DEVICE (ompt_translate_time) (the_device, record->time);
      if (start < started || start > omp_get_wtime ())
        abort ();
      if (record->type == ompt_callback_target_submit
          && record->record.target_kernel.end_time > record->time)
        printf ("timed kernel of %lu\n", record->target_id);
      if (record->type == ompt_callback_target_data_op
          && record->record.target_data_op.end_time >= record->time)
        printf ("timed operation of %zu bytes\n",
                record->record.target_data_op.bytes);
    }
  while (ON_DEVICE (ompt_advance_buffer_cursor) (the_device, buffer, size, at,
                                                 &at));
  free (buffer);
}

static void
on_device (int number, const char *type, ompt_device_t *device,
           ompt_function_lookup_t lookup, const char *documentation)
{
  printf ("device %d: %s\n", number, type);
  device_lookup = lookup;
  the_device = device;
  started = omp_get_wtime ();
  if (is_chosen ("trace") && ON_DEVICE (ompt_set_trace_ompt) (device, 1, 0))
    ON_DEVICE (ompt_start_trace) (device, give_buffer, take_buffer);
}

static void
on_target_emi (ompt_target_t kind, ompt_scope_endpoint_t when, int device,
               ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *target,
               const void *code)
{
  if (when == ompt_scope_begin)
    target->value = 77;
  if (!code || !target_task != (kind < ompt_target_nowait))
    abort ();
  printf ("target %d.%d of %lu\n", kind, when, target->value);
}

static void
on_operation_emi (ompt_scope_endpoint_t when, ompt_data_t *target_task,
                  ompt_data_t *target, ompt_id_t *id,
                  ompt_target_data_op_t type, void *from, int from_device,
                  void *to, int to_device, size_t bytes, const void *code)
{
  if (when == ompt_scope_end)
    printf ("operation %d: %zu bytes, %d to %d, first %d\n", type, bytes,
            from_device, to_device,
            type == ompt_target_data_transfer_from_device ? *(int *)to : 0);
}

static void
on_target (ompt_target_t kind, ompt_scope_endpoint_t when, int device,
           ompt_data_t *task, ompt_id_t id, const void *code)
{
  printf ("plain target %d.%d\n", kind, when);
}

static void
on_submit (ompt_id_t target, ompt_id_t id, unsigned teams)
{
  printf ("submit of %lu\n", target);
}

static int
initialize (ompt_function_lookup_t lookup, int host, ompt_data_t *data)
{
#define NEED(NAME)                                                             \
  if (!lookup (#NAME))                                                         \
    abort ();
  FOREACH_OMPT_INQUIRY_FN (NEED)
  const ompt_set_callback_t set
      = (ompt_set_callback_t)lookup ("ompt_set_callback");
#define SET(EVENT, CALLBACK)                                                   \
  set (ompt_callback_##EVENT, (ompt_callback_t)(CALLBACK))
  if (SET (parallel_begin, abort) != ompt_set_never
      || SET (device_initialize, on_device) != ompt_set_always)
    abort ();
  SET (target, on_target);
  SET (target_submit, on_submit);
  if (!is_chosen ("plain"))
    SET (target_emi, on_target_emi);
  if (is_chosen ("emi"))
    SET (target_data_op_emi, on_operation_emi);
  return 1;
}

static void
finalize (ompt_data_t *data)
{
  puts ("finalized");
}

ompt_start_tool_result_t *
ompt_start_tool (unsigned version, const char *runtime)
{
  static ompt_start_tool_result_t tool = { initialize, finalize };
  return is_chosen ("plain") || is_chosen ("emi") || is_chosen ("trace") ? &tool
                                                                         : NULL;
}
