#include "testsuite/conformance/session.h"

namespace test
{

work::work () : record (fixture::allocate_job ()) { record->self = record; }

work &
work::fills (void *dst, size_t size, int value)
{
  record->fill = value;
  return copies (dst, nullptr, size);
}

work &
work::copies (void *dst, const void *src, size_t size)
{
  record->dst = static_cast<char *> (dst);
  record->src = static_cast<const char *> (src);
  record->size = size;
  return *this;
}

work &
work::calls_host (unsigned times, void *counter)
{
  record->host_calls = times;
  record->counter = static_cast<long *> (counter);
  return *this;
}

work &
work::held ()
{
  record->held = 1;
  return *this;
}

void
work::release ()
{
  __atomic_store_n (&record->held, 0, __ATOMIC_RELEASE);
}

bool
work::started () const
{
  return __atomic_load_n (&record->started, __ATOMIC_ACQUIRE);
}

bool
work::finished () const
{
  return __atomic_load_n (&record->finished, __ATOMIC_ACQUIRE);
}

bool
work::starts () const
{
  return eventually ([this] { return started (); });
}

bool
work::is_kept_waiting () const
{
  return stays_false ([this] { return started (); });
}

static const char *
prepared_plugin ()
{
  static const char *name = (fixture::prepare (), fixture::plugin_name);
  return name;
}

session::session (int ord)
    : device (prepared_plugin (), ord, GOMP_REQUIRES_REVERSE_OFFLOAD),
      m_openmp_image (fixture::make_image (fixture::model::openmp)),
      m_openacc_image (fixture::make_image (fixture::model::openacc))
{
  load_images ();
}

void
session::restart ()
{
  initialize ();
  load_images ();
}

static loaded_image
must_load (device &gpu, const image &code)
{
  loaded_image loaded = gpu.load (code);
  if (loaded.table.empty ())
    GOMP_PLUGIN_fatal ("load_image failed");
  return loaded;
}

void
session::load_images ()
{
  openmp = load_openmp (m_openmp_image);
  m_openacc_kernel = must_load (*this, m_openacc_image.code)
                         .function (m_openacc_image.kernel);
}

openmp_program
session::load_openmp ()
{
  return load_openmp (fixture::make_image (fixture::model::openmp));
}

openmp_program
session::load_openmp (const fixture::job_image &source)
{
  loaded_image loaded = must_load (*this, source.code);
  serve (loaded, source.host_function, [this] (void **items) {
    ++*static_cast<long *> (items[0]);
    host_calls++;
    if (on_host_call)
      on_host_call ();
  });
  return { source.code, loaded.function (source.kernel) };
}

void
session::enqueue (queue on, const work &what)
{
  exec (on, m_openacc_kernel, what.record);
}

void
session::run (const work &what, launch_arguments arguments)
{
  run (openmp.kernel, what.record, arguments);
}

long
session::read_counter (const void *counter)
{
  long value = -1;
  download (&value, counter, sizeof value);
  return value;
}

size_t
session::trimmed_free_memory ()
{
  CHECK (extension ().trim (ord));
  return fixture::driver_free_memory ();
}

bytes
pattern (size_t size, unsigned seed)
{
  bytes result (size);
  unsigned char *next = result.data ();
  for (uint32_t state = seed; size--;)
    {
      state = state * 1664525 + 1013904223;
      *next++ = state >> 24;
    }
  return result;
}

} // namespace test
