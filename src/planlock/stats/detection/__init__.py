"""Free-response statistics: matching marks to lesions, the figures of merit, and their case-level intervals."""
