# Nothing that was published has gone or changed, and all that is public is listed.
.ci/api
