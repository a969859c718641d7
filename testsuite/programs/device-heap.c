/* The program's own malloc on the device.  The runtime serves its own needs
   from elsewhere, but this memory must keep its usual meaning.  */

#include "support/openmp.h"
#include <stdint.h>

enum
{
  BLOCKS = 48
};

/* From a word to a few KiB, so some are as large as a team's own records.  */
#define WORDS(block) (1 + (block) * (block) / 3)

int
main (void)
{
  uintptr_t blocks[BLOCKS];
  for (int round = 0; round < 3; round++)
    {
#pragma omp target teams distribute num_teams(8) map(from : blocks)
      for (int b = 0; b < BLOCKS; b++)
        {
          int *words = malloc (WORDS (b) * sizeof *words);
          for (int i = 0; words && i < WORDS (b); i++)
            words[i] = 1000 * b + i + round;
          blocks[b] = (uintptr_t)words;
        }
      for (int b = 0; b < BLOCKS; b++)
        CHECK (blocks[b]);

      /* A kernel in between reuses whatever the teams above gave back.  */
      int sum = 0;
#pragma omp target teams distribute parallel for num_teams(8) reduction(+ : sum)
      for (int i = 0; i < 64; i++)
        sum += on_device ();
      CHECK (sum == 64);

      /* The reverse order gives each block to another team.  */
      int intact[BLOCKS];
#pragma omp target teams distribute num_teams(8) map(to : blocks)              \
    map(from : intact)
      for (int k = 0; k < BLOCKS; k++)
        {
          int b = BLOCKS - 1 - k, *words = (int *)blocks[b];
          intact[b] = on_device ();
          for (int i = 0; i < WORDS (b); i++)
            intact[b] &= words[i] == 1000 * b + i + round;
          free (words);
        }
      for (int b = 0; b < BLOCKS; b++)
        CHECK (intact[b]);
    }
}
