/*
 * Prints a live file as version1.txt has one: its size, and then the words that are not 0, each run
 * after its offset, all in hexadecimal. A new version of the format gets an example of its own.
 */
#include <inttypes.h>

#include "example.h"

int main(void)
{
    const long extent_at = 24;
    uint64_t size, word;
    fixture_setup(NULL);
    start_writer(record_example);
    kill_writer();
    FILE *file = fopen(live_info().path, "r");
    REQUIRE(file && fseek(file, extent_at, SEEK_SET) == 0 && fread(&size, 8, 1, file) == 1);
    rewind(file);
    printf("%" PRIx64, size);
    for (uint64_t at = 0, run = 0; at < size && fread(&word, 8, 1, file) == 1; at += 8) {
        if (word && run % 5 == 0)
            printf("\n%" PRIx64 ":", at);
        if (word)
            printf(" %" PRIx64, word);
        run = word ? run + 1 : 0;
    }
    printf("\n");
    fclose(file);
    return writers_teardown(NULL);
}
