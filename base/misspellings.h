/* Settings whose names are wrong.  */

#ifndef GOMP_BASE_MISSPELLINGS_H
#define GOMP_BASE_MISSPELLINGS_H

#include <string>
#include <vector>

namespace gomp
{

/* A sentence for each environment variable that seems meant for us, but is no
   setting.  */
std::vector<std::string> misspelt_settings ();

} // namespace gomp

#endif
