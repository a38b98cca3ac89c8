/* A library whose function takes some tens of microseconds. */
void work(void);

void work(void)
{
    for (int i = 0; i < 100000; i++) /* hot */
        __asm__ volatile("");
}
