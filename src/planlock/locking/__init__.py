"""The lock directory: stored plans, the log and their verification."""
