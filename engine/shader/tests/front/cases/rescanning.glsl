// A macro does not expand inside itself, directly or through another.
#define gain gain * 2
#define ping pong + 1
#define pong ping + 2
gain; ping; pong;
// A name that was passed over once stays as it is.
#define SAME(x) x
SAME(SAME(gain));
// The arguments may follow the expansion that ends in the macro's name, even on a later line.
#define TWICE(x) (x + x)
#define ALIAS TWICE
ALIAS(1); ALIAS
(2); ALIAS; TWICE;
#define APPLY(f, x) f(x)
APPLY(TWICE, APPLY(TWICE, 3));
#define first(a) a * second
#define second(a) first(a)
first(2)(9);
// Only parentheses hide commas. Arguments may be empty.
#define PAIR(a, b) [a | b]
PAIR((1, 2), f(3, 4)); PAIR(, ); PAIR(/* , */ 1, "a,b");
#define NOTHING() 7
#define NOT_CALLED (x) x
NOTHING(); NOT_CALLED;
// Tokens from different places never run together.
#define MINUS -
-MINUS-1; SAME(1)SAME(.5);
