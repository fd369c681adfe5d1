/* The ways that a call can take, as BRISK_ROUTE and the traces name them. */
#ifndef BRISK_ROUTE_H
#define BRISK_ROUTE_H

typedef enum {
    ROUTE_AUTO, /* no route: the value of BRISK_ROUTE that leaves the choice to us */
    ROUTE_DIRECT,
    ROUTE_SKINNY,
    ROUTE_PACKED,
    ROUTE_FALLBACK,
    ROUTE_BLOCKED, /* a large call of another routine than gemm, cut into small ones and products */
    ROUTE_PLAN,    /* a transposition too large for a single kernel call */
    ROUTE_WISDOM,  /* the same, as a record of wisdom arranges it */
    ROUTE_TRIVIAL, /* an empty size, or a factor of 0 */
    ROUTE_INVALID, /* a bad argument */
    ROUTE_COUNT
} route_id;

extern const char *const brisk_route_names[ROUTE_COUNT];

#endif
