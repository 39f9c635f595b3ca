#version 450
void ping();
void missing();
void pong() { ping(); }
void ping() { pong(); }
void unreached() { unreached(); }
void main() { ping(); missing(); }
