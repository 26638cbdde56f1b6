"""One module for each group of the simulation study. Each defines `GROUP`."""
