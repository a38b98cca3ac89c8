/* Prints its arguments, each in brackets, to the file $OUTPUT.RANK. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    char path[4096];

    snprintf(path, sizeof path, "%s.%s", getenv("OUTPUT"), getenv("SLURM_PROCID"));
    if (!freopen(path, "w", stdout))
        return 1;
    for (int i = 1; i < argc; i++)
        printf("[%s]\n", argv[i]);
    return 0;
}
