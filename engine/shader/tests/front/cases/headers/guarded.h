#ifndef GUARDED
#define GUARDED
#include "once.h"
guarded(__LINE__);
#endif