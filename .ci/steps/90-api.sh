# Nothing that was published has gone or changed.
.ci/api
