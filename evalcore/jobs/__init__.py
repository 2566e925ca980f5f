"""The one job runner. A job is a row of `evalcore.runs` plus a worker; a `Task` says what the work is."""
