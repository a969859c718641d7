/* The kernel of bitonic.cu, ported as people port CUDA: a team stands for a
   block, its arrays for shared memory, and a barrier for __syncthreads.  The
   port is still right if it gets fewer teams or threads than it asks for.  */
#include "bitonic.h"
#include <omp.h>

static unsigned *all_keys, *all_sorted;
static int *all_places;

static void
sort_segments (void)
{
  unsigned *keys = all_keys, *sorted = all_sorted;
  int *places = all_places;
#pragma omp target teams num_teams(SEGMENTS) thread_limit(THREADS)
  {
    unsigned key[SEGMENT];
    int place[SEGMENT];
#pragma omp parallel
    {
      int thread = omp_get_thread_num (), threads = omp_get_num_threads ();
      for (int first = omp_get_team_num () * SEGMENT; first < KEYS;
           first += omp_get_num_teams () * SEGMENT)
        {
          for (int i = thread; i < SEGMENT; i += threads)
            key[i] = keys[first + i], place[i] = first + i;
#pragma omp barrier
          for (int size = 2; size <= SEGMENT; size *= 2)
            for (int gap = size / 2; gap; gap /= 2)
              {
                for (int pair = thread; pair < THREADS; pair += threads)
                  {
                    int low = 2 * pair - (pair & (gap - 1)), high = low + gap;
                    if ((key[low] > key[high]) == !(low & size))
                      {
                        unsigned low_key = key[low];
                        int low_place = place[low];
                        key[low] = key[high], place[low] = place[high];
                        key[high] = low_key, place[high] = low_place;
                      }
                  }
#pragma omp barrier
              }
          for (int i = thread; i < SEGMENT; i += threads)
            sorted[first + i] = key[i], places[first + i] = place[i];
        }
    }
  }
}

int
main (void)
{
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device ();
  REQUIRE (!on_host);

  unsigned *keys = all_keys = malloc (KEYS * sizeof *keys);
  unsigned *sorted = all_sorted = malloc (KEYS * sizeof *sorted);
  int *places = all_places = malloc (KEYS * sizeof *places);
  REQUIRE (keys && sorted && places);
  for (int i = 0; i < KEYS; i++)
    keys[i] = key_at (i);

  double seconds;
#pragma omp target data map(to : keys[ : KEYS])                                \
    map(from : sorted[ : KEYS], places[ : KEYS])
  seconds = median_seconds (sort_segments);
  check_sorted (sorted, places);
  report ("bitonic", seconds * 1e6, "us");
}
