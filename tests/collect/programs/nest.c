/* The tests find lines by the comments at their ends. */
#include "burn.h"

static volatile int size = 500;
static volatile double sink;

static inline __attribute__((always_inline)) double row_sum(int row, int columns)
{
    double sum = 0;

    for (int column = 0; column < columns; column++) /* inner */
        sum += 1.0 / (row + column + 1);
    return sum;
}

static OUT_OF_LINE void sweep(int rows)
{
    for (int pass = 0; pass < rows / 100; pass++) { /* outer */
        for (int row = 0; row < rows; row++)        /* middle */
            sink = row_sum(row, rows);
    }
}

int main(void)
{
    while (thread_cpu_s() < 0.3)
        sweep(size);
    return 0;
}
