/* Factorizes each input. With phasors it also resumes on it, and advances by it. */

#include "client.h"
#include "kenyon_resonator.h"

static uint8_t request[KENYON_RESONATOR_REQUEST_BYTES], reply[KENYON_RESONATOR_REPLY_BYTES];

#define ASK(kind, ...) do { \
    kenyon_resonator_##kind##_answer answer; \
    const size_t length = exchange(request, kenyon_resonator_pack_##kind(request, __VA_ARGS__), reply); \
    assert(kenyon_resonator_unpack_##kind(reply, length, &answer) == KENYON_RESONATOR_OK); \
    const uint32_t summary[] = {answer.solved, answer.sweeps, answer.distance}; \
    SHOW("summary", summary); \
    SHOW("factors", answer.factors); \
} while (0)

int main(void)
{
    static uint8_t vector[KENYON_RESONATOR_VECTOR_BYTES];
    for (size_t row = 0; row < COUNT(inputs); row++) {
        for (size_t at = 0; at < KENYON_RESONATOR_DIM; at++) {
#if defined KENYON_RESONATOR_MAGNITUDES
            kenyon_resonator_set_component(vector, at, inputs[row][at], inputs[row][KENYON_RESONATOR_DIM + at]);
#elif defined KENYON_RESONATOR_PHASES
            kenyon_resonator_set_component(vector, at, inputs[row][at]);
#else
            kenyon_resonator_set_bit(vector, at, inputs[row][at]);
#endif
        }
        ASK(factorize, vector);
#ifdef KENYON_RESONATOR_PHASES
        ASK(resume, 0, vector);
        ASK(advance, 1, vector);
#endif
    }
    return 0;
}
