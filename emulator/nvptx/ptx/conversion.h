/* Parts of registers.  */

#pragma once

#include "emulator/nvptx/ptx/decoder.h"

namespace emulator::nvptx
{

/* Extends the low bytes of a register as a value of type T.  */
const lane_function &extension_of (type t);

/* These emit code that sets the BYTES of INTO at OFFSET to VALUE, and that sets
   INTO to the value of type T at OFFSET in FROM.  */
void insert_bytes (decoder &, reg into, reg value, unsigned offset,
                   unsigned bytes);
void extract_bytes (decoder &, reg into, reg from, unsigned offset, type t);

} // namespace emulator::nvptx
