"""Jobs and their runs: submitting, following and ending them. Workers do the fitting."""
