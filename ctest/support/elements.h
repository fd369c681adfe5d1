/* Arrays of any BLAS element type, which is named by its letter: s, d, c or z. */
#ifndef TEST_ELEMENTS_H
#define TEST_ELEMENTS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double re, im;
} number;

#define FOR_EACH_TYPE(type) for (const char *letters_ = "sdcz"; ((type) = *letters_) != 0; letters_++)

static inline bool is_complex(char type) { return type == 'c' || type == 'z'; }
static inline bool is_double(char type) { return type == 'd' || type == 'z'; }
static inline size_t element_bytes(char type) { return (size_t)4 << (is_complex(type) + is_double(type)); }

static inline number get(char type, const void *array, size_t i) {
    const double *doubles = array;
    const float *floats = array;
    if (!is_complex(type))
        return (number){is_double(type) ? doubles[i] : floats[i], 0};
    return is_double(type) ? (number){doubles[2 * i], doubles[2 * i + 1]}
                           : (number){floats[2 * i], floats[2 * i + 1]};
}

static inline void put(char type, void *array, size_t i, number x) {
    const size_t parts = is_complex(type) ? 2 : 1;
    for (size_t part = 0; part < parts; part++) {
        if (is_double(type))
            ((double *)array)[i * parts + part] = part ? x.im : x.re;
        else
            ((float *)array)[i * parts + part] = (float)(part ? x.im : x.re);
    }
}

static inline void fill(char type, void *array, size_t count, number x) {
    for (size_t i = 0; i < count; i++)
        put(type, array, i, x);
}

static inline number times(number x, number y) {
    return (number){x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}
static inline number plus(number x, number y) { return (number){x.re + y.re, x.im + y.im}; }
static inline bool same(number x, number y) { return x.re == y.re && x.im == y.im; }
/* `x` as that type would hold it: a real type drops the imaginary part. */
static inline number as_type(char type, number x) { return (number){x.re, is_complex(type) ? x.im : 0}; }

#endif
