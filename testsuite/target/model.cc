/* Random constructs, against a model of OpenMP's reference-count rules.  */

#include "target/program-call.h"
#include "testsuite/plugin/dice.h"
#include "testsuite/target/host-device.h"

#include <list>

using namespace test;

namespace
{

/* The host's memory is an array of cells, and a clause names a run of them.  A
   cell that was never written on the device is unknown, as are its copies.  */
constexpr size_t cell_count = 40;
constexpr long unknown = -1;

struct span_clause
{
  unsigned kind;
  size_t first, last;
};

/* Clauses that GCC would list one after another.  If there are several, they
   are members of one structure.  */
using clause_group = std::vector<span_clause>;
using clause_list = std::vector<clause_group>;

bool
copies (unsigned kind, unsigned way)
{
  return kind != discard && kind != release && (kind & way);
}

class model
{
public:
  struct item
  {
    size_t first, last;
    /* Shared by the members of a structure, unless a region has mapped them. */
    std::shared_ptr<int> count;
  };

  const item *
  find (size_t first, size_t last) const
  {
    for (const item &each : m_items)
      if (each.first < last && first < each.last)
        return &each;
    return nullptr;
  }

  void
  enter (const clause_list &list, bool by_region = false)
  {
    std::set<int *> counted;
    for (const clause_group &group : list)
      for (auto shared = std::make_shared<int> (0);
           const span_clause &c : group)
        {
          if (!find (c.first, c.last))
            {
              m_items.push_back (
                  { c.first, c.last,
                    by_region ? std::make_shared<int> (0) : shared });
              std::fill (device + c.first, device + c.last, unknown);
            }
          int &count = *find (c.first, c.last)->count;
          count += counted.insert (&count).second;
          if (copies (c.kind, to) && (count == 1 || (c.kind & always)))
            std::copy (host + c.first, host + c.last, device + c.first);
        }
  }

  void
  exit (const clause_list &list)
  {
    std::set<int *> counted;
    for_each_found (list, [&] (const span_clause &c, int &count) {
      count -= counted.insert (&count).second;
      count = c.kind == discard ? 0 : count;
    });
    for_each_found (list, [&] (const span_clause &c, int &count) {
      if (copies (c.kind, from) && (count == 0 || (c.kind & always)))
        std::copy (device + c.first, device + c.last, host + c.first);
    });
    std::erase_if (m_items, [] (const item &each) { return *each.count == 0; });
  }

  void
  update (const clause_list &list)
  {
    for_each_found (list, [&] (const span_clause &c, int &) {
      if (c.kind == to)
        std::copy (host + c.first, host + c.last, device + c.first);
      else
        std::copy (device + c.first, device + c.last, host + c.first);
    });
  }

  long host[cell_count] = {}, device[cell_count] = {};

private:
  void
  for_each_found (const clause_list &list, auto visit)
  {
    for (const clause_group &group : list)
      for (const span_clause &c : group)
        if (const item *found = find (c.first, c.last))
          visit (c, *found->count);
  }

  std::list<item> m_items;
};

class random_program
{
public:
  random_program (unsigned seed, const gomp::settings &settings)
      : m_dice (seed), m_gpu (settings)
  {
  }

  void
  run ()
  {
    for (int i = 0; i < 150 && !has_failed; i++)
      step (0);
    for (size_t i = 0; i < cell_count; i++)
      m_gpu.exit ({ map (discard, m_host[i]) });
  }

private:
  void step (int depth);
  void region (int depth);
  void perform (construct_kind, const clause_list &, kernel *code = nullptr);
  clause_list choose (std::initializer_list<unsigned> kinds, bool entering);
  clauses lower (const clause_list &);
  void compare ();

