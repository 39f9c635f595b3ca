#if 0
Don't lex this: $ @ ` "open 09.x.y é
#unknown
#error not reached
#include "missing.h"
#if 1 / (
#else anything
#endif
a #endif
/*
#endif
*/
// joined \
#endif
joined \
#endif
#pragma label "/*"
x /* */ #endif
  /* a */ /* b */ # /* c */ else
taken;
#endif // comment
#ifdef MOUSE
## if this were prose
##else
doubled_hash;
#endif
