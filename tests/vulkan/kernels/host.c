// Runs the kernel in the file KERNEL on threads: from input words on standard input to output words.
#include "host.h"
#include KERNEL

static uint input[256], output[2 * GROUP_SIZE * WORDS_EACH], spare[64];

static void *work_item(void *id) {
    own_id = (size_t)id;
    test(output, input, 7, (Settings){-3, 0x123456789abcdef0, {-500, 600}}, spare);
    return NULL;
}

int main(void) {
    pthread_t threads[GROUP_SIZE];
    if (fread(input, sizeof input, 1, stdin) != 1)
        return 1;
    pthread_barrier_init(&group_barrier, NULL, GROUP_SIZE);
    for (size_t group = 0; group < 2; group++) {
        for (size_t i = 0; i < GROUP_SIZE; i++)
            pthread_create(&threads[i], NULL, work_item, (void *)(group * GROUP_SIZE + i));
        for (size_t i = 0; i < GROUP_SIZE; i++)
            pthread_join(threads[i], NULL);
    }
    return fwrite(output, sizeof output, 1, stdout) != 1;
}
