#include "profile/results.h"

#define DEFINE_SCHEMA(ident, name, description) \
    ADV_SCHEMA(adv_##ident##_result_schema, name, ADV_##ident##_RESULT_COLUMNS);
ADV_REPORTS(DEFINE_SCHEMA)

#define LIST_SCHEMA(ident, name, description) &adv_##ident##_result_schema,
static const struct adv_schema *const schemas[] = {ADV_REPORTS(LIST_SCHEMA)};

const struct adv_schema *adv_report_schema(enum adv_report report)
{
    return schemas[report];
}
