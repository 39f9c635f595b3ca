#if
#endif
#if 1 / 0
#endif
#if (1
#endif
#if 1.5
#endif
#if 1 ? 2 : 3
#endif
#if defined(
#endif
#ifdef A B
#else
#elif 1
#endif A
#else
#ifndef OPEN
