a = b − c;
	float café = ;
x # y \ 
"open
/* open
