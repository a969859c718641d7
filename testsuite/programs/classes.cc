/* OpenMP in C++: members, references, templates and lambdas.  */

#include "support/openmp.h"

template <typename T> class series
{
public:
  explicit series (int size) : m_size (size), m_data (new T[size]())
  {
#pragma omp target enter data map(to : this[ : 1]) map(to : m_data[ : m_size])
  }
  series (const series &) = delete;
  series &operator= (const series &) = delete;
  ~series ()
  {
#pragma omp target exit data map(delete : m_data[ : m_size])                   \
    map(delete : this[ : 1])
    delete[] m_data;
  }

  template <typename F>
  void
  generate (F f)
  {
#pragma omp target teams distribute parallel for num_teams(4)
    for (int i = 0; i < m_size; i++)
      m_data[i] = f (i) * on_device ();
  }

  void
  add_to (T &total) const
  {
#pragma omp target teams distribute parallel for num_teams(4)                  \
    reduction(+ : total)
    for (int i = 0; i < m_size; i++)
      total += m_data[i];
  }

private:
  int m_size;
  T *m_data;
};

int
main ()
{
  series<int> odd (100);
  series<double> halves (100);
  const double scale = 0.5;
  odd.generate ([] (int i) { return 2 * i + 1; });
  halves.generate ([scale] (int i) { return scale * i; });

  int square = 0;
  double sum = 25;
  odd.add_to (square);
  halves.add_to (sum);
  CHECK (square == 10000 && sum == 2500);
}
