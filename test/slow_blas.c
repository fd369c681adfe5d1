/* A BLAS that takes its time to load, so that a test can act while it is being resolved. */
void while_loading(void);

__attribute__((constructor)) static void at_load(void) { while_loading(); }

/* It has no routine that the client calls. */
void sgemm_(void) {}
