#include "emulator/nvptx/ptx/registers.h"

#include <cstring>
#include <pthread.h>
#include <utility>

namespace emulator::nvptx
{
namespace
{

/* A frame with its registers.  The pages of those that never vary are never
   touched.  */
struct frame_storage : frame
{
  explicit frame_storage (unsigned power)
      : frame{}, scalars (new u64[size_t (1) << power]),
        varying (new bool[size_t (1) << power]),
        vectors (new std::array<u64, warp_size>[size_t (1) << power])
  {
    size_class = power;
    registers = { scalars.get (), varying.get (), vectors.get () };
  }

  std::unique_ptr<u64[]> scalars;
  std::unique_ptr<bool[]> varying;
  std::unique_ptr<std::array<u64, warp_size>[]> vectors;
};

/* A stream's thread keeps its frames from one launch to the next.  To make a
   thread_local with a destructor, it would need the lock that dlopen holds
   while a constructor offloads.  */
std::vector<std::unique_ptr<frame_storage>> &
spare_frames (unsigned power)
{
  using lists = std::array<std::vector<std::unique_ptr<frame_storage>>, 33>;
  static constinit thread_local lists *own;
  if (!own)
    {
      static const pthread_key_t owner = [] {
        pthread_key_t key = 0;
        pthread_key_create (
            &key, [] (void *) { delete std::exchange (own, nullptr); });
        return key;
      }();
      pthread_setspecific (owner, own = new lists);
    }
  return (*own)[power];
}

} // namespace

frame *
make_frame (const function &f)
{
  const size_t count = f.initial_values.size ();
  const unsigned power = std::bit_width (count);
  auto &spares = spare_frames (power);
  if (spares.empty ())
    spares.push_back (std::make_unique<frame_storage> (power));
  frame *made = spares.back ().release ();
  spares.pop_back ();

  made->code = &f;
  memcpy (made->registers.scalars, f.initial_values.data (),
          count * sizeof (u64));
  memset (made->registers.varying, false, count);
  return made;
}

void
release_frame (frame *done)
{
  spare_frames (done->size_class)
      .emplace_back (static_cast<frame_storage *> (done));
}

} // namespace emulator::nvptx
