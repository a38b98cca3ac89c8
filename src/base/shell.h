/* Things as a user would type them. The results are interned. */
#ifndef ADV_BASE_SHELL_H
#define ADV_BASE_SHELL_H

/* text, in single quotes if a shell needs them. */
const char *adv_shell_word(const char *text);

const char *adv_shell_command(char *const *argv);

/* "SIGTERM", or "signal 35". */
const char *adv_shell_signal_name(int number);

#endif
