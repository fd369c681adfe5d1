/* Builds a string piece by piece. Like snprintf, it cuts what does not fit and goes on counting. */
#ifndef BRISK_TEXT_H
#define BRISK_TEXT_H

#include <stdarg.h>
#include <stdio.h>

typedef struct {
    char *start;
    size_t size, length;
} text_builder;

__attribute__((format(printf, 2, 3))) static inline void append(text_builder *t, const char *format, ...) {
    const size_t room = t->length < t->size ? t->size - t->length : 0;
    va_list arguments;
    va_start(arguments, format);
    const int added = vsnprintf(room ? t->start + t->length : NULL, room, format, arguments);
    va_end(arguments);
    t->length += added > 0 ? (size_t)added : 0;
}

#endif
