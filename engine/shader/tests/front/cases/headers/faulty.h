#define SCALE(x) ((x) * 2)
#define BOTH(x) SCALE(x, x)
float price = 5$;
#if 1
