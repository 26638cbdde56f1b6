"""The history of a study: amendments, post hoc status, run preconditions and audit checks."""
