/* "omp interop" and the unique names of devices, from GCC 15.  The entry points
   are libgomp's; those with a final underscore are for Fortran.  */

#include "target/dispatch.h"
#include "target/tasks/scheduling.h"

#include <cstring>

using namespace gomp;
using namespace gomp::target;

static constexpr int wants_stream = 2;

static gomp_interop_object *
make_object (device *dev, int flags, const char *preferences)
{
  if (!dev)
    return nullptr;
  auto *object = new gomp_interop_object{};
  object->device_num = dev->number;
  dev->env.calls.interop (object, dev->env.ord, gomp_interop_init,
                          flags & wants_stream, preferences);
  return object;
}

/* Waits for the stream of OBJECT, and then does ACTION.  */
static void
act_on (gomp_interop_object *object, gomp_interop_action action)
{
  if (device *dev = object ? device_for_routine (object->device_num) : nullptr)
    dev->env.calls.interop (object, dev->env.ord, action, false, nullptr);
  if (action == gomp_interop_destroy)
    delete object;
}

static void
perform_interop (int device_number, std::span<gomp_interop_object **> init,
                 const int *init_flags, const char **preferences,
                 std::span<gomp_interop_object *> use,
                 std::span<gomp_interop_object **> destroy, bool nowait,
                 void **depend)
{
  auto finish = [used = std::vector (use.begin (), use.end ()),
                 ended = std::vector (destroy.begin (), destroy.end ())] {
    for (gomp_interop_object *object : used)
      act_on (object, gomp_interop_use);
    for (gomp_interop_object **variable : ended)
      act_on (std::exchange (*variable, nullptr), gomp_interop_destroy);
  };

  /* "nowait" counts only where there is a stream to wait for, and not beside a
     new object, which the program may use at once.  */
  auto has_stream = [] (const gomp_interop_object *object) {
    return object && object->stream;
  };
  if (nowait && init.empty ()
      && (std::ranges::any_of (use, has_stream)
          || std::ranges::any_of (destroy, has_stream,
                                  [] (auto *variable) { return *variable; })))
    return defer_on_host (finish, depend);
  await_dependences (depend, true);
  for (size_t i = 0; i < init.size (); i++)
    *init[i] = make_object (device_for_routine (device_number), init_flags[i],
                            preferences ? preferences[i] : nullptr);
  finish ();
}

/* The plugin to ask for the property WHICH of OBJECT.  If there is none, CODE
   is set to the reason, unless it is null.  */
static const plugin_calls *
interop_source (const gomp_interop_object *object, gomp_interop_property which,
                gomp_interop_code *code)
{
  const bool known
      = which >= gomp_interop_stream && which <= gomp_interop_runtime_id;
  if (known && object && size_t (object->device_num) < devices ().size ())
    return &devices ()[object->device_num]->env.calls;
  if (code)
    *code = known ? gomp_interop_empty : gomp_interop_out_of_range;
  return nullptr;
}

static constexpr const char *host_uid = "OMP_INITIAL_DEVICE";

static const char *
uid_from_device (int number)
{
  number = named_device (number);
  if (is_host (number))
    return host_uid;
  if (size_t (number) >= devices ().size ())
    return nullptr;
  device *dev = device_for_routine (number);
  return dev ? dev->unique_id () : nullptr;
}

static int
device_from_uid (const char *uid)
{
  for (int number = initial_device; uid && number < std::ssize (devices ());
       number++)
    if (const char *own = uid_from_device (number);
        own && std::strcmp (own, uid) == 0)
      return number;
  return invalid_device;
}

template <typename T>
using property_getter
    = T (*) (gomp_interop_object *, gomp_interop_property, gomp_interop_code *);

template <typename T>
static T
property (property_getter<T> plugin_calls::*getter, gomp_interop_object *object,
          gomp_interop_property which, gomp_interop_code *code)
{
  const plugin_calls *source = interop_source (object, which, code);
  return source ? (source->*getter) (object, which, code) : T ();
}

static const char *
property_type (gomp_interop_object *object, gomp_interop_property which)
{
  const plugin_calls *source = interop_source (object, which, nullptr);
  return source ? source->get_interop_type_desc (object, which) : nullptr;
}

static void
give_to_fortran (const char *text, const char **start, size_t *length)
{
  *start = text;
  *length = text ? std::strlen (text) : 0;
}

extern "C"
{

  void
  GOMP_interop (int device, int init_count, gomp_interop_object ***init,
                const int *init_flags, const char **preferences, int use_count,
                gomp_interop_object **use, int destroy_count,
                gomp_interop_object ***destroy, unsigned flags, void **depend)
  {
    GOMP_DISPATCH (GOMP_interop,
                   (device, init_count, init, init_flags, preferences,
                    use_count, use, destroy_count, destroy, flags, depend),
                   perform_interop (device, { init, size_t (init_count) },
                                    init_flags, preferences,
                                    { use, size_t (use_count) },
                                    { destroy, size_t (destroy_count) },
                                    flags & flag_nowait, depend));
  }

  intptr_t
  omp_get_interop_int (gomp_interop_object *object, gomp_interop_property which,
                       gomp_interop_code *code)
  {
    return GOMP_DISPATCH (
        omp_get_interop_int, (object, which, code),
        property (&plugin_calls::get_interop_int, object, which, code));
  }

  void *
  omp_get_interop_ptr (gomp_interop_object *object, gomp_interop_property which,
                       gomp_interop_code *code)
  {
    return GOMP_DISPATCH (
        omp_get_interop_ptr, (object, which, code),
        property (&plugin_calls::get_interop_ptr, object, which, code));
  }

  const char *
  omp_get_interop_str (gomp_interop_object *object, gomp_interop_property which,
                       gomp_interop_code *code)
  {
    return GOMP_DISPATCH (
        omp_get_interop_str, (object, which, code),
        property (&plugin_calls::get_interop_str, object, which, code));
  }

  const char *
  omp_get_interop_type_desc (gomp_interop_object *object,
                             gomp_interop_property which)
  {
    return GOMP_DISPATCH (omp_get_interop_type_desc, (object, which),
                          property_type (object, which));
  }

  const char *
  omp_get_uid_from_device (int device)
  {
    return GOMP_DISPATCH (omp_get_uid_from_device, (device),
                          uid_from_device (device));
  }

  int
  omp_get_device_from_uid (const char *uid)
  {
    return GOMP_DISPATCH (omp_get_device_from_uid, (uid),
                          device_from_uid (uid));
  }

  void
  omp_get_interop_str_ (const char **text, size_t *length,
                        gomp_interop_object *object,
                        gomp_interop_property which, gomp_interop_code *code)
  {
    give_to_fortran (omp_get_interop_str (object, which, code), text, length);
  }

  void
  omp_get_interop_type_desc_ (const char **text, size_t *length,
                              gomp_interop_object *object,
                              gomp_interop_property which)
  {
    give_to_fortran (omp_get_interop_type_desc (object, which), text, length);
  }

  void
  omp_get_uid_from_device_ (const char **text, size_t *length, int32_t device)
  {
    give_to_fortran (omp_get_uid_from_device (device), text, length);
  }

  void
  omp_get_uid_from_device_8_ (const char **text, size_t *length, int64_t device)
  {
    omp_get_uid_from_device_ (text, length, static_cast<int32_t> (device));
  }

  int
  omp_get_device_from_uid_ (const char *uid, size_t length)
  {
    return without_exceptions ([&] {
      return omp_get_device_from_uid (std::string (uid, length).c_str ());
    });
  }
}
