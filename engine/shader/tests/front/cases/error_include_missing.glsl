#include "nowhere.h"
#error not reached
