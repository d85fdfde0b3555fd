/* Classifies and learns each input, whose label is its row modulo 3, and reads the state back. */

#include "client.h"
#include "kenyon_classifier.h"

static uint8_t request[KENYON_CLASSIFIER_REQUEST_BYTES], reply[KENYON_CLASSIFIER_REPLY_BYTES];

#define ASK(kind, answer, ...) do { \
    const size_t length = exchange(request, kenyon_classifier_pack_##kind(request, __VA_ARGS__), reply); \
    assert(kenyon_classifier_unpack_##kind(reply, length, &answer) == KENYON_CLASSIFIER_OK); \
} while (0)

#ifdef TEXT
#define SAMPLE(row) inputs[row], 1 + row % KENYON_CLASSIFIER_SAMPLE_BYTES
#else
#define SAMPLE(row) inputs[row]
#endif

int main(void)
{
    for (uint32_t row = 0; row < COUNT(inputs); row++) {
        kenyon_classifier_classify_answer answer;
        kenyon_classifier_learn_answer lesson;
        ASK(classify, answer, SAMPLE(row));
        ASK(learn, lesson, row % 3, SAMPLE(row));
        const uint32_t words[] = {answer.label, answer.margin, lesson.label, lesson.margin, lesson.rounds};
        SHOW("lesson", words);
    }
    kenyon_classifier_read_age_answer age;
    kenyon_classifier_read_counters_answer word;
    ASK(read_age, age, 2);
    ASK(read_counters, word, 2);
    show("age", &age.age, 1);
    SHOW("counters", word.counters);
    return 0;
}
