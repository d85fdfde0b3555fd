/* How the test programs reach a core: by lines on standard output, which the test answers on
 * standard input. A line that starts with "=" is a result. */

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "inputs.h"

static inline uint32_t hear(void)
{
    uint32_t value;
    fflush(stdout);
    if (scanf("%" SCNu32, &value) != 1) abort();
    return value;
}

static inline size_t exchange(const uint8_t *request, size_t length, uint8_t *reply)
{
    printf("request");
    for (size_t at = 0; at < length; at++) printf(" %u", request[at]);
    printf("\n");
    length = hear();
    for (size_t at = 0; at < length; at++) reply[at] = (uint8_t)hear();
    return length;
}

static inline void show(const char *what, const uint32_t *words, size_t count)
{
    printf("= %s [", what);
    for (size_t at = 0; at < count; at++) printf("%s%" PRIu32, at ? ", " : "", words[at]);
    printf("]\n");
}

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SHOW(what, array) show(what, array, COUNT(array))
