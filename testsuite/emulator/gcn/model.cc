/* The settings, the memory and the events, without a runtime above them.  */

#include "emulator/gcn/address-space.h"
#include "emulator/gcn/events.h"
#include "testsuite/emulator/gcn/tools.h"

#include <csignal>
#include <doctest/doctest.h>
#include <thread>

using namespace emulator;
using namespace emulator::gcn;

namespace
{

std::string
problem_with (const char *entry)
{
  const char *environment[] = { "PATH=/bin", entry, nullptr };
  return settings ().parse (environment);
}

/* Why GPU may not read SIZE bytes at ADDRESS, or nothing if it may.  */
std::string
refusal (memory &ram, unsigned gpu, u64 address, u64 size = 1)
{
  try
    {
      ram.reach (gpu, address, size, access::read);
      return "";
    }
  catch (const fault &f)
    {
      return f.message;
    }
}

} // namespace

TEST_CASE ("settings: values are read, and bad ones refused by name")
{
  const char *environment[]
      = { "GOMP_EMULATOR_GPUS=4",      "GOMP_EMULATOR_ISA=gfx908",
          "GOMP_EMULATOR_PEERS=pairs", "GOMP_EMULATOR_FAIL=map:3+",
          "GOMP_EMULATOR_CUS=",        nullptr };
  settings s;
  REQUIRE (s.parse (environment).empty ());
  CHECK (s.gpus == 4);
  CHECK (s.isa == processor::gfx908);
  CHECK (s.compute_units == settings ().compute_units);
  CHECK ((s.may_reach (2, 3) && !s.may_reach (1, 2)));
  CHECK ((s.fail.call == driver_call::map && s.fail.first == 3));
  CHECK (s.fail.last > 3);

  for (const char *bad :
       { "GPUS=17", "GPUS=-1", "GPUS=2x", "CUS=0", "ISA=gfx1100", "ISA=gfx90",
         "PEERS=all|pairs", "FAIL=map", "FAIL=map:0", "FAIL=mop:1", "GPU=1" })
    {
      std::string entry = format ("GOMP_EMULATOR_%s", bad);
      CHECK_MESSAGE (problem_with (entry.c_str ()).starts_with (entry + ": "),
                     entry);
    }
}

TEST_CASE ("memory: a device buffer is junk, private, and gone when freed")
{
  settings s = { .gpus = 3, .peers = settings::peering::pairs };
  memory ram (s);
  u64 size = 3 * page_size;
  u64 buffer = ram.allocate ({ region_info::device, 0, size });
  REQUIRE (ram.grant (buffer, size, 0b001) == buffer);

  address_space space (ram, 0);
  CHECK (space.read<u64> (buffer + page_size - 4) == 0xa5a5a5a5a5a5a5a5);
  CHECK (in_child ([&] { *(volatile char *)buffer = 1; }).status
         == 128 + SIGSEGV);

  CHECK (contains (refusal (ram, 1, buffer), "memory of GPU 0, not granted"));
  CHECK (ram.grant (buffer, size, 0b101) == 0);
  CHECK (ram.grant (buffer, size, 0b011) == buffer);
  CHECK (refusal (ram, 1, buffer, size).empty ());
  CHECK (
      contains (refusal (ram, 0, buffer + 1, size), "beyond the 12288 bytes"));
  CHECK (contains (refusal (ram, 0, buffer + size), "beyond the 12288 bytes"));

  CHECK (!ram.release (buffer + 8));
  CHECK (ram.release (buffer));
  CHECK (ram.allocate ({ region_info::device, 0, size }) != buffer);
  CHECK (contains (refusal (ram, 0, buffer), "freed"));
}

TEST_CASE ("memory: a GPU has only so much, but addresses never run out")
{
  settings s = { .memory_mib = 4096 };
  memory ram (s);
  u64 half = u64 (2048) << 20;
  u64 kept = ram.allocate ({ region_info::device, 0, half });
  for (int round = 0; round < 100; round++)
    {
      u64 other = ram.allocate ({ region_info::device, 0, half });
      REQUIRE (other != 0);
      REQUIRE ((other > kept + half || other + half < kept));
      REQUIRE (ram.available (0) == 0);
      REQUIRE (ram.allocate ({ region_info::device, 0, page_size }) == 0);
      REQUIRE (ram.release (other));
    }
  CHECK (ram.available (0) == half);
}

TEST_CASE ("memory: a pinned range has its own address, and pins nest")
{
  settings s;
  memory ram (s);
  u32 data[3] = { 1, 2, 3 };
  u64 host = u64 (data);
  CHECK (contains (refusal (ram, 0, host), "must be mapped or pinned"));
  CHECK (!ram.pin (8, 8, 0));

  REQUIRE (ram.pin (host, sizeof data, 0));
  u64 alias = ram.grant (host, sizeof data, 1);
  CHECK (address_space (ram, 0).read<u32> (alias + 8) == 3);
  CHECK (!refusal (ram, 0, host).empty ());
  CHECK (ram.find (host + 4).value_or (region_info ()).address == alias);

  REQUIRE (ram.pin (host, 4, 0));
  CHECK ((ram.revoke (host) && ram.unpin (host)));
  CHECK (refusal (ram, 0, alias).empty ());
  CHECK ((ram.revoke (host) && ram.unpin (host)));
  CHECK (!refusal (ram, 0, alias).empty ());
  CHECK (!ram.unpin (host));
}

TEST_CASE ("events: a wait ends when an age changes, and not before")
{
  events e;
  u32 ids[2] = { e.create ().value_or (0), e.create ().value_or (0) };
  u64 ages[2] = { 1, 1 };
  CHECK (!e.wait (ids, ages, false, 1));

  std::thread setter ([&] { e.set (ids[1]); });
  CHECK (e.wait (ids, ages, false, 60'000));
  setter.join ();
  CHECK ((ages[0] == 1 && ages[1] == 2));

  e.set (ids[0]);
  CHECK (!e.wait (ids, ages, true, 1));
  e.set (ids[1]);
  CHECK (e.wait (ids, ages, true, 0));
}
