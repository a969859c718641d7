#include "emulator/nvptx/ptx/registers.h"

#include <cstring>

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

/* A stream's thread keeps its frames from one launch to the next.  */
thread_local std::vector<std::unique_ptr<frame_storage>> spare_frames[33];

} // namespace

frame *
make_frame (const function &f)
{
  const size_t count = f.initial_values.size ();
  const unsigned power = std::bit_width (count);
  auto &spares = spare_frames[power];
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
  spare_frames[done->size_class].emplace_back (
      static_cast<frame_storage *> (done));
}

} // namespace emulator::nvptx
