"""Translation metrics as statistics that sum over segments."""
