"""From a parsed table to the analysed cohort: exclusions, validation, row order and the participant flow."""
