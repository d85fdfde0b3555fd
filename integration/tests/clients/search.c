/* Writes the first half of the inputs as items, and searches for the rest. */

#include "client.h"

#define KENYON_SEARCH_READ(address) (printf("read %u\n", (unsigned)(address)), hear())
#define KENYON_SEARCH_WRITE(address, value) printf("write %u %" PRIu32 "\n", (unsigned)(address), value)
#include "kenyon_search.h"

static uint8_t request[KENYON_SEARCH_REQUEST_BYTES], reply[KENYON_SEARCH_REPLY_BYTES];
static uint8_t vectors[COUNT(inputs)][KENYON_SEARCH_VECTOR_BYTES];

static size_t call(size_t length)
{
#ifdef KENYON_SEARCH_REG_STATUS
    return kenyon_search_call(0, request, length, reply);
#else
    return exchange(request, length, reply);
#endif
}

static void search(size_t first, size_t count)
{
    kenyon_search_query_answer answer;
    const size_t length = call(kenyon_search_pack_query(request, vectors[first], count));
    assert(kenyon_search_unpack_query(reply, length - 1, &answer) == KENYON_SEARCH_MALFORMED);
    assert(kenyon_search_unpack_query(reply, length, &answer) == KENYON_SEARCH_OK);
    for (size_t at = 0; at < answer.count; at++) {
        const uint32_t row = (uint32_t)first + answer.matches[at].query;
        const uint32_t match[] = {row, answer.matches[at].item, answer.matches[at].distance};
        SHOW("match", match);
    }
}

int main(void)
{
    const uint32_t items = COUNT(inputs) / 2;
    for (size_t row = 0; row < COUNT(inputs); row++)
        for (size_t at = 0; at < KENYON_SEARCH_DIM; at++) {
            kenyon_search_set_bit(vectors[row], at, 1);
            kenyon_search_set_bit(vectors[row], at, inputs[row][at]);
        }

    size_t length = call(kenyon_search_pack_identify(request));
    assert(kenyon_search_is_this_design(reply, length));
    assert(kenyon_search_unpack_clear(reply, length) == KENYON_SEARCH_MALFORMED);
    reply[2 * KENYON_SEARCH_WORD_BYTES] ^= 1;
    assert(!kenyon_search_is_this_design(reply, length));

    assert(kenyon_search_pack_query(request, vectors[0], 0) == 0);
    assert(kenyon_search_pack_query(request, vectors[0], KENYON_SEARCH_BATCH + 1) == 0);
    assert(kenyon_search_pack_write(request, items, vectors[0]) == 0);
    length = call(kenyon_search_pack_write(request, 1, vectors[0]));
    assert(kenyon_search_unpack_write(reply, length) == KENYON_SEARCH_BAD_ARGUMENT);
    length = call(kenyon_search_pack_write(request, 0, vectors[0]) - KENYON_SEARCH_BEAT_BYTES);
    assert(kenyon_search_unpack_write(reply, length) == KENYON_SEARCH_CUT_OFF);

    for (uint32_t item = 0; item < items; item++) {
        length = call(kenyon_search_pack_write(request, item, vectors[item]));
        assert(kenyon_search_unpack_write(reply, length) == KENYON_SEARCH_OK);
    }
    for (size_t row = items; row < COUNT(inputs); row += KENYON_SEARCH_BATCH) {
        const size_t left = COUNT(inputs) - row;
        search(row, left < KENYON_SEARCH_BATCH ? left : KENYON_SEARCH_BATCH);
    }
    length = call(kenyon_search_pack_clear(request));
    assert(kenyon_search_unpack_clear(reply, length) == KENYON_SEARCH_OK);
    search(0, 1);
    return 0;
}
