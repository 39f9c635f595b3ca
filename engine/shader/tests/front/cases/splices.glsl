#def\
ine LONG(a, \
  b) a + \
  b /* still
  the body */ + 1 // and a comment \
  that goes on
LONG(1, 2);
a_very_long_na\
me +\
= 1.\
5e\
-3; /\
* comment *\
/ /*/ not closed yet */ "two \
lines";
1.0.xx; 0xE+1; 1e+1+1; .5f; 1..x; a+++b; a^^b; a>>=b;
