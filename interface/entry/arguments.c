#include "interface/entry/arguments.h"

const unsigned char brisk_ops_plus_one[256] = {
    ['N'] = 1, ['n'] = 1, ['T'] = 2, ['t'] = 2, ['C'] = 3, ['c'] = 3, ['R'] = 4, ['r'] = 4};
