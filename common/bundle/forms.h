/* The forms in .github/ISSUE_TEMPLATE/. Each of these follows a repository's address. */
#ifndef ANEFLEET_COMMON_BUNDLE_FORMS_H
#define ANEFLEET_COMMON_BUNDLE_FORMS_H

#define REPOSITORY_RESULT_FORM "/issues/new?template=result.yml"
#define REPOSITORY_FAILURE_FORM "/issues/new?template=mac-report.yml"

#endif
