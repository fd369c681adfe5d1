#include "driver/runtime/route.h"

const char *const brisk_route_names[ROUTE_COUNT] = {
    [ROUTE_AUTO] = "auto",       [ROUTE_DIRECT] = "direct",     [ROUTE_SKINNY] = "skinny",
    [ROUTE_PACKED] = "packed",   [ROUTE_FALLBACK] = "fallback", [ROUTE_BLOCKED] = "blocked",
    [ROUTE_PLAN] = "plan",       [ROUTE_WISDOM] = "wisdom",     [ROUTE_TRIVIAL] = "trivial",
    [ROUTE_INVALID] = "invalid",
};
