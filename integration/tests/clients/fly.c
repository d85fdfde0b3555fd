/* Learns, hashes and queries each input, whose target is its row modulo 3, and swaps some state. */

#include "client.h"
#include "kenyon_fly.h"

static uint8_t request[KENYON_FLY_REQUEST_BYTES], reply[KENYON_FLY_REPLY_BYTES];

#define ASK(kind, ...) \
    kenyon_fly_##kind##_answer kind; \
    length = exchange(request, kenyon_fly_pack_##kind(request, __VA_ARGS__), reply); \
    assert(kenyon_fly_unpack_##kind(reply, length, &kind) == KENYON_FLY_OK)

int main(void)
{
    size_t length;
    for (uint32_t row = 0; row < COUNT(inputs); row++) {
        ASK(learn, row % 3, inputs[row]);
        ASK(hash, inputs[row]);
        ASK(query, inputs[row]);
        SHOW("before", learn.scores);
        SHOW("tag", hash.winners);
        show("label", &query.label, 1);
        SHOW("after", query.scores);
    }
    ASK(load_weights, 2, 0x12345678);
    ASK(read_weights, 2);
    ASK(load_level, 1, 77);
    ASK(read_level, 1);
    const uint32_t state[] = {read_weights.word, load_level.word, read_level.word};
    SHOW("state", state);
    return 0;
}
