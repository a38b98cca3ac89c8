/* Errors that carry a sentence. The callee gives the cause, callers add context, the top prints. */
#ifndef ADV_BASE_ERROR_H
#define ADV_BASE_ERROR_H

#define ADV_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

struct adv_error {
    char text[1024];
};

/* Each returns -1, keeps errno, and accepts a NULL err. */
int adv_error_set(struct adv_error *err, const char *format, ...) ADV_PRINTF(2);

/* "TEXT: what errno says". */
int adv_error_errno(struct adv_error *err, const char *format, ...) ADV_PRINTF(2);

/* "TEXT: what err said". */
int adv_error_prefix(struct adv_error *err, const char *format, ...) ADV_PRINTF(2);

#endif