  dice m_dice;
  host_device m_gpu;
  model m_model;
  long m_host[cell_count] = {};
  long m_next_value = 1;
};

/* Valid clauses: each lies within one mapping, or overlaps none.  */
clause_list
random_program::choose (std::initializer_list<unsigned> kinds, bool entering)
{
  clause_list list;
  std::vector<span_clause> fresh;
  for (size_t tries = 1 + m_dice.roll (4); tries; tries--)
    {
      const size_t first = m_dice.roll (cell_count - 8);
      span_clause c
          = { m_dice.pick (kinds), first, first + 1 + m_dice.roll (4) };
      auto overlaps = [&] (const span_clause &other) {
        return other.first < c.last && c.first < other.last;
      };
      auto earlier = std::ranges::find_if (fresh, overlaps);
      const model::item *found = m_model.find (c.first, c.last);
      if (found || earlier != fresh.end ())
        {
          c.first = std::max (c.first, found ? found->first : earlier->first);
          c.last = std::min (c.last, found ? found->last : earlier->last);
          list.push_back ({ c });
          continue;
        }

      /* Perhaps with a second member, beyond a gap.  */
      clause_group group = { c };
      const span_clause second
          = { m_dice.pick (kinds), c.last + 1, c.last + 3 };
      c.last = second.last;
      if (entering && m_dice.roll (3) == 0 && !m_model.find (c.first, c.last)
          && std::ranges::none_of (fresh, overlaps))
        group.push_back (second);
      fresh.insert (fresh.end (), group.begin (), group.end ());
      list.push_back (group);
    }
  return list;
}

clauses
random_program::lower (const clause_list &list)
{
  clauses maps;
  for (const clause_group &group : list)
    {
      if (group.size () > 1)
        maps.add ({ structure, m_host + group[0].first, group.size () });
      for (const span_clause &c : group)
        maps.add ({ c.kind, m_host + c.first,
                    (c.last - c.first) * sizeof (long),
                    unsigned (3 + m_dice.roll (7)) });
    }
  return maps;
}

/* Either way that a construct can run must give the same.  */
void
random_program::perform (construct_kind kind, const clause_list &list,
                         kernel *code)
{
  clauses maps = lower (list);
  arena memory;
  execution (m_gpu.dev, { kind, maps.list (), nullptr, code }, m_dice.roll (2),
             memory)
      .finish ();
}

void
random_program::compare ()
{
  for (size_t i = 0; i < cell_count; i++)
    {
      CAPTURE (i);
      const long *there = m_gpu.find (m_host[i]);
      REQUIRE (!there == !m_model.find (i, i + 1));
      if (there && m_model.device[i] != unknown)
        CHECK (*there == m_model.device[i]);
      if (m_model.host[i] != unknown)
        CHECK (m_host[i] == m_model.host[i]);
    }
}

/* Its kernel writes through its arguments.  It may then call the host, which
   runs more constructs.  */
void
random_program::region (int depth)
{
  const clause_list list = choose (
      { alloc, to, from, tofrom, always | to, always | from, always | tofrom },
      true);
  if (m_dice.roll (2))
    {
      clauses maps = lower (list);
      const auto items = begin_data_region (m_gpu.dev, maps.list ());
      m_model.enter (list);
      for (size_t n = m_dice.roll (4); n; n--)
        step (depth + 1);
      end_data_region (m_gpu.dev, items);
    }
  else
    {
      kernel code = [&] (void **argument) {
        m_model.enter (list, true);
        compare ();
        for (const clause_group &group : list)
          {
            argument += group.size () > 1;
            for (const span_clause &c : group)
              *static_cast<long *> (*argument++) = m_model.device[c.first]
                  = m_next_value++;
          }
        reverse_calls_in_progress++;
        if (m_dice.roll (3) == 0)
          step (depth + 1);
        reverse_calls_in_progress--;
      };
      perform (construct_kind::region, list, &code);
    }
  m_model.exit (list);
}

/* Nothing is unmapped within a region, lest that be still in use.  */
void
random_program::step (int depth)
{
  const size_t cell = m_dice.roll (cell_count);
  m_host[cell] = m_model.host[cell] = m_next_value++;

  clause_list list;
  switch (m_dice.roll (depth == 0 ? 7 : depth < 3 ? 4 : 2))
    {
    case 0:
      list = choose ({ alloc, to, always | to }, true);
      perform (construct_kind::enter_data, list);
      m_model.enter (list);
      break;
    case 1:
      list = choose ({ m_dice.roll (2) ? to : from }, false);
      perform (construct_kind::update, list);
      m_model.update (list);
      break;
    case 2:
    case 3:
      region (depth);
      break;
    default:
      list = choose ({ from, always | from, release, discard }, false);
      perform (construct_kind::exit_data, list);
      m_model.exit (list);
    }
  compare ();
}

} // namespace

/* TARGET_SEED picks one run.  The low bits of a seed turn off optimizations. */
TEST_CASE ("random constructs obey the reference-count rules")
{
  const char *chosen = std::getenv ("TARGET_SEED");
  const unsigned first = chosen ? std::atoi (chosen) : 0;
  for (unsigned seed = first; seed < (chosen ? first + 1 : 48); seed++)
    {
      CAPTURE (seed);
      gomp::settings settings;
      settings.target_defer = !(seed & 1);
      settings.target_merge = !(seed & 2);
      settings.target_prefetch = !(seed & 4);
      if (seed & 8)
        settings.cache_limit = 0;
      random_program (seed, settings).run ();
    }
}
